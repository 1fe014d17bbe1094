// Helpers that other page scripts share. globals.d.ts documents them.
(() => {
  const SHORT_ANIMATION_MS = 5000;
  /** A page that has had work queued for this long always has. */
  const BUSY_MS = 1000;

  /** Searching a page with more elements than this for shadow roots is slow enough to remember the answer briefly. */
  const LARGE = 2500;
  const everything = document.getElementsByTagName("*");
  let known = { roots: /** @type {(Document | ShadowRoot)[]} */ ([]), size: 0, until: 0 };

  /** @type {Dom} */
  const dom = {
    closedRoots: new Set(),

    isLarge: () => everything.length > LARGE,

    roots() {
      const size = everything.length + dom.closedRoots.size;
      if (dom.isLarge() && known.size === size && performance.now() < known.until) return known.roots;
      /** @type {(Document | ShadowRoot)[]} */
      const found = [document, ...dom.closedRoots];
      for (const root of found) {
        for (const element of root.querySelectorAll("*")) if (element.shadowRoot) found.push(element.shadowRoot);
      }
      known = { roots: found, size, until: performance.now() + 500 };
      return found;
    },

    all: (selector) => dom.roots().flatMap((root) => [...root.querySelectorAll(selector)]),

    parent(node) {
      const slot = node instanceof Element || node instanceof Text ? node.assignedSlot : null;
      const parent = node instanceof ShadowRoot ? node : node.parentNode;
      return slot ?? (parent instanceof ShadowRoot ? parent.host : parent instanceof Element ? parent : null);
    },

    lineage(node) {
      const line = [];
      for (let at = node instanceof Element ? node : dom.parent(node); at; at = dom.parent(at)) line.push(at);
      return line;
    },

    holds: (outer, inner) => dom.lineage(inner).includes(outer),

    hit(x, y, from) {
      // Starting in the element's own tree reaches into a closed shadow root too.
      const root = from?.getRootNode();
      let found = (root instanceof ShadowRoot ? root : document).elementFromPoint(x, y);
      while (found?.shadowRoot) {
        const inner = found.shadowRoot.elementFromPoint(x, y);
        if (!inner || inner === found || inner.getRootNode() !== found.shadowRoot) break;
        found = inner;
      }
      return found;
    },

    shown: (element) => element.checkVisibility({ visibilityProperty: true, opacityProperty: true }),

    pinned: (element) => dom.lineage(element).find((at) => /fixed|sticky/.test(getComputedStyle(at).position)),

    describe(element) {
      const id = element.getAttribute("id");
      const classes = [...element.classList].slice(0, 2).map((name) => `.${name}`);
      return (element.localName + (id ? `#${id}` : classes.join(""))).slice(0, 60);
    },

    nextFrame: () =>
      new Promise((resolve) => {
        requestAnimationFrame(() => setTimeout(resolve));
        setTimeout(resolve, 200);
      }),

    idle: () =>
      new Promise((resolve) => {
        /** @type {any} */ (globalThis).scheduler.postTask(resolve, { priority: "background" });
        setTimeout(resolve, BUSY_MS);
      }),

    pause: (ms) => new Promise((resolve) => setTimeout(resolve, ms)),

    finishAnimations() {
      const running = dom.roots().flatMap((root) => root.getAnimations());
      const short = running.filter((animation) => {
        const end = animation.effect?.getComputedTiming().endTime;
        const moving = animation.playState === "running" && animation.playbackRate !== 0;
        return moving && typeof end === "number" && end <= SHORT_ANIMATION_MS;
      });
      for (const animation of short) animation.finish();
      return short.length > 0;
    },
  };
  return dom;
})();
