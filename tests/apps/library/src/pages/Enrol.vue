<script setup>
import { reactive, ref } from "vue";
import { BUGS, required, save } from "../lib.js";

const blank = { name: "", kind: "Adult" };
const member = reactive({ ...blank });
const step = ref(1);
const issued = ref(0);

async function next(form) {
  if ((await form).valid) step.value = 2;
}
function back() {
  if (BUGS) member.history.pop();
  step.value = 1;
}
async function issue() {
  if (!(await save("members", "POST", member, "The card is issued."))) return;
  Object.assign(member, blank);
  issued.value++;
  step.value = 1;
}
</script>

<template>
  <p role="status">Step {{ step }} of 2</p>
  <v-card class="narrow" border flat>
    <v-window :key="issued" :model-value="step" :touch="false">
      <v-window-item :value="1" class="pa-4">
        <h2>Who is joining?</h2>
        <v-form @submit.prevent="next">
          <v-text-field
            v-model="member.name"
            label="Name on the card"
            autocomplete="off"
            :rules="required('Enter a name.')"
            class="mb-4"
          />
          <v-select v-model="member.kind" v-named :items="['Adult', 'Child', 'Student']" label="Kind of card" />
          <v-btn type="submit" color="primary">Next</v-btn>
        </v-form>
      </v-window-item>
      <v-window-item :value="2" class="pa-4">
        <h2>Check the card</h2>
        <p>{{ member.kind }} card for {{ member.name }}.</p>
        <p :style="BUGS ? 'opacity: 0.3' : undefined">Ask to see proof of address first.</p>
        <v-btn color="primary" variant="outlined" class="mr-3" @click="back">Back</v-btn>
        <v-btn color="primary" @click="issue">Issue card</v-btn>
      </v-window-item>
    </v-window>
  </v-card>
</template>
