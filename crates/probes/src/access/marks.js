// Points elements out to the engine, which finds elements by selector.
(() => {
  const MARK = "data-sitegauge-mark";
  /** @type {Element[]} */
  let marked = [];

  return {
    /** @param {Iterable<Element>} elements */
    set(elements) {
      marked = [...elements];
      for (const element of marked) element.toggleAttribute(MARK, true);
      return marked.length;
    },

    clear: () => marked.forEach((element) => element.removeAttribute(MARK)),
  };
})();
