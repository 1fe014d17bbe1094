<script setup>
import { BUGS, save } from "../lib.js";
</script>

<template>
  <Fetched v-slot="{ data }" path="preferences" skeleton="list-item@3">
    <v-form class="narrow" @submit.prevent="save('preferences', 'PUT', data, 'Your preferences are saved.')">
      <v-select v-model="data.receipt" v-named :items="['Printed', 'By email', 'None']" label="Receipts" />
      <v-switch v-model="data.chime" label="Chime on each scan" />
      <v-switch v-model="data.covers" label="Covers on receipts" @click="BUGS && $event.preventDefault()" />
      <v-btn type="submit" color="primary" class="mt-4">Save preferences</v-btn>
    </v-form>
  </Fetched>
</template>
