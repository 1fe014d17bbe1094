<script setup>
import { mdiClose } from "@mdi/js";
import { reactive, ref } from "vue";
import { BUGS, longDate, required, save } from "../lib.js";

const lending = ref(false);
const loan = reactive({ card: "", barcode: "" });

async function lend(form) {
  if ((await form).valid && (await save("loans", "POST", loan, "The loan is recorded."))) lending.value = false;
}
const renew = ({ id, title }) => save(`loans/${id}`, "PUT", { renewed: true }, `${title} is renewed.`);
</script>

<template>
  <v-dialog v-model="lending" max-width="460" aria-labelledby="lend-title">
    <template #activator="{ props }">
      <v-btn v-bind="props" color="primary" class="mb-4">Lend a book</v-btn>
    </template>
    <v-card class="pa-4">
      <div class="d-flex align-center justify-space-between">
        <h2 id="lend-title" class="mb-0">Lend a book</h2>
        <v-btn :icon="mdiClose" variant="text" :aria-label="BUGS ? undefined : 'Close'" @click="lending = false" />
      </div>
      <Fetched v-slot="{ data }" path="terms">
        <p>Due back on {{ longDate(BUGS ? data.dueDate : data.due) }}.</p>
      </Fetched>
      <v-form @submit.prevent="lend">
        <v-text-field
          v-model="loan.card"
          label="Card number"
          :rules="required('Enter the card number.')"
          class="my-2"
        />
        <v-text-field v-model="loan.barcode" label="Barcode" :rules="required('Enter the barcode.')" class="mb-2" />
        <v-btn type="submit" color="primary">Record loan</v-btn>
      </v-form>
    </v-card>
  </v-dialog>
  <Fetched v-slot="{ data }" path="loans">
    <v-card v-for="item in data" :key="item.id" class="pa-4 mb-4" border flat>
      <h2>{{ item.title }}</h2>
      <p>Card {{ item.card }}, due on {{ longDate(item.due) }}.</p>
      <v-btn color="primary" variant="outlined" :aria-label="`Renew ${item.title}`" @click="renew(item)">Renew</v-btn>
    </v-card>
  </Fetched>
  <div class="foot">
    <v-btn to="/handbook" color="secondary" variant="outlined">Lending rules</v-btn>
    <p :class="['mt-2', { stamp: BUGS }]">A loan can be renewed twice.</p>
  </div>
</template>

<style scoped>
.foot {
  position: relative;
}
@media (max-width: 600px) {
  .stamp {
    position: absolute;
    inset: -8px 0 -16px;
  }
}
</style>
