// What preload.js, ceilings.js and hooks.js left in the page's own world.
({
  ...globalThis.__sitegaugePreload,
  size: globalThis.__sitegaugeSize,
  lettersAtFailure: () => globalThis.__sitegaugeLettersAtFailure ?? 0,
});
