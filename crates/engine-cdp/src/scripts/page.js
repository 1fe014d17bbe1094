// What the engine itself asks of a page, from an isolated world.
(() => {
  /** How long a page that never stops changing is watched. */
  const RESTLESS_MS = 1200;
  /** Animations that end within this are an entrance, and are skipped to their end. */
  const ENTRANCE_MS = 5000;

  /** The document and every open shadow root in it. @returns {(Document | ShadowRoot)[]} */
  function roots() {
    /** @type {(Document | ShadowRoot)[]} */
    const found = [document];
    for (const root of found) {
      for (const element of root.querySelectorAll("*")) if (element.shadowRoot) found.push(element.shadowRoot);
    }
    return found;
  }

  /** Resolves after the next frame, or soon where frames are not drawn. @returns {Promise<void>} */
  function nextFrame() {
    return new Promise((resolve) => {
      requestAnimationFrame(() => setTimeout(resolve));
      setTimeout(resolve, 200);
    });
  }

  /** @param {(Document | ShadowRoot)[]} within */
  function finishEntrances(within) {
    let finished = false;
    for (const animation of within.flatMap((root) => root.getAnimations())) {
      const end = animation.effect?.getComputedTiming().endTime;
      if (animation.playState !== "running" || typeof end !== "number" || end > ENTRANCE_MS) continue;
      if (animation.playbackRate !== 0) animation.finish();
      finished = true;
    }
    return finished;
  }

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
        within = roots();
        for (const root of within)
          observer.observe(root, { subtree: true, childList: true, attributes: true, characterData: true });
        changed = finishEntrances(within);
        await nextFrame();
      } while (changed && performance.now() < deadline);
      observer.disconnect();
      finishEntrances(within);
      return isBlank(within);
    },

    /** The number of elements, and how deep the last one lies. It needs no layout. */
    size() {
      let depth = 0;
      for (let at = document.lastElementChild; at; at = at.lastElementChild) depth++;
      return [document.getElementsByTagName("*").length, depth];
    },

    metrics() {
      const scroller = document.scrollingElement ?? document.documentElement;
      return {
        elements: document.getElementsByTagName("*").length,
        width: scroller?.clientWidth || innerWidth,
        height: scroller?.clientHeight || innerHeight,
        scrollWidth: scroller?.scrollWidth || innerWidth,
        rightToLeft: !!scroller && getComputedStyle(document.body ?? scroller).direction === "rtl",
        contentType: document.contentType,
      };
    },

    /** @param {string} selector */
    findAll: (selector) => roots().flatMap((root) => [...root.querySelectorAll(selector)]),

    /** @param {null} _ @param {(HTMLElement | null)[]} elements */
    layOut(_, elements) {
      for (const element of elements) {
        element?.style.setProperty("content-visibility", "visible", "important");
        element?.style.setProperty("contain", "content");
      }
    },

    forgetSession() {
      window.name = "";
      sessionStorage.clear();
    },
  };
})();
