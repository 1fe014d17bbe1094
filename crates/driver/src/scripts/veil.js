// Makes secrets invisible for the time of a screenshot, without a change to the DOM or the layout.
(() => {
  const { dom } = __sitegauge;
  const NAME = "sitegauge-veil";
  const sheet = new CSSStyleSheet();
  sheet.replaceSync(`::highlight(${NAME}) { color: transparent; text-shadow: none }`);

  /** Screenshots that are being taken. */
  let takers = 0;
  /** @type {Animation[]} */
  let veiledFields = [];
  /** @type {(Document | ShadowRoot)[]} */
  let veiledRoots = [];

  /** @param {Document | ShadowRoot} root @param {RegExp} pattern */
  function rangesIn(root, pattern) {
    const ranges = [];
    const walker = document.createTreeWalker(root, NodeFilter.SHOW_TEXT);
    for (let node = walker.nextNode(); node; node = walker.nextNode()) {
      for (const { index, 0: secret } of (node.nodeValue ?? "").matchAll(pattern)) {
        const range = new Range();
        range.setStart(node, index);
        range.setEnd(node, index + secret.length);
        ranges.push(range);
      }
    }
    return ranges;
  }

  /** @param {Element} field */
  function shownValue(field) {
    if (field instanceof HTMLSelectElement) return field.selectedOptions[0]?.label ?? "";
    const isField = field instanceof HTMLInputElement || field instanceof HTMLTextAreaElement;
    return isField && field.type !== "password" ? field.value : "";
  }

  return {
    /** @param {string[]} secrets */
    draw(secrets) {
      if (takers++ > 0) return;
      const pattern = new RegExp(secrets.map((secret) => secret.replace(/[^\w\s]/g, "\\$&")).join("|"), "gi");
      const found = dom.roots().map((root) => ({ root, ranges: rangesIn(root, pattern) }));
      veiledRoots = found.filter(({ ranges }) => ranges.length > 0).map(({ root }) => root);
      for (const root of veiledRoots) root.adoptedStyleSheets.push(sheet);
      CSS.highlights.set(NAME, new Highlight(...found.flatMap(({ ranges }) => ranges)));
      veiledFields = dom
        .all("input, textarea, select")
        .filter((field) => shownValue(field).search(pattern) >= 0)
        .map((field) => field.animate({ color: ["transparent", "transparent"] }, { duration: Infinity }));
    },

    lift() {
      if (takers === 0 || --takers > 0) return;
      CSS.highlights.delete(NAME);
      for (const root of veiledRoots) root.adoptedStyleSheets = root.adoptedStyleSheets.filter((own) => own !== sheet);
      for (const animation of veiledFields) animation.cancel();
    },
  };
})();
