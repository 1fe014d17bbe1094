// Runs in the page's own world before its scripts, and hides the tools of a development build unless they show an error.
/** @param {{tools: string[], error: string}} selectors */
({ tools, error }) => {
  const { apply } = Reflect;
  const { MutationObserver } = window;
  const SHOWS_ERROR = "data-sitegauge-shows-error";
  const sheet = new CSSStyleSheet();
  sheet.replaceSync(`${tools.map((tool) => `${tool}:not([${SHOWS_ERROR}])`)} { display: none !important }`);

  /** A page may replace the whole list of sheets as it starts, so this is done again later. */
  function hide() {
    if (!document.adoptedStyleSheets.includes(sheet)) document.adoptedStyleSheets.push(sheet);
  }
  hide();
  document.addEventListener("readystatechange", hide);

  // No selector looks into a shadow root, so its host is marked.
  Element.prototype.attachShadow = new Proxy(Element.prototype.attachShadow, {
    apply(attach, /** @type {Element} */ host, given) {
      const root = apply(attach, host, given);
      if (host.matches(tools.join())) {
        hide();
        const mark = () => host.toggleAttribute(SHOWS_ERROR, !!root.querySelector(error));
        new MutationObserver(mark).observe(root, { childList: true, subtree: true });
      }
      return root;
    },
  });
};
