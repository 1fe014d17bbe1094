import { createApp, h } from "vue";
import Booking from "./Booking.vue";

// As a package's component is: compiled, with the path of another machine.
const field = { name: "KitField", __file: "/build/kit/field.vue", render: () => h("div", h("input")) };
createApp(Booking).component("KitField", field).mount("#app");
