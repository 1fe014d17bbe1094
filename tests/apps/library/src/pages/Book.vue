<script setup>
import { BUGS } from "../lib.js";

const place = (shelf) => (BUGS ? `Kept in ${shelf}` : `${shelf.room}, bay ${shelf.bay}`);
</script>

<template>
  <Fetched v-slot="{ data }" :path="`books/${$route.params.id}`" skeleton="article">
    <h2>{{ data.title }}</h2>
    <dl class="mb-4">
      <dt>Subject</dt>
      <dd>{{ data.subject }}</dd>
      <dt>Copies</dt>
      <dd>{{ data.copies }}</dd>
      <dt>Shelf</dt>
      <dd>{{ place(data.shelf) }}</dd>
    </dl>
  </Fetched>
  <v-btn to="/catalogue" exact color="primary" variant="outlined">Back to the catalogue</v-btn>
</template>
