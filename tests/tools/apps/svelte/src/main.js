import { mount } from "svelte";
import Plots from "./Plots.svelte";

mount(Plots, { target: document.getElementById("app"), props: { words: ["Water", "Weed"] } });
