// What listen.js left in the page's own world.
Reflect.get(globalThis, "__sitegaugeEvents");
