// Follows the keyboard focus, and watches what a key press does.
(() => {
  const { dom, indicator, marks } = __sitegauge;
  const HAND_ON_MS = 60;
  const EVERYTHING = { subtree: true, childList: true, attributes: true, characterData: true };
  const FRAMES = "iframe, frame, object, embed";
  const COMPOUND = `${FRAMES}, video, audio, input:is([type^=date], [type=time], [type=month], [type=week])`;
  const INNER_STOPS = 10;

  /** The next change of focus is the key's own doing. */
  let expected = false;
  /** A script has moved the focus. */
  let moved = false;
  /** The elements that a script has given the focus. @type {WeakSet<EventTarget>} */
  const chosen = new WeakSet();
  /** @type {HTMLElement | undefined} */
  let start;
  addEventListener("keydown", () => (expected = true), true);
  addEventListener("keyup", () => (expected = false), true);
  // The key that brings the focus back from a frame is pressed in that frame.
  addEventListener("blur", () => (expected = document.activeElement instanceof HTMLIFrameElement));
  /** @param {FocusEvent} event */
  function noteFocus(event) {
    if (!expected) chosen.add(event.composedPath()[0] ?? window);
    moved = moved || !expected;
    expected = false;
  }
  addEventListener("focusin", noteFocus, true);

  function active() {
    let element = document.activeElement;
    while (element?.shadowRoot?.activeElement) element = element.shadowRoot.activeElement;
    return element === document.body || element === document.documentElement
      ? null
      : /** @type {HTMLElement | null} */ (element);
  }

  /** Whether it may have stops of its own inside. @param {HTMLElement} element */
  const isCompound = (element) => element.matches(COMPOUND) || element.tabIndex < 0 || element.localName.includes("-");

  /** Each stop so far, and whether it certainly showed the focus. @type {Map<HTMLElement, boolean>} */
  const stops = new Map();
  const lap = { presses: 0, stayed: 0, end: "" };
  function noteStop() {
    start?.remove();
    if (lap.end) return;
    const element = active();
    lap.presses += 1;
    lap.stayed = element === [...stops.keys()].at(-1) ? lap.stayed + 1 : 0;
    if (!element) lap.end = "left";
    else if (!stops.has(element)) stops.set(element, indicator.ringed(element));
    else if (!lap.stayed || lap.stayed > INNER_STOPS || !isCompound(element)) lap.end = "lost";
  }
  addEventListener("keyup", noteStop, true);
  addEventListener("blur", () => document.activeElement?.matches(FRAMES) && (lap.end ||= "lost"));

  /** The stop that set off for another page as it took the focus. @type {HTMLElement | null} */
  let leaving = null;
  /** @type {any} */ (globalThis).navigation?.addEventListener("navigate", (/** @type {any} */ event) => {
    const isElsewhere =
      !event.destination.sameDocument || new URL(event.destination.url).pathname !== location.pathname;
    if (isElsewhere) leaving ??= active();
  });

  /** @type {Set<Node>} */
  const restless = new Set();
  let responded = false;
  const observer = new MutationObserver((records) => {
    responded ||= records.some(({ target }) => !restless.has(target));
  });

  /** Empty if the focus is outside. @param {HTMLElement} widget */
  function place(widget) {
    const parts = [widget, ...widget.querySelectorAll("*")];
    const chosen = parts.findIndex((part) => part.matches("[aria-selected=true], [aria-checked=true]"));
    const at = parts.findIndex((part) => part === active());
    return at < 0 ? "" : [at, chosen, widget.getAttribute("aria-activedescendant")].join();
  }

  const noteResponse = () => (responded = true);

  return {
    /** Puts the focus before the first stop, wherever autofocus, a fragment or a click has left it. @param {number} waitMs */
    async start(waitMs) {
      active()?.blur();
      if (waitMs) await dom.pause(waitMs);
      start = Object.assign(document.createElement("span"), { tabIndex: 1 });
      start.style.position = "fixed";
      document.documentElement.prepend(start);
      start.focus({ preventScroll: true });
      moved = false;
    },

    state() {
      start?.remove();
      const element = active();
      return {
        outside: !element,
        taken: !!element && chosen.has(element),
        compound: !!element && isCompound(element),
        ringed: !!element && indicator.ringed(element),
      };
    },

    /** A press that was not noted went to a frame. @param {number} presses */
    progress(presses) {
      if (lap.presses < presses) lap.end ||= "lost";
      return lap.end || { stops: stops.size };
    },

    markStops() {
      lap.end ||= "done";
      return marks.set(stops.keys());
    },

    /** @param {null} _ @param {HTMLElement[]} elements */
    noted: (_, elements) => elements.map((element) => [[...stops.keys()].indexOf(element), !!stops.get(element)]),

    markLeaving: () => marks.set(leaving ? [leaving] : []),

    /** Gives a widget's current item the focus, and says where that is. @param {null} _ @param {(HTMLElement | null)[]} elements */
    enter(_, [widget]) {
      const inside = /** @type {HTMLElement[]} */ (widget ? [widget, ...widget.querySelectorAll("*")] : []);
      inside.find((part) => part.tabIndex >= 0 && dom.shown(part))?.focus();
      return widget ? place(widget) : "";
    },

    /** Where the focus and the choice are in a widget, once a script has had its turn. @param {number} waitMs @param {(HTMLElement | null)[]} elements */
    placeIn: (waitMs, [widget]) => dom.pause(waitMs).then(() => (widget ? place(widget) : "")),

    /** Puts the page back as a visitor first sees it. */
    rest() {
      active()?.blur();
      scrollTo({ top: 0, behavior: "instant" });
    },

    /** Waits, and says whether a script has moved the focus since the start. @param {number} waitMs */
    moved: (waitMs) => dom.pause(waitMs).then(() => moved),

    /** For each element, whether the first stop in it loses the focus by itself. @param {null} _ @param {(HTMLElement | null)[]} holders */
    async handsOn(_, holders) {
      const answers = [];
      for (const holder of holders) {
        const inside = holder ? [holder, ...holder.querySelectorAll("*")] : [];
        const stop = /** @type {HTMLElement[]} */ (inside).find(
          (element) =>
            element.tabIndex >= 0 &&
            element.matches(":not(:disabled, a:not([href], [tabindex]))") &&
            element.checkVisibility({ visibilityProperty: true }),
        );
        stop?.focus({ preventScroll: true });
        if (stop && active() === stop) await dom.pause(HAND_ON_MS);
        const now = active();
        answers.push(holder && stop ? !now || !dom.holds(holder, now) : null);
      }
      return answers;
    },

    /** Focuses an element and says whether that worked. @param {null} _ @param {(HTMLElement | null)[]} elements */
    focus(_, [element]) {
      element?.focus();
      return !!element && element.matches(":focus");
    },

    /** Waits, for this long at most, until an element has lost the focus. @param {number} waitMs @param {(Element | null)[]} elements */
    async leaves(waitMs, [element]) {
      if (!element?.matches(":focus")) return;
      await Promise.race([
        dom.pause(waitMs),
        new Promise((resolve) => element.addEventListener("blur", resolve, { once: true })),
      ]);
    },

    /** Starts watching for a response, having learnt what the page changes by itself. */
    async watch() {
      const learner = new MutationObserver((records) => records.forEach(({ target }) => restless.add(target)));
      for (const root of dom.roots()) learner.observe(root, EVERYTHING);
      await dom.nextFrame();
      learner.disconnect();
      for (const root of dom.roots()) observer.observe(root, EVERYTHING);
      for (const type of ["click", "change", "input", "focusin", "hashchange"])
        addEventListener(type, noteResponse, true);
      // The page has had the key by the time that this timer fires, and may have claimed it.
      addEventListener("keydown", (event) => setTimeout(() => (responded ||= event.defaultPrevented)), {
        capture: true,
        once: true,
      });
      responded = false;
    },

    /** @param {number} waitMs */
    async responded(waitMs) {
      if (!responded) await dom.pause(waitMs);
      return responded;
    },

    /** Clicks, without counting the click itself as a response. @param {null} _ @param {(HTMLElement | null)[]} elements */
    click(_, [element]) {
      removeEventListener("click", noteResponse, true);
      element?.click();
    },
  };
})();
