<script setup>
import { computed, ref } from "vue";
import { BUGS } from "../lib.js";

const subjects = ["All subjects", "Cooking", "Crafts", "History", "Nature"];
const subject = ref(subjects[0]);
const sortBy = ref([]);
const shown = (books) => books.filter((book) => [subjects[0], book.subject].includes(subject.value));

function sortable(title, key, sort) {
  const order = sortBy.value.find((column) => column.key === key)?.order;
  return {
    title,
    key,
    sort,
    headerProps: { scope: "col", "aria-sort": { asc: "ascending", desc: "descending" }[order] ?? "none" },
  };
}
const headers = computed(() => [
  sortable("Title", "title"),
  sortable("Year", "year", BUGS ? () => 0 : undefined),
  { title: "Record", key: "id", sortable: false, headerProps: { scope: "col" } },
]);
</script>

<template>
  <v-select v-model="subject" v-named :items="subjects" label="Subject" class="narrow" />
  <Fetched v-slot="{ data }" path="books" skeleton="table-tbody">
    <v-data-table v-model:sort-by="sortBy" :headers="headers" :items="shown(data)" must-sort hide-default-footer>
      <template #item.id="{ item }">
        <v-btn
          color="primary"
          variant="text"
          :aria-label="`View ${item.title}`"
          @click="$router.push(`/catalogue/${item.id}`)"
          >View</v-btn
        >
      </template>
    </v-data-table>
  </Fetched>
</template>
