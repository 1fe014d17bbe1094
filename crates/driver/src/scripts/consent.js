// Finds a consent overlay and the button that accepts it.
(() => {
  const { dom, aim } = __sitegauge;
  const TOPIC = /cookie|consent|gdpr|privacy|tracking|datenschutz|confidentialité|privacidad|クッキー|隐私/i;
  const ACCEPT =
    /^(i |yes,? (i )?|ok,? )?(accept|agree|allow|consent|understand)|^(alle[sn]? )?(cookies )?(akzeptieren|zustimmen|annehmen|zulassen|accepteren|toestaan)|^(tout |j.)?accepte|^(acept|aceit|accett|permitir|akkoord|einverstanden)|同意|接受|許可/i;
  const CLOSE =
    /^(ok|okay|close|dismiss|continue|fine|reject( all)?|decline|(only )?(necessary|essential)( cookies)?( only)?|×|✕)[.!]?$/i;
  const UNDERSTOOD = /^(ok,? )?(got it|understood|verstanden|entendido|j.ai compris|ho capito|begrepen)[.!]?$/i;
  const BUTTONS =
    "button, [role=button], input[type=button], input[type=submit], a:not([href]), a[href^='#'], a[href^='javascript:']";

  /** @type {Element | undefined} */
  let overlay;

  /** Layers that float over the page: whatever is pinned at some points of the screen, and open dialogs. */
  function layers() {
    const hits = [0.03, 0.2, 0.5, 0.8, 0.97].flatMap((x) =>
      [0.02, 0.5, 0.8, 0.9, 0.98].map((y) => dom.hit(innerWidth * x, innerHeight * y)),
    );
    const pinned = hits.flatMap((hit) => (hit && dom.pinned(hit)) || []);
    const named = document.querySelectorAll(
      "dialog[open], [role=dialog], [role=alertdialog], [id*=cookie i], [class*=cookie i], [id*=consent i], [class*=consent i]",
    );
    const floating = [...named].filter(
      (layer) => dom.shown(layer) && (layer.matches("dialog, [role]") || dom.pinned(layer)),
    );
    // An app that lives in one fixed frame is no overlay.
    return [...new Set([...floating, ...pinned])].filter(
      (layer) => !layer.querySelector("main, nav") && (layer.textContent?.length ?? 0) < 20000,
    );
  }

  /** @param {Element} button */
  const labelOf = (button) =>
    (button.textContent?.trim() || button.getAttribute("value") || button.getAttribute("aria-label") || "").replace(
      /\s+/g,
      " ",
    );

  return {
    /** @param {boolean | null} withLinks Whether a link that leads away may be the button. */
    async find(withLinks) {
      for (const layer of layers()) {
        const buttons = dom
          .all(withLinks ? `${BUTTONS}, a[href]` : BUTTONS)
          .filter((button) => dom.holds(layer, button) && dom.shown(button) && labelOf(button).length < 40);
        const patterns = TOPIC.test(`${layer.textContent} ${layer.id} ${layer.className}`)
          ? [ACCEPT, UNDERSTOOD, CLOSE]
          : [UNDERSTOOD];
        const [button] = patterns.flatMap((pattern) => buttons.filter((candidate) => pattern.test(labelOf(candidate))));
        const hasFields = layer.querySelector("input[type=password], input[type=email], textarea");
        const aimed = button && !hasFields && (await aim.at(null, [button]));
        if (!aimed?.at) continue;
        overlay = layer;
        return aimed.at;
      }
      return null;
    },

    /** An overlay that waits for a server's answer never gets one, so it is taken away by hand. */
    makeSure() {
      if (!(overlay instanceof HTMLElement) || !dom.shown(overlay)) return;
      if (overlay instanceof HTMLDialogElement) overlay.close();
      const outermost = dom
        .lineage(overlay)
        .findLast((outer) => getComputedStyle(outer).position === "fixed" && !outer.querySelector("main, nav"));
      (outermost instanceof HTMLElement ? outermost : overlay).style.setProperty("display", "none", "important");
      for (const layer of layers()) {
        const isBackdrop =
          !layer.textContent?.trim() &&
          layer.getBoundingClientRect().height >= innerHeight * 0.95 &&
          !layer.querySelector("*");
        if (isBackdrop && layer instanceof HTMLElement && layer.localName === "div")
          layer.style.setProperty("display", "none", "important");
      }
      for (const child of document.body.children) child.removeAttribute("inert");
      for (const root of [document.documentElement, document.body])
        if (root.style.overflow === "hidden") root.style.overflow = "";
    },
  };
})();
