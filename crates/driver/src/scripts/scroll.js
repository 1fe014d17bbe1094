// Scrolls through the page and notes what stays on screen.
(() => {
  const { dom } = __sitegauge;

  /** What a visitor scrolls: the window, or else the largest scrolling container. */
  function scroller() {
    const page = document.scrollingElement ?? document.documentElement;
    if (page.scrollHeight > page.clientHeight + 1) return page;
    const containers = dom.all("*").filter((element) => {
      const overflows = element.clientHeight > innerHeight / 2 && element.scrollHeight > element.clientHeight + 1;
      return overflows && /auto|scroll/.test(getComputedStyle(element).overflowY);
    });
    return containers.sort((a, b) => b.clientWidth - a.clientWidth)[0] ?? page;
  }

  /**
   * Screens past the budget that hold something which may be waiting to be seen.
   * @param {number} from @param {number} screen @param {number} origin
   */
  function waitingFolds(from, screen, origin) {
    const waiting = dom.all(
      "[data-src], [data-srcset], [data-aos], [class*=reveal], [class*=fade], [class*=animat], [class*=lazy], [style*=opacity]",
    );
    const blocks = dom.all("p, h1, h2, h3, li, img").filter((element) => element.checkVisibility());
    // Reveal effects fade a block or one of its nearest wrappers.
    const faded = [...new Set(blocks.flatMap((block) => [block, block.parentElement ?? block]))].filter(
      (element) => !dom.shown(element) || getComputedStyle(element).opacity !== "1",
    );
    const folds = [...waiting, ...faded].map((element) =>
      Math.floor((element.getBoundingClientRect().top - origin) / screen),
    );
    return [...new Set(folds)].filter((fold) => fold >= from).sort((a, b) => a - b);
  }

  /** The fixed and sticky bars on screen, and the share of its height that they take. */
  function bars() {
    /** @type {Set<string>} */
    const names = new Set();
    const rows = 40;
    let covered = 0;
    for (let row = 0; row < rows; row++) {
      const hit = dom.hit(innerWidth / 2, ((row + 0.5) * innerHeight) / rows);
      const bar = hit && dom.pinned(hit);
      const box = bar?.getBoundingClientRect();
      // A layer as tall as the screen is an app's frame or a modal, not a bar.
      if (!bar || !box || box.width < innerWidth * 0.8 || box.height > innerHeight * 0.9) continue;
      const atEdge =
        getComputedStyle(bar).position === "fixed" || box.top < innerHeight / 5 || box.bottom > innerHeight - 1;
      if (!atEdge || bar.matches("dialog, [role=dialog], [aria-modal]")) continue;
      names.add(dom.describe(bar));
      covered++;
    }
    return { pinned: [...names], pinned_share: covered / rows };
  }

  return {
    /** @param {{folds: number, ms: number}} budget */
    async through(budget) {
      const deadline = performance.now() + budget.ms;
      const area = scroller();
      const inner = area !== (document.scrollingElement ?? document.documentElement);
      const [start, screen] = [area.scrollTop, area.clientHeight || innerHeight];
      const folds = Math.ceil(area.scrollHeight / screen);
      const planned = Array.from({ length: Math.min(folds, budget.folds) }, (_, fold) => fold).slice(1);
      if (folds > budget.folds) {
        const origin = (inner ? area.getBoundingClientRect().top : 0) - start;
        planned.push(...waitingFolds(budget.folds, screen, origin), folds);
      }
      let stops = 0;
      let pinned = planned.length ? undefined : bars();
      for (const fold of planned) {
        if (performance.now() > deadline) break;
        // Screens overlap, since a reveal waits until its element is well inside the screen.
        for (const top of [(fold - 0.5) * screen, fold * screen]) {
          const before = area.scrollTop;
          area.scrollTo({ top, behavior: "instant" });
          if (area.scrollTop !== before) await dom.nextFrame();
        }
        pinned ??= bars();
        stops++;
      }
      area.scrollTo({ top: start, behavior: "instant" });
      const lazy = dom.all("img[loading=lazy], img[data-src]").length;
      return { folds, stops, inner, lazy_images: lazy, reached_ceiling: stops < planned.length, ...pinned };
    },
  };
})();
