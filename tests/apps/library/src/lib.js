import { reactive, ref } from "vue";

export const BUGS = import.meta.env.VITE_BUGS === "1";
export const staff = ref(null);
export const notice = reactive({ open: false, text: "" });
export const say = (text) => Object.assign(notice, { open: true, text });
export const required = (message) => [(value) => Boolean(value?.trim()) || message];
export const longDate = (iso) => new Date(iso).toLocaleDateString("en-GB", { dateStyle: "long", timeZone: "UTC" });

export async function api(path, method = "GET", body = undefined) {
  const json = body && { headers: { "content-type": "application/json" }, body: JSON.stringify(body) };
  const response = await fetch(`/api/${path}`, { method, ...json });
  if (!response.ok) throw new Error(`HTTP ${response.status}`);
  return response.json();
}

/** Sends a write, tells the visitor how it went, and resolves to whether it was accepted. */
export async function save(path, method, body, message) {
  try {
    await api(path, method, body);
    say(message);
    return true;
  } catch {
    say("That was not saved. Please try again.");
    return false;
  }
}
