// What the preloads left in the page's own world. A frame that they did not reach has no time to pass.
({
  pass: () => false,
  endFrames: () => false,
  ...globalThis.__sitegaugeClock,
  ...globalThis.__sitegaugePreload,
  size: globalThis.__sitegaugeSize,
  lettersAtFailure: () => globalThis.__sitegaugeLettersAtFailure ?? 0,
});
