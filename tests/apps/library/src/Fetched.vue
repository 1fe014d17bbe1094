<script setup>
import { ref } from "vue";
import { api } from "./lib.js";

const props = defineProps({ path: String, skeleton: String });
const data = ref();
const failed = ref(false);
api(props.path).then(
  (value) => (data.value = value),
  () => (failed.value = true),
);
</script>

<template>
  <slot v-if="data" :data="data" />
  <v-alert v-else-if="failed" type="error">This could not be loaded.</v-alert>
  <v-skeleton-loader v-else-if="skeleton" :type="skeleton" />
  <v-progress-circular v-else indeterminate color="primary" aria-label="Loading" />
</template>
