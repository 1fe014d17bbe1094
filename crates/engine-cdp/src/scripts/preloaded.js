// What preload.js left in the page's own world.
globalThis.__sitegaugePreload;
