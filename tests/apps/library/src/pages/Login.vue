<script setup>
import { reactive, ref } from "vue";
import { useRoute, useRouter } from "vue-router";
import { api, required } from "../lib.js";

const route = useRoute();
const router = useRouter();
const account = reactive({ username: "", password: "" });
const refused = ref(false);

async function signIn(form) {
  if (!(await form).valid) return;
  refused.value = await api("login", "POST", account).then(
    () => false,
    () => true,
  );
  if (!refused.value) router.push(String(route.query.next ?? "/"));
}
</script>

<template>
  <v-form class="narrow" @submit.prevent="signIn">
    <v-alert v-if="refused" type="error" class="mb-4">Wrong username or password.</v-alert>
    <v-text-field
      v-model="account.username"
      label="Username"
      name="username"
      autocomplete="username"
      :rules="required('Enter your username.')"
      class="mb-2"
    />
    <v-text-field
      v-model="account.password"
      label="Password"
      name="password"
      type="password"
      autocomplete="current-password"
      :rules="required('Enter your password.')"
      class="mb-2"
    />
    <v-btn type="submit" color="primary">Sign in</v-btn>
  </v-form>
</template>
