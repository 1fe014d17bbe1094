<script setup>
import Card from "./Card.vue";

defineProps(["words"]);
function harvest() {
  throw new Error("Nothing is ripe");
}
</script>

<template>
  <Card>
    <button
      class="quiet">{{ words[1] }}</button>
    <button @click="harvest">Harvest</button>
    <p class="note">Closed in May</p>
  </Card>
</template>

<style scoped>
.note {
  color: #ccc;
}
</style>
