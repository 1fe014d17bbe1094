// Each function answers null until the page is ready for it.
({
  /** @param {[string, string]} wanted A selector, and part of its element's text. */
  text([selector, part]) {
    const text = document.readyState === "complete" ? document.querySelector(selector)?.textContent : null;
    return text?.includes(part) ? text : null;
  },

  /** @param {string} selector */
  centre(selector) {
    const element = document.querySelector(selector);
    if (!element || document.readyState !== "complete") return null;
    element.scrollIntoView({ block: "center" });
    const box = element.getBoundingClientRect();
    return { x: box.x + box.width / 2, y: box.y + box.height / 2 };
  },

  /** @param {string} selector */
  count: (selector) => document.querySelectorAll(selector).length,

  /** @param {string} selector */
  href: (selector) => /** @type {HTMLAnchorElement | null} */ (document.querySelector(selector))?.href ?? null,
})
