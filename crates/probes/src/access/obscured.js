// Finds the Tab stops that a fixed or sticky bar hides when they take the focus.
(() => {
  const { dom, marks } = __sitegauge;
  const STOPS = "a[href], button, input, select, textarea, summary, [tabindex]";
  const MOST_STOPS = 200;
  const SPOTS = [
    [0.5, 0.5],
    [0.03, 0.08],
    [0.97, 0.08],
    [0.03, 0.92],
    [0.97, 0.92],
  ];

  /** @type {Map<Element, {bar: string, backwards: boolean}>} */
  const hidden = new Map();

  /** Whether what is behind it cannot be made out. @param {Element} element */
  function isOpaque(element) {
    const { backgroundColor, backgroundImage } = getComputedStyle(element);
    const alpha = /(?:^rgba\(.*,|\/) ([\d.]+)\)$/.exec(backgroundColor)?.[1] ?? "1";
    return +alpha >= 0.9 || backgroundImage !== "none";
  }

  /** The bar that lies over all of an element. @param {Element} element */
  function barOver(element) {
    const box = element.getBoundingClientRect();
    const bars = SPOTS.map(([across = 0, down = 0]) => {
      const hit = dom.hit(box.x + box.width * across, box.y + box.height * down, element);
      const bar = hit && dom.pinned(hit);
      if (!bar || dom.holds(bar, element)) return undefined;
      const line = dom.lineage(hit);
      return line.slice(0, line.indexOf(bar) + 1).some(isOpaque) ? bar : undefined;
    });
    // A layer that fills the screen is a dialog, which is judged as one.
    return bars.every(Boolean) && (bars[0]?.getBoundingClientRect().height ?? 0) < innerHeight * 0.9
      ? bars[0]
      : undefined;
  }

  return {
    async markHidden() {
      if (window !== top) return 0;
      const isStop = (/** @type {HTMLElement} */ element) =>
        element.tabIndex >= 0 && dom.shown(element) && !dom.pinned(element) && element.offsetWidth > 2;
      const stops = /** @type {HTMLElement[]} */ (dom.all(STOPS)).filter(isStop).slice(0, MOST_STOPS);
      const bars = new Set();
      const instant = new CSSStyleSheet();
      instant.replaceSync("* { scroll-behavior: auto !important }");
      document.adoptedStyleSheets.push(instant);
      scrollTo(0, 0);
      for (const backwards of [false, true]) {
        for (const stop of backwards ? stops.toReversed() : stops) {
          stop.focus();
          if (!stop.matches(":focus") || !barOver(stop) || bars.has(barOver(stop))) continue;
          // A script may move the bar, or the page, out of the way.
          await dom.nextFrame();
          await dom.nextFrame();
          dom.finishAnimations();
          const bar = barOver(stop);
          if (bar && bars.add(bar)) hidden.set(stop, { bar: dom.describe(bar), backwards });
        }
      }
      stops.at(0)?.blur();
      scrollTo(0, 0);
      document.adoptedStyleSheets = document.adoptedStyleSheets.filter((sheet) => sheet !== instant);
      return marks.set(hidden.keys());
    },

    /** @param {null} _ @param {Element[]} elements */
    obscuring: (_, elements) => elements.map((element) => hidden.get(element) ?? null),
  };
})();
