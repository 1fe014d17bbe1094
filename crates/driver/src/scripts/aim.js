// Finds a point at which a click reaches an element.
(() => {
  const { dom } = __sitegauge;
  const SPOTS = [
    [0.5, 0.5],
    [0.2, 0.5],
    [0.8, 0.5],
    [0.5, 0.2],
    [0.5, 0.8],
    [0.1, 0.15],
    [0.9, 0.15],
    [0.1, 0.85],
    [0.9, 0.85],
  ];
  const MODAL = "dialog[open], [role=dialog], [role=alertdialog], [aria-modal=true]";
  const OFFSTAGE =
    "[inert], [aria-hidden=true], [class*=slide], [class*=carousel], [class*=swiper], [class*=flip], [class*=drawer], [class*=offcanvas]";

  /** @param {Element} control @param {Element} hit */
  function takesItsClick(control, hit) {
    const line = dom.lineage(hit);
    return (
      line.includes(control) || line.some((outer) => outer instanceof HTMLLabelElement && outer.control === control)
    );
  }

  /** Tries the control where it is now. @param {Element} control @returns {{point?: {x: number, y: number}, cover?: Element}} */
  function probe(control) {
    let cover;
    const boxes = [control, ...control.children]
      .flatMap((part) => [...part.getClientRects()])
      .filter((box) => box.width && box.height);
    for (const box of boxes.slice(0, 4)) {
      const [left, top] = [Math.max(box.left, 0), Math.max(box.top, 0)];
      const [width, height] = [Math.min(box.right, innerWidth) - left, Math.min(box.bottom, innerHeight) - top];
      if (width < Math.min(box.width, 8) || height < Math.min(box.height, 8)) continue;
      for (const [across = 0, down = 0] of SPOTS) {
        const [x, y] = [left + width * across, top + height * down];
        const hit = dom.hit(x, y, control);
        if (hit && takesItsClick(control, hit)) return { point: { x, y } };
        // A control that is clipped away is under nothing.
        const root = /** @type {Document | ShadowRoot} */ (control.getRootNode());
        if (hit && root.elementsFromPoint(x, y).includes(control)) cover ??= hit;
      }
    }
    return { cover };
  }

  /** Whether the layer is an open dialog, its backdrop, or a screen-filling panel with something to read. @param {Element} layer */
  function isModal(layer) {
    const frame = dom.pinned(layer) ?? layer;
    const box = frame.getBoundingClientRect();
    const fillsScreen = box.width >= innerWidth * 0.95 && box.height >= innerHeight * 0.95;
    if (dom.lineage(layer).some((outer) => outer.matches(MODAL) && dom.shown(outer))) return true;
    return (
      fillsScreen &&
      (dom.all(MODAL).some(dom.shown) ||
        (dom.shown(frame) && frame instanceof HTMLElement && frame.innerText.trim().length > 20))
    );
  }

  return {
    /** For each control, whether something lies over it in the middle of the screen. @param {null} _ @param {(Element | null)[]} controls */
    mayBeCovered(_, controls) {
      const start = { left: scrollX, top: scrollY };
      const covered = controls.map((control) => {
        if (!control?.isConnected || probe(control).point) return false;
        control.scrollIntoView({ block: "center", inline: "center", behavior: "instant" });
        return !!probe(control).cover;
      });
      scrollTo({ ...start, behavior: "instant" });
      return covered;
    },

    /** @param {null} _ @param {(Element | null)[]} elements */
    async at(_, [control]) {
      if (!control?.isConnected) return "hidden";
      if (control.matches(":disabled") || control.closest("[aria-disabled=true]")) return "disabled";
      let cover;
      for (const block of /** @type {const} */ ([null, "center", "start", "end"])) {
        if (block) {
          control.scrollIntoView({ block, inline: "center", behavior: "instant" });
          await dom.nextFrame();
          dom.finishAnimations();
        }
        // Inside a frame, only scrolling makes sure that the frame itself is on screen.
        const found = block || window === top ? probe(control) : {};
        if (found.point) return { at: found.point };
        if (block) cover ??= found.cover;
      }
      if (dom.all("dialog").some((dialog) => dialog.matches(":modal") && !dom.holds(dialog, control))) return "modal";
      if (getComputedStyle(control).pointerEvents === "none" && dom.shown(control)) {
        const isOwnStyle = getComputedStyle(dom.parent(control) ?? control).pointerEvents !== "none";
        return isOwnStyle || control.closest("[class*=disabled], [class*=loading], [disabled]") ? "disabled" : "hidden";
      }
      const stage = control.closest(OFFSTAGE);
      if (!cover || !dom.shown(control) || (stage && !stage.matches("body, html") && !dom.holds(stage, cover)))
        return "hidden";
      return isModal(cover) ? "modal" : { covered: dom.describe(cover) };
    },
  };
})();
