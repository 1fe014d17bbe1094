// Runs in the page's own world before its scripts, and lets the page's time be run ahead.
(() => {
  const { apply, construct } = Reflect;
  const { setTimeout, setInterval, clearTimeout, requestAnimationFrame, cancelAnimationFrame } = window;
  const realNow = performance.now.bind(performance);
  const realDate = Date.now;
  /** Some animation libraries take a longer step for a hiccup, and skip it. */
  const FRAME_MS = 250;
  const MOST_FRAMES = 24;
  /** Real time after which running ahead stops, since a page may work hard in each frame. */
  const PATIENCE_MS = 1500;

  let ahead = 0;
  const now = () => realNow() + ahead;
  /** @type {Map<number, {run: () => void, due: number, every: number}>} */
  const timers = new Map();
  /** @type {Map<number, FrameRequestCallback>} */
  const frames = new Map();

  Performance.prototype.now = now;
  Date.now = () => Math.round(realDate() + ahead);
  window.Date = new Proxy(Date, {
    construct: (original, given, subclass) => construct(original, given.length ? given : [original.now()], subclass),
  });

  /** @param {Function} set @param {boolean} repeats @returns {any} */
  const noting =
    (set, repeats) =>
    (/** @type {unknown} */ callback, delay = 0, /** @type {unknown[]} */ ...rest) => {
      const id = apply(set, window, [callback, delay, ...rest]);
      if (typeof callback !== "function") return id;
      const run = () => apply(callback, window, rest);
      timers.set(id, { run, due: now() + (+delay || 0), every: repeats ? Math.max(+delay || 0, 16) : 0 });
      return id;
    };
  window.setTimeout = noting(setTimeout, false);
  window.setInterval = noting(setInterval, true);
  window.clearTimeout = window.clearInterval = (/** @type {any} */ id) => {
    timers.delete(id);
    apply(clearTimeout, window, [id]);
  };
  window.requestAnimationFrame = (callback) => {
    const run = (/** @type {number} */ time) => frames.delete(id) && callback(time + ahead);
    const id = apply(requestAnimationFrame, window, [run]);
    frames.set(id, callback);
    return id;
  };
  window.cancelAnimationFrame = (id) => {
    frames.delete(id);
    apply(cancelAnimationFrame, window, [id]);
  };

  /** Runs a callback of the page's, and then the promises that it settled. @param {() => void} callback */
  async function step(callback) {
    try {
      callback();
    } catch (error) {
      reportError(error);
    }
    await null;
  }

  const value = {
    /** Draws frames at once until no more are asked for, which ends the animations of charts. */
    async endFrames() {
      const deadline = realNow() + PATIENCE_MS;
      for (let drawn = 0; drawn < MOST_FRAMES && frames.size && realNow() < deadline; drawn++) {
        ahead += FRAME_MS;
        for (const [id, callback] of [...frames]) if (frames.delete(id)) await step(() => callback(now()));
      }
    },

    /** Fires the timers that are due within this time, in their order. Says whether the page has anything running. @param {number} ms */
    async runAhead(ms) {
      const [start, deadline] = [now(), realNow() + PATIENCE_MS];
      for (const [id, timer] of timers) {
        if (timer.due > start) continue;
        if (timer.every) timer.due += Math.ceil((start - timer.due) / timer.every) * timer.every;
        else timers.delete(id);
      }
      let isRunning = frames.size > 0;
      while (realNow() < deadline) {
        const [id, timer] = [...timers].sort((first, second) => first[1].due - second[1].due)[0] ?? [];
        if (!timer || timer.due > start + ms) break;
        ahead += Math.max(0, timer.due - now());
        if (timer.every) timer.due += timer.every;
        else window.clearTimeout(id);
        await step(timer.run);
        isRunning = true;
      }
      ahead += Math.max(0, start + ms - now());
      return isRunning;
    },
  };
  Object.defineProperty(window, "__sitegaugeClock", { value });
})();
