import { createRouter, createWebHistory } from "vue-router";
import { api, staff } from "./lib.js";

const route = (path, title, component) => ({ path, component, meta: { title } });

export const router = createRouter({
  history: createWebHistory(),
  routes: [
    route("/", "Today", () => import("./pages/Today.vue")),
    route("/catalogue", "Catalogue", () => import("./pages/Catalogue.vue")),
    route("/catalogue/:id", "Book record", () => import("./pages/Book.vue")),
    route("/loans", "Loans", () => import("./pages/Loans.vue")),
    route("/enrol", "New member", () => import("./pages/Enrol.vue")),
    route("/handbook", "Handbook", () => import("./pages/Handbook.vue")),
    route("/preferences", "Preferences", () => import("./pages/Preferences.vue")),
    route("/shift", "My shift", () => import("./pages/Shift.vue")),
    route("/login", "Sign in", () => import("./pages/Login.vue")),
    route("/:rest(.*)", "Page not found", () => import("./pages/NotFound.vue")),
  ],
});

router.beforeEach(async (to) => {
  staff.value ??= await api("me").catch(() => null);
  if (!staff.value && to.path !== "/login") return { path: "/login", query: { next: to.fullPath } };
});
router.afterEach((to) => (document.title = `${to.meta.title} · Quayside Library`));
