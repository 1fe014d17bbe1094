// What the conformance suite asks of a page.
({
  /** @param {string} name */
  global: (name) => Reflect.get(window, name) ?? null,
  title: () => document.title,
  /** @param {string} prefix @param {Element[]} elements */
  ids: async (prefix, elements) => elements.map((element) => prefix + element.id),
  fail() {
    throw new Error("as asked");
  },
  /** Calls one of the page's own functions, and does not wait for it. @param {string} name */
  start(name) {
    Reflect.get(window, name)();
    return null;
  },
});
