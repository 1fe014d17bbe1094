// Runs in the page's own world before its scripts, and keeps a page that is past a limit from tying up the browser.
/** @param {{elements: number, nesting: number, consoleLines: number}} limits */
(limits) => {
  const { apply } = Reflect;
  const { stop } = window;
  // Unlike a timer, a posted task is not taken for part of the page's start and waited for.
  const { scheduler } = /** @type {any} */ (window);
  const everything = document.getElementsByTagName("*");

  // One line past the limit gets through, so that the engine knows of the rest.
  for (const name of /** @type {const} */ (["debug", "error", "info", "log", "warn"])) {
    let lines = 0;
    console[name] = new Proxy(console[name], {
      apply: (write, self, given) => void (lines++ <= limits.consoleLines && apply(write, self, given)),
    });
  }

  /** It needs no layout. @returns {[number, number]} */
  function size() {
    let depth = 0;
    for (let at = document.lastElementChild; at; at = at.lastElementChild) depth++;
    return [everything.length, depth];
  }
  Object.defineProperty(window, "__sitegaugeSize", { value: size });

  /** Holds off layout, and leaves no trace in the DOM. @type {Animation | undefined} */
  let veil;
  function watchGrowth() {
    if (document.readyState !== "loading") return;
    const [, depth] = size();
    const isPastLimit = everything.length > limits.elements || depth > limits.nesting;
    // Laying a huge document out again for each piece that arrives takes far longer than parsing it.
    if (isPastLimit || everything.length > limits.elements / 8) {
      veil ??= document.documentElement.animate({ contentVisibility: ["hidden", "hidden"] }, 1e9);
    }
    if (!isPastLimit) return void scheduler?.postTask(watchGrowth, { delay: 30, priority: "user-blocking" });
    veil = undefined;
    apply(stop, window, []);
  }
  if (window === top) watchGrowth();
  document.addEventListener("readystatechange", () => everything.length <= limits.elements && veil?.cancel());
};
