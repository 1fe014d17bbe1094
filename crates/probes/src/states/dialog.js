// Says where the keyboard's focus is while a dialog is open, and after it has closed.
(() => {
  const { dom } = __sitegauge;
  /** Libraries move the focus when their opening or closing animation would have ended. */
  const PATIENCE_MS = 700;
  const STOPS = "a[href], button, input, select, textarea, summary, [tabindex]";
  const LAYERS = "dialog, [role=dialog], [role=alertdialog], [role=menu], [role=listbox]";
  const LANDMARKS = "main, nav, [role~=main], [role~=navigation]";

  function focused() {
    let element = document.activeElement;
    while (element?.shadowRoot?.activeElement) element = element.shadowRoot.activeElement;
    return element?.matches("html, body") ? null : element;
  }

  /** A dialog's focus guards and its container lie in the fixed layer around it. @param {Element} dialog */
  function holdsFocus(dialog) {
    // An app may live in a fixed frame too, which has landmarks besides any in the dialog.
    const isPage = (/** @type {Element} */ outer) =>
      [...outer.querySelectorAll(LANDMARKS)].some((landmark) => !dom.holds(dialog, landmark));
    const isLayer = (/** @type {Element} */ outer) => getComputedStyle(outer).position === "fixed" && !isPage(outer);
    const element = focused();
    return !!element && dom.holds(dom.lineage(dialog).findLast(isLayer) ?? dialog, element);
  }

  /** @param {() => boolean} holds */
  async function soon(holds) {
    const deadline = performance.now() + PATIENCE_MS;
    // Counting frames too keeps a busy machine from cutting the wait short.
    for (let frames = 0; !holds() && (performance.now() < deadline || frames < 10); frames++) {
      dom.finishAnimations();
      await dom.nextFrame();
    }
    return holds();
  }

  return {
    /** @param {null} _ @param {(Element | null)[]} elements */
    isShown: (_, [dialog]) => !!dialog && dom.shown(dialog),

    /** Null for a dialog that leaves the page usable. @param {null} _ @param {(Element | null)[]} elements */
    async opened(_, [dialog]) {
      if (!dialog) return null;
      const is_modal = dialog.matches(":modal, [aria-modal=true]");
      const corner = dom.hit(2, innerHeight / 2);
      const backdrop = corner && dom.pinned(corner)?.getBoundingClientRect();
      if (!is_modal && !(backdrop && backdrop.width >= innerWidth * 0.95 && backdrop.height >= innerHeight * 0.95))
        return null;
      const takes_focus = await soon(() => holdsFocus(dialog));
      const last = dom
        .all(STOPS)
        .findLast(
          (stop) =>
            dom.holds(dialog, stop) &&
            stop instanceof HTMLElement &&
            stop.tabIndex >= 0 &&
            !stop.matches(":disabled") &&
            dom.shown(stop),
        );
      if (takes_focus && last instanceof HTMLElement) last.focus({ preventScroll: true });
      return { is_modal, takes_focus };
    },

    /** @param {null} _ @param {(Element | null)[]} elements */
    isBehind: async (_, [dialog]) => !!dialog && !(await soon(() => !focused() || holdsFocus(dialog))),

    /** Whether it has closed, whether the focus is then anywhere, and whether the page is frozen. @param {null} _ @param {(Element | null)[]} elements */
    async closed(_, [dialog]) {
      const hasClosed = await soon(() => !dialog?.isConnected || !dom.shown(dialog));
      const isPlaced = () => {
        const element = focused();
        return !!element && dom.shown(element);
      };
      const takesClicks = () =>
        getComputedStyle(document.body).pointerEvents !== "none" || dom.all(LAYERS).some(dom.shown);
      return [hasClosed, hasClosed && (await soon(isPlaced)), hasClosed && !(await soon(takesClicks))];
    },
  };
})();
