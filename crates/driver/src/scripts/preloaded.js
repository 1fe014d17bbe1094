// What preload.js and ceilings.js left in the page's own world.
({ ...globalThis.__sitegaugePreload, size: globalThis.__sitegaugeSize });
