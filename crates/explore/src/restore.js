// Takes a document back to a state that the watcher has marked, and proves that it is there.
(() => {
  const { dom, scan, sight, watch } = __sitegauge;
  const { isRestless, isStateLayer, isTooltip, signal } = watch;
  /** How long a page that is closing something by timer is given to come back to rest. */
  const CLOSING_MS = 600;
  /** @type {any} */
  const navigation = Reflect.get(window, "navigation");

  /** @typedef {{scan: Map<any, any>, url: string, isDark: boolean, entry?: string, scroll: [number, number], row: () => Set<Element> | undefined}} Mark */
  /** @type {() => {before: Mark, control: Element | null, heard: {busy: boolean}, leftOut: Set<Element>, marks: Mark[], touched: Map<Element, Set<string>>}} */
  const memory = watch.memory;

  /**
   * Whether the document is as it was in a marked state.
   * @param {Mark | undefined} rest @param {boolean} wasToggledBack @param {Set<Element>} mayDiffer
   */
  async function isAt(rest, wasToggledBack, mayDiffer = new Set()) {
    if (!rest) return true;
    const { control, leftOut, touched } = memory();
    if (location.href !== rest.url && location.href.split("#")[0] === rest.url.split("#")[0])
      history.replaceState(history.state, "", rest.url);
    const hasMoved = scrollX !== rest.scroll[0] || scrollY !== rest.scroll[1];
    scrollTo({ left: rest.scroll[0], top: rest.scroll[1], behavior: "instant" });
    if (hasMoved) await dom.nextFrame();
    for (let round = 0; round < 3 && dom.finishAnimations(); round++) await dom.nextFrame();
    const moving = sight.animated();
    const isOwn = (/** @type {Element} */ outer) =>
      moving.has(outer) ||
      mayDiffer.has(outer) ||
      isRestless(outer) ||
      isTooltip(outer) ||
      isStateLayer(outer) ||
      (touched.has(outer) && !touched.get(outer)?.has("click") && !outer.matches("html, body"));
    const changes = /** @type {[Element, string][]} */ (scan.compare(rest.scan, scan.take(leftOut)));
    const wroteUnseen = [...touched].some(
      ([element, by]) => by.has("click") && dom.lineage(element).some((outer) => leftOut.has(outer)),
    );
    const matters = (/** @type {[Element, string]} */ [element, kind]) =>
      (kind !== "layout" || !!touched.get(element)?.has("click")) &&
      !dom.lineage(element).some(isOwn) &&
      (rest.scan.has(element) || !sight.isEmptyWrapper(element));
    // Markup often starts out with a wrong `aria-expanded`, which the first toggle corrects.
    const isCorrection = (/** @type {[Element, string]} */ [element, kind]) =>
      wasToggledBack && kind === "state" && element === control && element.hasAttribute("aria-expanded");
    return (
      location.href === rest.url &&
      scan.isDark() === rest.isDark &&
      !wroteUnseen &&
      !changes.some((change) => matters(change) && !isCorrection(change))
    );
  }

  return {
    /**
     * The deepest marked state that the document is in, once what is closing has closed.
     * @param {{deepest: number, wasToggled: boolean}} asked
     */
    async levelOf({ deepest, wasToggled }) {
      const { before, heard, marks, touched } = memory();
      const hasGone = (/** @type {Element} */ element) => !dom.shown(element);
      for (let waited = 0; ; waited += CLOSING_MS / 3) {
        for (let at = deepest; at >= 0; at--) if (await isAt(marks[at], wasToggled)) return at;
        signal("ask");
        const isClosing =
          heard.busy &&
          [...before.scan.keys(), ...touched.keys()].some(
            (part) =>
              part.isConnected &&
              !marks[0]?.scan.has(part) &&
              !scan.isRipple(part) &&
              hasGone(part) &&
              !!part.textContent,
          );
        if (!isClosing || waited > CLOSING_MS) return null;
        signal("pass", CLOSING_MS / 3);
        await dom.nextFrame();
      }
    },

    /** Goes back in the history to the entry of a marked state, and says whether there was one. @param {number} deepest */
    async goBack(deepest) {
      const entry = memory().marks[deepest]?.entry;
      const isEarlier = navigation?.entries().some((/** @type {{key: string}} */ { key }) => key === entry);
      if (!isEarlier || navigation.currentEntry.key === entry) return false;
      await navigation.traverseTo(entry).committed.catch(() => {});
      await dom.nextFrame();
      return true;
    },

    /**
     * The deepest marked state that the document looks like, with elements that may all be new. Failing that, what differs.
     * @param {number} deepest
     */
    async lookedLike(deepest) {
      const { leftOut, marks } = memory();
      if (!marks.length) return deepest;
      const [left, top] = marks[deepest]?.scroll ?? [scrollX, scrollY];
      scrollTo({ left, top, behavior: "instant" });
      for (let round = 0; round < 3 && dom.finishAnimations(); round++) await dom.nextFrame();
      const movesByItself = (/** @type {Element} */ element) => dom.lineage(element).some(isRestless);
      const now = scan.take(leftOut);
      const difference = (/** @type {Mark} */ mark) =>
        mark.url === location.href && mark.isDark === scan.isDark()
          ? scan.firstDifference(mark.scan, now, movesByItself)
          : "the address or the theme";
      const differences = marks.slice(0, deepest + 1).map(difference);
      return differences.includes(null) ? differences.lastIndexOf(null) : differences.at(-1);
    },

    /** Gives each text field the text that it had in a marked state, and says whether any differed. @param {number} deepest */
    retype(deepest) {
      let hasTyped = false;
      for (const [field, { value }] of memory().marks[deepest]?.scan ?? []) {
        if (value === undefined || !field.isConnected || field.value === value) continue;
        field.focus();
        field.select();
        document.execCommand(value ? "insertText" : "delete", false, value);
        field.blur();
        hasTyped = true;
      }
      return hasTyped;
    },

    /** Whether the clicks have changed nothing but the control's frame or, in the main frame, its row. */
    isConfined() {
      const { control, marks } = memory();
      return (!!control && window !== top) || isAt(marks[0], false, marks[0]?.row());
    },
  };
})();
