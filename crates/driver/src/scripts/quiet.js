// Waits until a document has stopped changing, and says what it shows.
(() => {
  const { dom } = __sitegauge;
  /** How long a page that never stops changing is watched. */
  const RESTLESS_MS = 1200;
  /** Whether the page shows nothing yet, or only that it is loading. @param {(Document | ShadowRoot)[]} within */
  function isBlank(within) {
    const mount = document.querySelector("#app, #root, #__next, #__nuxt, app-root, main");
    const isUndrawn =
      mount?.checkVisibility() &&
      !mount.shadowRoot &&
      mount.querySelectorAll("*").length < 3 &&
      !mount.querySelector("canvas, img, iframe, video");
    if (isUndrawn && /^\W*(loading\W*)?$/i.test(mount?.textContent ?? "")) return true;
    let text = "";
    for (const root of within) {
      const walker = document.createTreeWalker(root, NodeFilter.SHOW_TEXT);
      while (text.length < 60 && walker.nextNode()) {
        const { parentElement, nodeValue } = walker.currentNode;
        if (nodeValue?.trim() && (parentElement?.checkVisibility({ visibilityProperty: true }) ?? true))
          text += nodeValue.trim();
      }
    }
    if (text.length >= 60) return false;
    if (text) return /loading|please wait/i.test(text);
    const media = within.flatMap((root) => [
      ...root.querySelectorAll("img, svg, canvas, video, iframe, input, button"),
    ]);
    return !media.some((element) => element.getBoundingClientRect().width > 100);
  }

  /** Nodes that have changed before. A clock that ticks again is no sign that the page is still being built. */
  const restless = new WeakSet();

  return {
    /**
     * Waits, then until a frame passes in which nothing new changes. Says whether the page is still blank.
     * @param {number} waitMs
     */
    async quiet(waitMs) {
      if (waitMs) await new Promise((resolve) => setTimeout(resolve, waitMs));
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
      } while (changed && performance.now() < deadline);
      observer.disconnect();
      dom.finishAnimations();
      return isBlank(within);
    },

    forgetSession() {
      window.name = "";
      sessionStorage.clear();
    },
  };
})();
