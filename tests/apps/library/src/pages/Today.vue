<script setup>
import { ref } from "vue";
import { BUGS, say } from "../lib.js";

const queues = { returns: "Returns", holds: "Holds", transfers: "Transfers" };
const panels = ["returns", "holds", BUGS ? "transfer" : "transfers"];
const tab = ref("returns");
const shelf = BUGS ? "/shelves.svg" : "/shelf.svg";
</script>

<template>
  <p :class="{ greeting: BUGS }">These are the jobs that wait at the desk.</p>
  <v-btn color="secondary" :class="{ pale: BUGS }" @click="say('We are open from 9:00 to 18:00.')">Opening hours</v-btn>
  <v-card class="mt-6" border flat>
    <v-tabs v-model="tab" color="primary" aria-label="Queues">
      <v-tab
        v-for="(name, key) in queues"
        :id="`tab-${key}`"
        :key="key"
        :value="key"
        variant="text"
        :aria-controls="panels.includes(key) ? `panel-${key}` : undefined"
        >{{ name }}</v-tab
      >
    </v-tabs>
    <v-tabs-window :model-value="tab" :mandatory="false">
      <v-tabs-window-item
        v-for="key in panels"
        :id="`panel-${key}`"
        :key="key"
        :value="key"
        role="tabpanel"
        :aria-labelledby="`tab-${key}`"
        class="pa-4"
      >
        <Fetched v-slot="{ data }" :path="key" skeleton="list-item-two-line">
          <ul class="bullets">
            <li v-for="job in data" :key="job">{{ job }}</li>
          </ul>
          <img v-if="key === 'holds'" :src="shelf" alt="The shelf for held books" width="160" height="90" />
        </Fetched>
      </v-tabs-window-item>
    </v-tabs-window>
  </v-card>
</template>

<style scoped>
.greeting {
  color: #3d3a33;
}
.pale:hover {
  background: #f0dccb !important;
}
</style>
