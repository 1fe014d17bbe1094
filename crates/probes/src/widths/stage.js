// Brings one doubt onto the screen, and shows or hides its parts for pictures of their ink.
(() => {
  const { dom, doubts } = __sitegauge;
  const { meet, widthOf, heightOf, isClear } = __sitegauge.runs;
  /** Where each box stood before a doubt was scrolled into view. @type {Map<Element, [number, number]>} */
  const scrolled = new Map();
  /** Each hides an element. @type {Animation[]} */
  let fadings = [];
  const hiding = new CSSStyleSheet();
  hiding.replaceSync(`::highlight(sitegauge-hidden) { color: transparent; text-shadow: none }
    ::highlight(sitegauge-shown) { color: magenta }`);

  /** @param {Box} box */
  const toRect = (box) => ({ x: box.left, y: box.top, width: widthOf(box), height: heightOf(box) });

  /** @param {Drawn[]} drawn */
  const highlightOf = (drawn) =>
    new Highlight(
      ...drawn.flatMap((it) =>
        it instanceof Element ? [] : it instanceof Text ? doubts.partOf(it, 0, it.length) : it,
      ),
    );

  /** @param {Element} element @returns {string} */
  function pathOf(element) {
    const parent = element.parentNode;
    if (!(parent instanceof Element || parent instanceof ShadowRoot)) return "html";
    const own = `${element.localName}:nth-child(${[...parent.children].indexOf(element) + 1})`;
    return parent instanceof ShadowRoot ? `${pathOf(parent.host)} >>> ${own}` : `${pathOf(parent)} > ${own}`;
  }

  /** The element and the property that are the likeliest to have caused a doubt. @param {Doubt} _ */
  function culpritOf({ kind, elements }) {
    const isSet = (/** @type {Element} */ element, /** @type {string} */ name) =>
      !/^(auto|none|0px|normal|static)$/.test(String(element.computedStyleMap().get(name)));
    const causes = (/** @type {Element} */ element) => {
      const style = getComputedStyle(element);
      const pulled = ["margin-top", "margin-left", "margin-right", "margin-bottom"].filter(
        (name) => parseFloat(style.getPropertyValue(name)) < 0,
      );
      const placed =
        style.position === "absolute" ? ["position"] : style.position === "relative" ? ["top", "left"] : [];
      const sized = ["width", "min-width", "max-width", "height"];
      return (/overlap|covered/.test(kind) ? [...pulled, ...placed, ...sized] : sized).filter((name) =>
        isSet(element, name),
      );
    };
    const line = [0, 1, 2].flatMap((level) =>
      elements.toReversed().flatMap((element) => dom.lineage(element)[level] ?? []),
    );
    const culprit = line.find((element) => causes(element).length);
    return culprit ? [pathOf(culprit), causes(culprit)[0]] : null;
  }

  return {
    /** @param {string} key */
    selectorOf(key) {
      const [element] = doubts.named(key)?.elements ?? [];
      return element?.isConnected ? pathOf(element) : null;
    },

    /** Scrolls a doubt to the middle of the screen. @param {string} key */
    async stage(key) {
      /** @type {Doubt | undefined} */
      const found = doubts.named(key);
      const page = document.scrollingElement;
      if (!found || !page) return null;
      if (!scrolled.has(page)) scrolled.set(page, [scrollX, scrollY]);
      const [x = 0, y = 0] = doubts.origin();
      const isFixed = getComputedStyle(dom.pinned(found.elements[0] ?? page) ?? page).position === "fixed";
      const left =
        found.kind === "overflow" || found.area.right <= innerWidth ? x : x + found.area.left - innerWidth / 2;
      scrollTo({ left, top: isFixed ? y : y + found.area.top - innerHeight / 2, behavior: "instant" });
      await dom.nextFrame();
      dom.finishAnimations();
      const [across, down] = isFixed ? [0, 0] : [x - scrollX, y - scrollY];
      const { area } = found;
      const moved = {
        left: area.left + across,
        right: area.right + across,
        top: area.top + down,
        bottom: area.bottom + down,
      };
      return {
        elements: found.elements.map(pathOf),
        boxes: found.elements.map((element) => toRect(element.getBoundingClientRect())),
        area: toRect(meet(moved, { left: 0, top: 0, right: innerWidth, bottom: innerHeight })),
        culprit: culpritOf(found),
      };
    },

    /** Shows or hides each of a doubt's two parts, with no change to the document. @param {{key: string, parts: boolean[]}} _ */
    show({ key, parts }) {
      /** @type {Doubt | undefined} */
      const found = doubts.named(key);
      const hidden = found?.drawn.filter((_, place) => !parts[place]) ?? [];
      const isMeasured = parts.includes(false);
      // Text that has left its dark ground may be white on white, which is no reason to let it pass.
      const [element] = found?.elements ?? [];
      const isTinted = found?.kind === "spill" && isMeasured && element && !isClear(getComputedStyle(element).color);
      const tinted = isTinted && parts[0] ? found.drawn : [];
      for (const root of dom.roots()) {
        const others = root.adoptedStyleSheets.filter((sheet) => sheet !== hiding);
        root.adoptedStyleSheets = isMeasured ? [...others, hiding] : others;
      }
      fadings.forEach((fading) => fading.cancel());
      fadings = hidden.flatMap((it) => (it instanceof Element ? it.animate({ opacity: 0 }, { fill: "forwards" }) : []));
      CSS.highlights.set("sitegauge-hidden", highlightOf(hidden));
      CSS.highlights.set("sitegauge-shown", highlightOf(tinted));
    },

    /** Scrolls back to where the page was. */
    rest() {
      for (const [box, [left, top]] of scrolled) box.scrollTo({ left, top, behavior: "instant" });
      scrolled.clear();
    },
  };
})();
