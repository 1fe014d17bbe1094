// Reads where each line of text, each control and each small picture lies, and what its ancestors do to it.
(() => {
  const { dom } = __sitegauge;
  /** What lies in a layer of its own on purpose. */
  const LAYER =
    "dialog, [popover], [role=dialog], [role=alertdialog], [role=menu], [role=listbox], [role=tooltip], [class*=dropdown-menu], [class*=popover i], [class*=tooltip i], [class*=toast i]";
  /** What shows a part of its content on purpose, or is no text to read. */
  const MEANT =
    "svg, select, textarea, marquee, [inert], [contenteditable=true], [aria-roledescription=carousel], [class*=carousel i], [class*=slider i], [class*=swiper], [class*=marquee i], [class*=ticker i], [role=progressbar]";
  /** What can be lost though it has no words. */
  const CONTROLS = "input:not([type=checkbox], [type=radio], [type=range]), select, textarea, button, [role=button]";
  const EVERYWHERE = { left: -Infinity, top: -Infinity, right: Infinity, bottom: Infinity };

  /** @type {Map<Element, Context | null>} */
  let contexts = new Map();

  /** @param {Box} a @param {Box} b @returns {Box} */
  const meet = (a, b) => ({
    left: Math.max(a.left, b.left),
    top: Math.max(a.top, b.top),
    right: Math.min(a.right, b.right),
    bottom: Math.min(a.bottom, b.bottom),
  });
  const widthOf = (/** @type {Box} */ box) => box.right - box.left;
  const heightOf = (/** @type {Box} */ box) => box.bottom - box.top;
  const isClear = (/** @type {string} */ color) => /[,/] 0\)$/.test(color);

  /** The window cuts off what lies before the page's start, and what lies past its end if it cannot scroll there. @returns {Context} */
  function windowContext() {
    const [root, body] = [document.documentElement, document.body ?? document.documentElement].map((it) =>
      getComputedStyle(it),
    );
    const overflow = root?.overflowX === "visible" ? body?.overflowX : root?.overflowX;
    const isRightToLeft = body?.direction === "rtl";
    const [start, end] = [-scrollX, document.documentElement.clientWidth - scrollX];
    const isClosed = overflow === "hidden" || overflow === "clip";
    const cut = {
      ...EVERYWHERE,
      top: -scrollY,
      left: isRightToLeft && !isClosed ? -Infinity : start,
      right: isRightToLeft || isClosed ? end : Infinity,
    };
    return {
      clip: cut,
      cut,
      cutter: null,
      surface: null,
      layer: null,
      isMeant: false,
      isShortened: false,
      isOpaque: false,
    };
  }

  /** Null for an element whose text does not show. @param {Element | null} element @returns {Context | null} */
  function contextOf(element) {
    if (!element || element === document.body || element === document.documentElement) return windowOnly;
    if (!contexts.has(element)) contexts.set(element, makeContext(element));
    return contexts.get(element) ?? null;
  }
  let windowOnly = windowContext();

  /**
   * What its ancestors do to an element's own box, where its styles have put that.
   * @param {Element} element @param {Context | null} outer @returns {Context | null}
   */
  function placed(element, outer, style = getComputedStyle(element)) {
    if (!outer) return null;
    const context = { ...outer, isOpaque: false };
    if (style.position === "absolute" || style.position === "fixed") {
      const holder = style.position === "fixed" ? null : /** @type {HTMLElement} */ (element).offsetParent;
      const { clip, cut, cutter } = contextOf(holder ?? null) ?? outer;
      Object.assign(context, { clip, cut, cutter, surface: null });
    }
    // What a transform has slid out of a box or off the screen is parked there.
    if (!["none", "matrix(1, 0, 0, 1, 0, 0)"].includes(style.transform) || style.translate !== "none")
      Object.assign(context, { cut: EVERYWHERE, surface: null });
    if (style.position === "fixed" || style.position === "sticky" || element.matches(LAYER)) context.layer = element;
    return context;
  }

  /** @param {Element} element @returns {Context | null} */
  function makeContext(element) {
    const style = getComputedStyle(element);
    if (style.display === "none" || +style.opacity < 0.1 || style.clip !== "auto") return null;
    const context = placed(element, contextOf(dom.parent(element)), style);
    if (!context) return null;
    context.isMeant ||=
      element.matches(MEANT) || (style.animationName !== "none" && style.animationIterationCount === "infinite");
    context.isShortened ||=
      style.textOverflow === "ellipsis" || style.webkitLineClamp !== "none" || style.maskImage !== "none";
    // A label on a border brings its own ground.
    if (style.display === "inline" && style.position === "relative" && !isClear(style.backgroundColor))
      context.surface = null;
    if (style.display === "inline" || style.display === "contents") return context;
    const hasBorder =
      parseFloat(style.borderRightWidth) > 0 &&
      parseFloat(style.borderBottomWidth) > 0 &&
      !isClear(style.borderRightColor);
    if (!isClear(style.backgroundColor) || hasBorder) context.surface = element;
    context.isOpaque = style.backgroundColor.startsWith("rgb(") && style.visibility === "visible";
    if (style.overflowX === "visible" && style.overflowY === "visible" && style.clipPath === "none") return context;
    const box = element.getBoundingClientRect();
    if (box.width <= 2 || box.height <= 2 || style.clipPath.startsWith("inset(50")) return null;
    const [across, down] = [style.overflowX, style.overflowY];
    const edges = (/** @type {boolean} */ x, /** @type {boolean} */ y) => ({
      left: x ? box.left : -Infinity,
      right: x ? box.right : Infinity,
      top: y ? box.top : -Infinity,
      bottom: y ? box.bottom : Infinity,
    });
    const scrolls = /auto|scroll/.test(across + down);
    // A box with a greatest height folds a long text, which a button beside it unfolds.
    const cutting = edges(/hidden|clip/.test(across), /hidden|clip/.test(down) && style.maxHeight === "none");
    context.clip = meet(context.clip, edges(across !== "visible", down !== "visible"));
    context.cut = scrolls ? cutting : meet(context.cut, cutting);
    context.cutter = element;
    context.surface = null;
    return context;
  }

  /** @returns {Run[]} */
  function lines() {
    const found = [];
    const range = new Range();
    for (const root of dom.roots()) {
      const walker = document.createTreeWalker(root, NodeFilter.SHOW_TEXT);
      while (walker.nextNode()) {
        const node = /** @type {Text} */ (walker.currentNode);
        const element = /[\p{L}\d]/u.test(node.data) ? dom.parent(node) : null;
        const context = element && contextOf(element);
        if (!element || !context || context.isMeant || !element.checkVisibility({ visibilityProperty: true })) continue;
        range.selectNodeContents(node);
        const boxes = range.getClientRects();
        for (const { left, right, top, bottom, height } of boxes) {
          // Glyphs leave the top and the bottom of their line empty.
          const whole = { left, right, top: top + height * 0.22, bottom: bottom - height * 0.2 };
          const ink = meet(whole, context.clip);
          found.push({
            node,
            element,
            context,
            line: { left, right, top, bottom },
            whole,
            ink,
            isAll: boxes.length < 2,
          });
        }
      }
    }
    return found;
  }

  /** The elements that show and match, each as one run. @param {string} selector @returns {Run[]} */
  function boxes(selector) {
    return dom.all(selector).flatMap((element) => {
      const context = dom.shown(element) && contextOf(element) && placed(element, contextOf(dom.parent(element)));
      if (!context || context.isMeant) return [];
      const whole = meet(element.getBoundingClientRect(), EVERYWHERE);
      return { node: element, element, context, line: whole, whole, ink: meet(whole, context.clip), isAll: true };
    });
  }

  return {
    meet,
    widthOf,
    heightOf,
    isClear,
    contextOf,
    boxes,

    /** Reads the page anew. */
    read() {
      contexts = new Map();
      windowOnly = windowContext();
      const controls = boxes(CONTROLS).filter(
        ({ element }) => element.matches("select, textarea") || !element.textContent?.trim(),
      );
      return [...lines(), ...controls];
    },

    /** The boxes around those runs that draw a background of their own. */
    solids: () =>
      [...contexts].flatMap(([element, context]) =>
        context?.isOpaque && !context.isMeant
          ? { element, context, ink: meet(element.getBoundingClientRect(), context.clip) }
          : [],
      ),
  };
})();
