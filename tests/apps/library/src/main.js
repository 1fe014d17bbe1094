import { createApp } from "vue";
import { named, vuetify } from "./vuetify.js";
import App from "./App.vue";
import Fetched from "./Fetched.vue";
import { router } from "./router.js";
import "./style.css";

createApp(App).use(vuetify).use(router).component("Fetched", Fetched).directive("named", named).mount("#app");
