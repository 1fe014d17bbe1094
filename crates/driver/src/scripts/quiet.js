// Waits until a document has stopped changing, and says what it shows.
(() => {
  const { dom } = __sitegauge;
  /** How long a page that never stops changing is watched. */
  const RESTLESS_MS = 1200;
  /** With fewer letters than this, the main content is a title and a line, which is what a shell shows. */
  const SPARSE_LETTERS = 200;
  /** A word or two in place of a page. */
  const FEW_LETTERS = 60;
  const SPINNER_ROLES =
    "[aria-busy=true], [role=progressbar]:not([aria-valuenow], [aria-hidden=true]), progress:not([value])";
  const SPINNER_CLASSES = ["spin", "skeleton", "loader", "loading", "shimmer", "animate-pulse", "placeholder-glow"]
    .map((mark) => `[class*=${mark} i]`)
    .join();

  /** The shown text nodes under some roots, until they hold `most` letters. @param {Node[]} within @param {number} most */
  function texts(within, most) {
    const found = [];
    let letters = 0;
    for (const root of within) {
      const walker = document.createTreeWalker(root, NodeFilter.SHOW_TEXT);
      while (letters < most && walker.nextNode()) {
        const { parentElement } = walker.currentNode;
        const text = walker.currentNode.nodeValue?.trim();
        if (!text || parentElement?.checkVisibility({ visibilityProperty: true }) === false) continue;
        found.push({ text, element: parentElement });
        letters += text.length;
      }
    }
    return { found, letters };
  }

  /** Whether the page shows nothing yet, or only that it is loading. @param {(Document | ShadowRoot)[]} within @param {RegExp} loading */
  function isBlank(within, loading) {
    const isUndrawn = (/** @type {Element} */ mount) =>
      mount.checkVisibility() &&
      !mount.shadowRoot &&
      mount.querySelectorAll("*").length < 3 &&
      !mount.querySelector("canvas, img, iframe, video") &&
      !/[\p{L}\d]/u.test((mount.textContent ?? "").replace(loading, ""));
    const mounts = ["#app, #root, #__next, #__nuxt, app-root", "main"].flatMap(
      (mount) => document.querySelector(mount) ?? [],
    );
    if (mounts.some(isUndrawn)) return true;
    const { found, letters } = texts(within, FEW_LETTERS);
    if (letters) return letters < FEW_LETTERS && found.some(({ text }) => loading.test(text));
    const media = within.flatMap((root) => [
      ...root.querySelectorAll("img, svg, canvas, video, iframe, input, button"),
    ]);
    return !media.some((element) => element.getBoundingClientRect().width > 100);
  }

  /** Whether a sign of waiting is one. In a button it shows that button's state, and stands in for nothing. @param {Element} sign */
  function isWaiting(sign) {
    if (!dom.shown(sign) || sign.closest("button, a, [role=button]")) return false;
    const { width, height, bottom, right } = sign.getBoundingClientRect();
    if (width < 2 || height < 2 || bottom + scrollY < 0 || right < 0) return false;
    if (sign.matches(SPINNER_ROLES)) return true;
    const turns = (/** @type {Animation} */ animation) =>
      animation.playState === "running" && animation.effect?.getComputedTiming().endTime === Infinity;
    return (sign.textContent?.trim().length ?? 0) < FEW_LETTERS && sign.getAnimations({ subtree: true }).some(turns);
  }

  /** The spinners, skeletons and busy regions that show. */
  const signs = () => dom.all(`${SPINNER_ROLES}, ${SPINNER_CLASSES}`).filter(isWaiting);

  /** @param {(Document | ShadowRoot)[]} within @param {string[]} loadingWords */
  function sight(within, loadingWords) {
    const loading = new RegExp(`^\\W*(${loadingWords.join("|")})`, "iu");
    const main = document.querySelector("main, [role=main]");
    const { found, letters } = texts(main ? [main, ...within.slice(1)] : within, SPARSE_LETTERS * 5);
    // "Loading…" waits for something; "Loading bay 3" does not.
    const saysLoading = (/** @type {string} */ text) =>
      text.length < 40 && loading.test(text) && /(…|\.\.\.)$/.test(text);
    const worded = found.flatMap(
      ({ text, element }) => (saysLoading(text) && !element?.closest("button, a, code, pre") && element) || [],
    );
    const name = (/** @type {Element} */ sign) => dom.lineage(sign).slice(0, 2).map(dom.describe).join(" in ");
    return {
      isBlank: isBlank(within, loading),
      isSparse: letters < SPARSE_LETTERS,
      spinners: [...new Set([...signs(), ...worded].map(name))],
    };
  }

  /** Nodes that have changed before. A clock that ticks again is no sign that the page is still being built. */
  const restless = new WeakSet();

  return {
    /**
     * Waits until a frame passes in which nothing new changes, and says what the page shows.
     * @param {string[]} loadingWords
     */
    async quiet(loadingWords) {
      let changed = false;
      const observer = new MutationObserver((records) => {
        for (const { target, attributeName } of records) {
          const fading =
            attributeName === "style" &&
            target instanceof HTMLElement &&
            target.style.opacity !== "" &&
            !!target.textContent?.trim();
          changed ||= fading || !restless.has(target);
          restless.add(target);
        }
      });
      const deadline = performance.now() + RESTLESS_MS;
      let within;
      do {
        within = dom.roots();
        for (const root of within)
          observer.observe(root, { subtree: true, childList: true, attributes: true, characterData: true });
        changed = dom.finishAnimations();
        await dom.nextFrame();
        await dom.idle();
      } while (changed && performance.now() < deadline);
      observer.disconnect();
      dom.finishAnimations();
      return sight(within, loadingWords);
    },

    /** @param {string[]} loadingWords */
    spinners: (loadingWords) => sight(dom.roots(), loadingWords).spinners,

    signs,

    pause: dom.pause,

    forgetSession() {
      window.name = "";
      sessionStorage.clear();
    },
  };
})();
