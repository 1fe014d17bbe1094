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

  /** @param {[string, string]} wanted A field, and the text of its option or else its value. */
  choose([selector, wanted]) {
    const field = /** @type {HTMLSelectElement | null} */ (document.querySelector(selector));
    if (!field || document.readyState !== "complete") return null;
    field.value = [...(field.options ?? [])].find((option) => option.text === wanted)?.value ?? wanted;
    return field.dispatchEvent(new Event("input", { bubbles: true }));
  },

  /** @param {string | null} address None goes back. */
  go(address) {
    // A page that listens for this is not kept whole, so Back loads it anew and fills its fields in.
    addEventListener("unload", () => {});
    setTimeout(() => (address ? location.assign(address) : history.back()));
    return true;
  },

  /** @param {string} selector */
  has: (selector) => (document.readyState === "complete" && document.querySelector(selector) ? true : null),

  /** @param {[string, string, string?]} wanted A selector, a property and perhaps a pseudo-element. */
  style: ([selector, property, pseudo]) => getComputedStyle(document.querySelector(selector), pseudo).getPropertyValue(property),

  /** @param {string} selector */
  count: (selector) => document.querySelectorAll(selector).length,

  /** @param {string} selector */
  href: (selector) => /** @type {HTMLAnchorElement | null} */ (document.querySelector(selector))?.href ?? null,
})
