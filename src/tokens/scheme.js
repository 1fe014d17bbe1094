// Runs in the page's own world before its scripts, and notes whether one asks for the visitor's colour scheme.
window.matchMedia = new Proxy(window.matchMedia, {
  apply(original, self, given) {
    if (String(given[0]).includes("prefers-color-scheme")) Reflect.set(window, "__sitegaugeAskedScheme", true);
    return Reflect.apply(original, self, given);
  },
});
