// Reads the widths that a page's style sheets name, and looks at the page after each resize.
(() => {
  const { dom, doubts } = __sitegauge;

  /** Each rule of each style sheet that can be read. @param {CSSStyleSheet | CSSGroupingRule} holder @returns {CSSRule[]} */
  function rulesOf(holder) {
    try {
      return [...holder.cssRules].flatMap((rule) => {
        const inner = rule instanceof CSSImportRule ? rule.styleSheet : rule instanceof CSSGroupingRule ? rule : null;
        return inner ? [rule, ...rulesOf(inner)] : [rule];
      });
    } catch {
      // A sheet from another origin is closed to scripts. The steps between queries have to do for it.
      return [];
    }
  }

  /** @type {Element[]} */
  let containers = [];

  /** The classes that elements had before the sweep, for those whose classes have changed. @type {Map<Element, string>} */
  const firstClasses = new Map();
  /** @param {MutationRecord[]} changes */
  const noteClasses = (changes) => {
    for (const { target, oldValue } of changes) {
      if (target instanceof Element && !firstClasses.has(target)) firstClasses.set(target, oldValue ?? "");
    }
  };
  const classes = new MutationObserver(noteClasses);

  /** A script may fold the page on a resize and not on a load, so a phone would show it as it was. */
  function doubtsIfUnfolded() {
    const changed = [...firstClasses].filter(([element, first]) => (element.getAttribute("class") ?? "") !== first);
    if (!changed.some(([element]) => element.matches("html, body"))) return [];
    const swap = () => {
      for (const entry of changed) {
        const other = entry[0].getAttribute("class") ?? "";
        entry[0].setAttribute("class", entry[1]);
        entry[1] = other;
      }
      dom.finishAnimations();
    };
    swap();
    const found = doubts.find();
    swap();
    return found;
  }

  return {
    queries() {
      classes.observe(document, { subtree: true, attributeFilter: ["class"], attributeOldValue: true });
      const sheets = dom.roots().flatMap((root) => [...root.styleSheets, ...root.adoptedStyleSheets]);
      const rules = sheets.flatMap(rulesOf);
      const lengths = (/** @type {string} */ query) =>
        [...query.matchAll(/\([^()]*(?:width|inline-size)[^()]*\)/g)].flatMap(([test]) =>
          [...test.matchAll(/([\d.]+)(px|r?em)/g)].map(([, size, unit]) => ({
            test,
            size: Number(size) * (unit === "px" ? 1 : 16),
          })),
        );
      const media = [...sheets, ...rules.filter((rule) => rule instanceof CSSMediaRule)].flatMap((it) =>
        lengths(it.media.mediaText),
      );
      const edges = media.flatMap(({ test, size }) => {
        const [below, above] = [Math.ceil(size) - 1, Math.floor(size) + 1];
        return /min-/.test(test)
          ? [below, below + 1]
          : /max-/.test(test)
            ? [above - 1, above]
            : [below, Math.round(size), above];
      });
      const queried = rules.filter((rule) => rule instanceof CSSContainerRule);
      const isContainer = (/** @type {Element} */ element) => /size/.test(getComputedStyle(element).containerType);
      containers = queried.length ? dom.all("*").filter(isContainer).slice(0, 20) : [];
      return {
        edges: [...new Set(edges.filter((edge) => edge > 0))],
        thresholds: [...new Set(queried.flatMap((rule) => lengths(rule.conditionText).map(({ size }) => size)))],
        hasViewportTag: !!document.querySelector("meta[name=viewport]"),
      };
    },

    /** The doubts once the page has answered a new width, and how wide each query container is. */
    async look() {
      await new Promise(requestAnimationFrame);
      dom.finishAnimations();
      return [[...doubts.find(), ...doubtsIfUnfolded()], containers.map((container) => container.clientWidth)];
    },

    rest: () => classes.disconnect(),
  };
})();
