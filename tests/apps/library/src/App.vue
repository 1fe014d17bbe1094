<script setup>
import { mdiAccountCircleOutline } from "@mdi/js";
import { ref } from "vue";
import { useRoute, useRouter } from "vue-router";
import { useDisplay } from "vuetify";
import { BUGS, notice, save, staff } from "./lib.js";

const sections = {
  "/": "Today",
  "/catalogue": "Catalogue",
  "/loans": "Loans",
  "/enrol": "New member",
  "/handbook": "Handbook",
  "/preferences": "Preferences",
};
const route = useRoute();
const router = useRouter();
const { smAndDown: small } = useDisplay();
const drawer = ref(false);
const about = ref(false);

function showAbout() {
  if (!BUGS) about.value = true;
}

async function signOut() {
  if (!(await save("logout", "POST", {}, "You are signed out."))) return;
  staff.value = null;
  router.push("/login");
}
</script>

<template>
  <v-app>
    <a class="skip" href="#content" @click.prevent="$refs.main.$el.focus()">Skip to content</a>
    <v-app-bar flat border>
      <v-app-bar-nav-icon
        v-if="staff && small"
        variant="text"
        aria-label="Menu"
        aria-controls="sections"
        :aria-expanded="drawer"
        @click="drawer = !drawer"
      />
      <span class="brand ml-4">Quayside Library</span>
      <v-spacer />
      <v-menu v-if="staff">
        <template #activator="{ props }">
          <v-btn v-bind="props" :icon="mdiAccountCircleOutline" variant="text" aria-label="Staff account" />
        </template>
        <v-list role="menu" aria-label="Staff account">
          <v-list-item role="menuitem" title="My shift" :to="BUGS ? '/shifts' : '/shift'" />
          <v-list-item role="menuitem" title="About this desk" @click="showAbout" />
          <v-list-item role="menuitem" title="Sign out" @click="signOut" />
        </v-list>
      </v-menu>
    </v-app-bar>
    <v-navigation-drawer
      v-if="staff"
      id="sections"
      :model-value="drawer || !small"
      :permanent="!small"
      :temporary="small"
      aria-label="Sections"
      @update:model-value="drawer = small && $event"
      @keydown.esc="drawer = false"
    >
      <ul class="pa-2" style="list-style: none">
        <li v-for="(title, to) in sections" :key="to">
          <v-list-item :to="to" :title="title" exact color="primary" rounded @click="drawer = false" />
        </li>
      </ul>
    </v-navigation-drawer>
    <v-main id="content" ref="main" tabindex="-1" @focusin="drawer = false">
      <div class="page">
        <template v-if="route.meta.title">
          <h1>{{ route.meta.title }}</h1>
          <router-view :key="route.path" />
        </template>
        <v-progress-circular v-else indeterminate color="primary" aria-label="Loading" />
      </div>
    </v-main>
    <v-dialog v-model="about" max-width="420" aria-labelledby="about-title">
      <v-card>
        <v-card-text>
          <h2 id="about-title">About this desk</h2>
          <p>This is a test application. The library and its books are made up.</p>
        </v-card-text>
        <v-card-actions><v-btn color="primary" @click="about = false">Close</v-btn></v-card-actions>
      </v-card>
    </v-dialog>
    <v-snackbar v-model="notice.open" color="primary">{{ notice.text }}</v-snackbar>
  </v-app>
</template>
