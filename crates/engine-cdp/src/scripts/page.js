// What the engine itself asks of a page, from an isolated world.
(() => {
  /** The document and every open shadow root in it. @returns {(Document | ShadowRoot)[]} */
  function roots() {
    /** @type {(Document | ShadowRoot)[]} */
    const found = [document];
    for (const root of found) {
      for (const element of root.querySelectorAll("*")) if (element.shadowRoot) found.push(element.shadowRoot);
    }
    return found;
  }

  /** @param {string} selector */
  function isValid(selector) {
    try {
      new DocumentFragment().querySelector(selector);
      return true;
    } catch {
      return false;
    }
  }

  return {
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
    findAll: (selector) => isValid(selector) && roots().flatMap((root) => [...root.querySelectorAll(selector)]),

    /** @param {string} selector @param {(ParentNode | null)[]} roots */
    find: (selector, [root = document]) => isValid(selector) && root?.querySelector(selector),

    /** @param {null} _ @param {(HTMLElement | null)[]} elements */
    layOut(_, elements) {
      for (const element of elements) {
        element?.style.setProperty("content-visibility", "visible", "important");
        element?.style.setProperty("contain", "content");
      }
    },
  };
})();
