import { createApp } from "vue";
import Plots from "./Plots.vue";

createApp(Plots, { words: ["Water", "Weed"] }).mount("#app");
