<template>
  <section><slot /></section>
  <button v-if="false" class="quiet">{{ $attrs.title }}</button>
</template>
