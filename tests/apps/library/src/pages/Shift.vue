<template>
  <p>Your duties for the day, in order.</p>
  <Fetched v-slot="{ data }" path="shift">
    <ul class="bullets">
      <li v-for="duty in data" :key="duty">{{ duty }}</li>
    </ul>
  </Fetched>
</template>
