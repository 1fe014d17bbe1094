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
  /**
   * @typedef {{x: number, y: number}} Point
   * @typedef {{offset: Point | null}} Wish A step's click, which must not land on another control inside its element.
   */
  const CONTROLS =
    "a[href], button, summary, input, select, textarea, [onclick], [role=button], [role=link], [role=checkbox], [role=switch], [role^=menuitem]";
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

  /**
   * The control inside `control` that a click on `hit` would operate instead. One that is all of its content is no other.
   * @param {Element} control @param {Element} hit
   */
  function otherControl(control, hit) {
    const line = dom.lineage(hit);
    const inner = line.slice(0, Math.max(line.indexOf(control), 0)).findLast((part) => part.matches(CONTROLS));
    const text = (/** @type {Element} */ element) => element.textContent?.trim();
    const isAnother = (/** @type {Element} */ part) => !!inner && !inner.contains(part) && dom.shown(part);
    const isAll = inner && text(inner) === text(control) && ![...control.querySelectorAll(CONTROLS)].some(isAnother);
    const isItsOwn = control instanceof HTMLLabelElement && control.control === inner;
    return isAll || isItsOwn || inner?.getRootNode() !== control.getRootNode() ? undefined : inner;
  }

  /** The point at this offset from an element's top left corner, if it lies on it. @param {Element} element @param {Point} offset */
  function pointAt(element, offset) {
    const box = element.getClientRects()[0];
    const isOnIt = box && offset.x >= 0 && offset.y >= 0 && offset.x < box.width && offset.y < box.height;
    return isOnIt ? { x: box.left + offset.x, y: box.top + offset.y } : undefined;
  }

  /**
   * Tries the control where it is now.
   * @param {Element} control @param {Wish} [wish] @returns {{point?: Point, cover?: Element}}
   */
  function probe(control, wish) {
    const reaches = (/** @type {Element | null} */ hit) =>
      !!hit && takesItsClick(control, hit) && !(wish && otherControl(control, hit));
    const recorded = wish?.offset && pointAt(control, wish.offset);
    if (recorded && reaches(dom.hit(recorded.x, recorded.y, control))) return { point: recorded };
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
        if (reaches(hit)) return { point: { x, y } };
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

    /** @param {Wish | null} wish @param {(Element | null)[]} elements */
    async at(wish, [control]) {
      if (!control?.isConnected) return "hidden";
      if (control.matches(":disabled") || control.closest("[aria-disabled=true]")) return "disabled";
      let cover;
      for (const block of /** @type {const} */ ([null, "center", "start", "end"])) {
        if (block) {
          control.scrollIntoView({ block, inline: "center", behavior: "instant" });
          await dom.nextFrame();
          dom.finishAnimations();
        }
        const recorded = wish?.offset && pointAt(control, wish.offset);
        const isOffScreen = recorded && (recorded.y < 0 || recorded.y >= innerHeight);
        if (block && isOffScreen) scrollBy({ top: recorded.y - innerHeight / 2, behavior: "instant" });
        // Inside a frame, only scrolling makes sure that the frame itself is on screen.
        const found = block || (window === top && !isOffScreen) ? probe(control, wish ?? undefined) : {};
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
