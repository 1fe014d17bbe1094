// Runs in the page's own world before its scripts, and notes which timers are pending.
() => {
  const { setTimeout, setInterval, clearTimeout, clearInterval } = window;
  const now = performance.now.bind(performance);
  const { apply } = Reflect;
  const { max, min, ceil } = Math;
  /** Timers longer than this are not part of a page's start. */
  const SHORT_MS = 1000;

  // A screenshot beyond the viewport makes Chromium announce a resize, at times to 1×1, which no visitor would cause.
  let size = "";
  const sizeNow = () => `${innerWidth}x${innerHeight}`;
  addEventListener("load", () => (size = sizeNow()));
  const hideFalseResize = (/** @type {Event} */ event) => {
    if (!event.isTrusted || event.target !== window) return;
    if (sizeNow() === size || sizeNow() === "1x1") event.stopImmediatePropagation();
    else size = sizeNow();
  };
  addEventListener("resize", hideFalseResize, true);

  /** @type {Record<number, {due: number, every: number, starting: boolean, run?: () => void}>} */
  const pending = {};
  /** The timer that is running, and how many waits led up to it. @type {{callback: unknown, depth: number}} */
  let running = { callback: null, depth: 0 };

  /** @type {(callback: TimerHandler, delay?: number, ...rest: unknown[]) => number} */
  window.setTimeout = (callback, delay, ...rest) => {
    if (typeof callback !== "function") return apply(setTimeout, window, [callback, delay]);
    const wait = +(delay ?? 0) || 0;
    const depth = running.depth + (running.callback === callback ? 2 : wait > 20 ? 1 : 0.1);
    const run = () => {
      delete pending[id];
      running = { callback, depth };
      try {
        apply(callback, window, rest);
      } finally {
        running = { callback: null, depth: 0 };
      }
    };
    const id = apply(setTimeout, window, [run, delay]);
    pending[id] = { due: now() + wait, every: 0, starting: wait <= SHORT_MS && depth <= 2, run };
    return id;
  };
  /** @type {(callback: TimerHandler, delay?: number, ...rest: unknown[]) => number} */
  window.setInterval = (callback, delay, ...rest) => {
    const id = apply(setInterval, window, [callback, delay, ...rest]);
    pending[id] = { due: 0, every: +(delay ?? 0) || 1, starting: false };
    return id;
  };
  /** @param {(id?: number) => void} clear */
  const forgetting = (clear) => (/** @type {number | undefined} */ id) => {
    delete pending[id ?? 0];
    apply(clear, window, [id]);
  };
  window.clearTimeout = forgetting(clearTimeout);
  window.clearInterval = forgetting(clearInterval);

  // A print dialog would block the page for good.
  window.print = () => {};

  // Wrapped from the start, so that whoever wraps it later still sees a message that is then held.
  let holdsSockets = false;
  const tellOfHeld = globalThis.__sitegaugeHeld;
  const { send } = WebSocket.prototype;
  WebSocket.prototype.send = function (/** @type {unknown} */ data) {
    if (holdsSockets) tellOfHeld?.(this.url);
    else apply(send, this, [data]);
  };

  const value = {
    timers() {
      let soon = 0;
      let next = Infinity;
      for (const id in pending) {
        const timer = pending[id];
        if (!timer?.due && !timer?.every) continue;
        const left = timer.every || max(1, ceil(timer.due - now()));
        if (timer.starting) soon = max(soon, left);
        next = min(next, left);
      }
      return { soon, next: next === Infinity ? null : next };
    },
    /** Fires the time-outs that are due within this time, in their order. @param {number} ms */
    runAhead(ms) {
      const due = Object.entries(pending).filter(([, timer]) => timer.run && timer.due <= now() + ms);
      for (const [id, timer] of due.sort((a, b) => a[1].due - b[1].due)) {
        apply(clearTimeout, window, [+id]);
        // Each is a task of its own, and an earlier one may clear it.
        apply(setTimeout, window, [() => pending[+id] && timer.run?.()]);
      }
      return new Promise((resolve) => apply(setTimeout, window, [() => resolve(due.length > 0)]));
    },
    holdSockets() {
      holdsSockets = true;
    },
  };
  Object.defineProperty(window, "__sitegaugePreload", { value });
};
