// Brings texts on screen a batch at a time, and shows them fat or not at all.
(() => {
  const { dom } = __sitegauge;
  /** Room left above a text for a sticky header. */
  const HEADROOM = 140;

  /** @typedef {{x: number, y: number, width: number, height: number}} Box */
  /** @typedef {{index: number, node: Node, element: HTMLElement | SVGElement, offsets: Box[]}} Sample */

  /** @type {Sample[]} */
  let pending = [];
  /** @type {Sample[]} */
  let batch = [];
  /** @type {Element[]} */
  let hiddenLayers = [];
  /** Inline styles as they were. @type {Map<HTMLElement | SVGElement, string | null>} */
  const restyled = new Map();
  /** Scroll positions as they were. @type {Map<Element, [number, number]>} */
  const scrolled = new Map();
  /** @type {Animation[]} */
  let paused = [];

  /** @param {Element} element @param {Record<string, string>} styles */
  function restyle(element, styles) {
    if (!(element instanceof HTMLElement || element instanceof SVGElement)) return;
    if (!restyled.has(element)) restyled.set(element, element.getAttribute("style"));
    for (const [name, value] of Object.entries(styles)) element.style.setProperty(name, value, "important");
  }

  function restore() {
    if (!restyled.size) return;
    for (const [element, style] of restyled) {
      element.style.cssText = style ?? "";
      if (style === null && element.getAttribute("style") !== null) element.removeAttribute("style");
    }
    restyled.clear();
    dom.finishAnimations();
  }

  /** The band of each line that glyphs fill, in viewport coordinates. @param {Sample} sample @returns {Box[]} */
  function lines({ node, element, offsets }) {
    if (node === element) {
      const corner = element.getBoundingClientRect();
      return offsets.map((box) => ({ ...box, x: box.x + corner.x, y: box.y + corner.y }));
    }
    const range = new Range();
    range.selectNodeContents(node);
    return [...range.getClientRects()].map(({ x, y, width, height }) => ({
      x,
      y: y + height * 0.15,
      width,
      height: height * 0.7,
    }));
  }

  /** Whether a line lies within the screen and every scroller around it. @param {Sample} sample @param {Box} line */
  function inView({ element }, line) {
    const within = (/** @type {number} */ top, /** @type {number} */ bottom) =>
      line.y >= top - 1 && line.y + line.height <= bottom + 1;
    if (!within(0, innerHeight) || line.x >= innerWidth || line.x + line.width <= 0) return false;
    return dom.lineage(element).every((outer) => {
      if (outer.matches("html, body") || !/auto|scroll/.test(getComputedStyle(outer).overflowY)) return true;
      const box = outer.getBoundingClientRect();
      return within(box.top, box.bottom) && line.x < box.right && line.x + line.width > box.left;
    });
  }

  /** A fixed or sticky layer that lies over the line just now. @param {Sample} sample @param {Box} line */
  function layerOver({ element }, line) {
    const hit = dom.hit(Math.min(line.x + line.width / 2, innerWidth - 1), line.y + line.height / 2, element);
    const layer = hit && dom.pinned(hit);
    const isBehind = layer && getComputedStyle(element).pointerEvents === "none";
    return layer && !isBehind && !dom.holds(layer, element) ? layer : undefined;
  }

  /** @param {Sample} sample */
  const isClear = (sample) => lines(sample).every((line) => inView(sample, line) && !layerOver(sample, line));

  /** @param {Sample} sample @param {ScrollLogicalPosition} block */
  async function bringOnScreen({ element }, block) {
    for (const outer of dom.lineage(element))
      if (!scrolled.has(outer)) scrolled.set(outer, [outer.scrollLeft, outer.scrollTop]);
    element.scrollIntoView({ block, inline: "nearest", behavior: "instant" });
    if (block === "start" && element.getBoundingClientRect().top < HEADROOM)
      scrollBy({ top: -HEADROOM, behavior: "instant" });
    await dom.nextFrame();
    dom.finishAnimations();
  }

  /** Text that pulses is judged at its strongest. @param {Animation} animation */
  function holdAtClearest(animation) {
    animation.pause();
    const { effect } = animation;
    const { delay = 0, duration } = effect?.getComputedTiming() ?? {};
    if (!(effect instanceof KeyframeEffect) || typeof duration !== "number") return;
    const opacityAt = (/** @type {number} */ time) => {
      animation.currentTime = time;
      return effect.target ? +getComputedStyle(effect.target).opacity : 0;
    };
    const times = [0, 0.25, 0.5, 0.75, 0.999].map((share) => delay + share * duration);
    animation.currentTime = times.reduce((best, time) => (opacityAt(time) > opacityAt(best) ? time : best));
  }

  /** @param {Element} element */
  function isHaloed(element) {
    const style = getComputedStyle(element);
    return style.textShadow !== "none" || parseFloat(style.webkitTextStrokeWidth) > 0;
  }

  /** @param {Element} element @param {"ink" | "bare" | "halo"} look @returns {[Element, Record<string, string>][]} */
  function changes(element, look) {
    const style = getComputedStyle(element);
    if (element instanceof SVGElement) {
      return [
        [
          element,
          {
            fill: "transparent",
            stroke: look === "ink" ? style.fill : "none",
            "stroke-width": "3px",
            "stroke-opacity": style.fillOpacity,
          },
        ],
      ];
    }
    const unfilled = style.webkitTextFillColor === "rgba(0, 0, 0, 0)";
    const outlineOnly = unfilled && parseFloat(style.webkitTextStrokeWidth) > 0;
    const fill = style.webkitTextFillColor === style.color ? "currentcolor" : style.webkitTextFillColor;
    /** @type {Record<string, string>} */
    const own = { "-webkit-text-fill-color": "transparent", "text-decoration-color": "transparent" };
    if (look !== "halo") own["text-shadow"] = "none";
    if (look === "ink") own["-webkit-text-stroke"] = `3px ${outlineOnly ? style.webkitTextStrokeColor : fill}`;
    else if (look === "bare" || outlineOnly) own["-webkit-text-stroke"] = "0";
    // Gradient text is an ancestor's background, cut to the glyphs.
    const cut =
      unfilled &&
      look !== "ink" &&
      dom.lineage(element).find((outer) => getComputedStyle(outer).backgroundClip.includes("text"));
    return cut
      ? [
          [element, own],
          [cut, { background: "none" }],
        ]
      : [[element, own]];
  }

  return {
    /** @param {Box[][]} offsets @param {(Node | null)[]} nodes */
    begin(offsets, nodes) {
      pending = nodes.flatMap((node, index) => {
        const element = node && dom.lineage(node).find((outer) => getComputedStyle(outer).display !== "contents");
        return node && (element instanceof HTMLElement || element instanceof SVGElement)
          ? [{ index, node, element, offsets: offsets[index] ?? [] }]
          : [];
      });
      paused = document
        .getAnimations()
        .filter(
          (animation) =>
            animation.playState === "running" && animation.effect?.getComputedTiming().endTime === Infinity,
        );
      for (const animation of paused) holdAtClearest(animation);
    },

    /** The next texts that can be measured together, or null when there are no more. */
    async next() {
      restore();
      hiddenLayers = [];
      const [first] = pending;
      if (!first) return null;
      const mayBeWaiting = dom.lineage(first.element).some((outer) => getComputedStyle(outer).opacity !== "1");
      // Scrolling inside a frame also brings the frame itself on screen.
      if (window !== top || !isClear(first)) await bringOnScreen(first, mayBeWaiting ? "center" : "start");
      if (!isClear(first)) await bringOnScreen(first, "center");
      batch = pending.filter((sample) => sample === first || isClear(sample));
      hiddenLayers = lines(first).flatMap((line) => (inView(first, line) && layerOver(first, line)) || []);
      if (hiddenLayers.length) batch = [first];
      const taken = new Set(batch);
      pending = pending.filter((sample) => !taken.has(sample));
      return batch.map((sample) => ({
        index: sample.index,
        lines: lines(sample).filter((line) => inView(sample, line)),
        haloed: isHaloed(sample.element),
      }));
    },

    /** @param {"ink" | "bare" | "halo"} look */
    show(look) {
      restore();
      const planned = [...new Set(batch.map((sample) => sample.element))].flatMap((element) => changes(element, look));
      for (const [element, styles] of planned) restyle(element, { ...styles, transition: "none" });
      for (const layer of hiddenLayers) restyle(layer, { opacity: "0", transition: "none" });
      dom.finishAnimations();
    },

    async end() {
      restore();
      for (const animation of paused) animation.play();
      const moved = scrolled.size > 0;
      for (const [element, [left, top]] of scrolled) element.scrollTo({ left, top, behavior: "instant" });
      scrolled.clear();
      if (moved) await dom.nextFrame();
    },
  };
})();
