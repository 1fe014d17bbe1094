<template>
  <p>There is nothing on this shelf.</p>
  <v-btn to="/" exact color="primary">Back to the desk</v-btn>
</template>
