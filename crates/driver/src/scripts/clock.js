// Runs in the page's own world before its scripts. It knows what the page waits for, and lets that time pass at once.
(() => {
  const { apply, construct } = Reflect;
  const { setTimeout, setInterval, clearTimeout, requestAnimationFrame, cancelAnimationFrame, Map } = window;
  const { scheduler, reportError } = /** @type {any} */ (window);
  const { max, min, ceil, round } = Math;
  const realNow = performance.now.bind(performance);
  const realDate = Date.now;
  /** Timers longer than this are not part of a page's start. */
  const SHORT_MS = 1000;
  /** A longer one that is set in a page's first moments may still be what wires up a control. */
  const LATE_MS = 3000;
  const FIRST_MOMENTS_MS = 1500;
  /** The time between frames that are drawn ahead. Some animation libraries take a longer step for a hiccup. */
  const FRAME_MS = 250;
  const MOST_FRAMES = 24;
  /** How often a quick interval fires while time passes. */
  const MOST_TICKS = 40;
  /** Real time after which passing stops, since a page may work hard in each step. */
  const PATIENCE_MS = 1500;

  let ahead = 0;
  let isReal = false;
  const now = () => realNow() + ahead;
  Performance.prototype.now = now;
  Date.now = () => round(realDate() + ahead);
  window.Date = Date.prototype.constructor = new Proxy(Date, {
    construct: (original, given, subclass) => construct(original, given.length ? given : [original.now()], subclass),
  });
  // Vue 2 drops an event that seems older than its listener.
  const stampOf = Object.getOwnPropertyDescriptor(Event.prototype, "timeStamp")?.get ?? realNow;
  Object.defineProperty(Event.prototype, "timeStamp", {
    get() {
      return apply(stampOf, this, []) + ahead;
    },
  });

  /**
   * @typedef {object} Wait
   * @property {"timeout" | "interval" | "frame"} kind
   * @property {number} due
   * @property {() => void} fire
   * @property {number} [every]
   * @property {boolean} [isOfStart]
   * @property {boolean} [isLate]
   */
  /** Frames are numbered apart from timers, and stand here under the negative of their number. @type {Map<number, Wait>} */
  const waits = new Map();
  /** The callback that is running, and how many waits led up to it. @type {{callback: unknown, depth: number}} */
  let running = { callback: null, depth: 0 };

  /** @param {Function} callback @param {number} depth @param {unknown[]} given */
  function run(callback, depth, given) {
    running = { callback, depth };
    try {
      apply(callback, window, given);
    } finally {
      running = { callback: null, depth: 0 };
    }
  }

  window.clearTimeout = window.clearInterval = (/** @type {any} */ id) => forgetTimer(id);
  /** @param {number} id */
  function forgetTimer(id) {
    waits.delete(+id);
    apply(clearTimeout, window, [id]);
  }
  /** @param {number} id */
  function forgetFrame(id) {
    waits.delete(-id);
    apply(cancelAnimationFrame, window, [id]);
  }
  window.cancelAnimationFrame = forgetFrame;

  /** @type {(callback: TimerHandler, delay?: number, ...rest: unknown[]) => number} */
  window.setTimeout = (callback, delay, ...rest) => {
    if (typeof callback !== "function") return apply(setTimeout, window, [callback, delay]);
    const wait = +(delay ?? 0) || 0;
    const depth = running.depth + (running.callback === callback ? 2 : wait > 20 ? 1 : 0.1);
    const fire = () => (forgetTimer(id), run(callback, depth, rest));
    const id = apply(setTimeout, window, [fire, delay]);
    const isLate = wait <= LATE_MS && now() < FIRST_MOMENTS_MS;
    waits.set(id, { kind: "timeout", due: now() + wait, fire, isOfStart: wait <= SHORT_MS && depth <= 2, isLate });
    return id;
  };
  /** @type {(callback: TimerHandler, delay?: number, ...rest: unknown[]) => number} */
  window.setInterval = (callback, delay, ...rest) => {
    if (typeof callback !== "function") return apply(setInterval, window, [callback, delay]);
    const every = +(delay ?? 0) || 1;
    const fire = () => ((wait.due = max(wait.due, now() + every)), apply(callback, window, rest));
    /** @type {Wait} */
    const wait = { kind: "interval", due: now() + every, fire, every };
    const id = apply(setInterval, window, [fire, delay]);
    waits.set(id, wait);
    return id;
  };
  window.requestAnimationFrame = (callback) => {
    const { depth } = running;
    const fire = (time = realNow()) => (forgetFrame(id), run(callback, depth, [time + ahead]));
    const id = apply(requestAnimationFrame, window, [fire]);
    waits.set(-id, { kind: "frame", due: now() + FRAME_MS, fire });
    return id;
  };

  /**
   * Moves the clock from one of the picked waits to the next, and fires each in a task of its own. Says whether there were any.
   * @param {number} ms @param {(wait: Wait) => boolean} picks
   */
  async function fireWithin(ms, picks) {
    const [end, deadline] = [now() + ms, realNow() + PATIENCE_MS];
    let hasFired = false;
    const fireNext = () => {
      let next;
      for (const wait of waits.values())
        if (wait.due <= end && picks(wait) && wait.due < (next?.due ?? Infinity)) next = wait;
      if (!next) return false;
      ahead += max(0, next.due - now());
      if (next.every) next.due = now() + ms / MOST_TICKS;
      try {
        next.fire();
      } catch (error) {
        reportError(error);
      }
      return true;
    };
    while (realNow() < deadline && (await scheduler.postTask(fireNext, { priority: "user-blocking" }))) hasFired = true;
    return hasFired;
  }

  /** Does what the page would do in this time. Says whether that was anything. @param {number} ms */
  async function pass(ms) {
    if (isReal) return new Promise((resolve) => apply(setTimeout, window, [resolve, ms, true]));
    const end = now() + ms;
    const hasFired = await fireWithin(ms, () => true);
    ahead += max(0, end - now());
    return hasFired;
  }
  addEventListener("sitegauge:pass", (event) =>
    isReal ? event.preventDefault() : pass(/** @type {CustomEvent} */ (event).detail),
  );

  const value = {
    pass,

    /** Fires the time-outs that are set now and due within this time, but none that these set. @param {number} ms */
    runAhead(ms) {
      const known = [...waits.values()].filter((wait) => wait.kind === "timeout");
      return fireWithin(ms, (wait) => known.includes(wait));
    },

    /** Draws frames at once until no more are asked for, which ends the animations of charts. */
    endFrames: () => fireWithin(MOST_FRAMES * FRAME_MS, (wait) => wait.kind === "frame"),

    timers() {
      /** @type {{soon: number, late: number, next: number | null}} */
      const until = { soon: 0, late: 0, next: null };
      for (const { kind, due, isOfStart, isLate } of waits.values()) {
        const left = max(1, ceil(due - now()));
        if (isOfStart) until.soon = max(until.soon, left);
        if (isLate) until.late = max(until.late, left);
        // What a script animates frame by frame is part of the start too.
        if (kind === "frame") until.soon = max(until.soon, isReal ? 0 : SHORT_MS);
        else until.next = min(until.next ?? left, left);
      }
      return until;
    },

    /** From now on, time that is to pass is waited out. */
    keepRealTime() {
      isReal = true;
    },
  };
  Object.defineProperty(window, "__sitegaugeClock", { value });
})();
