<script setup>
import { api, BUGS, say } from "../lib.js";

const showFees = () =>
  api("fees").then(
    ({ text }) => say(text),
    () => say("The fees could not be loaded."),
  );
</script>

<template>
  <p>What to do when something out of the ordinary comes up.</p>
  <v-expansion-panels>
    <v-expansion-panel>
      <v-expansion-panel-title>A book comes back late</v-expansion-panel-title>
      <v-expansion-panel-text>
        <p>Children pay nothing. Everyone else pays by the day.</p>
        <v-btn color="primary" variant="outlined" @click="showFees">Show current fees</v-btn>
      </v-expansion-panel-text>
    </v-expansion-panel>
    <v-expansion-panel>
      <v-expansion-panel-title>A book comes back wet</v-expansion-panel-title>
      <v-expansion-panel-text>
        <p>Stand it upright in the workroom, with the pages fanned out.</p>
        <p :class="{ 'text-amber': BUGS }">Never dry a book on a radiator.</p>
      </v-expansion-panel-text>
    </v-expansion-panel>
    <v-expansion-panel>
      <v-expansion-panel-title>A member has lost their card</v-expansion-panel-title>
      <v-expansion-panel-text>
        <p>Block the old card, then make a new one. The first replacement is free.</p>
        <v-btn to="/enrol" color="primary" variant="outlined">Make a new card</v-btn>
      </v-expansion-panel-text>
    </v-expansion-panel>
  </v-expansion-panels>
  <p :class="['mt-6', { 'text-no-wrap': BUGS }]">For anything else, leave a note in the tray by the workroom door.</p>
</template>
