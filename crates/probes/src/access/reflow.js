// Measures scrolling, clipped text and rotation.
(() => {
  const { dom, marks } = __sitegauge;
  /** A glyph does not fill its line's box, so this share of the box may be lost with no harm. */
  const LEADING = 0.25;
  const MOST_INSIDE = 40;
  /** WCAG 1.4.10 excepts these, and diagrams. */
  const TWO_DIMENSIONS =
    "table, pre, svg, math, [role~=grid], [role~=treegrid], [role~=table], [role~=toolbar], [role~=math]";
  /** What says that it is a picture, whatever it is drawn with. */
  const PICTURES = "[role~=img], [role~=image], [role~=graphics-document], [role~=graphics-object]";
  /** A picture no wider than this is an icon or an emoji. */
  const ICON = 64;
  /** The values of WCAG 1.4.12. */
  const WIDER_SPACING = `* { line-height: 1.5 !important; letter-spacing: 0.12em !important; word-spacing: 0.16em !important }
    p { margin-bottom: 2em !important }`;

  /** @param {string} overflow */
  const clips = (overflow) => overflow === "hidden" || overflow === "clip";

  /** @param {Element} element */
  const isDiagram = (element) => element.matches(PICTURES) && element.getBoundingClientRect().width > ICON;

  /** @param {Element} element */
  const needsTwoDimensions = (element) => element.matches(TWO_DIMENSIONS) || isDiagram(element);

  /** Whether its overflow is the viewport's. @param {Element} element */
  const isViewport = (element) =>
    element === document.documentElement ||
    (element === document.body && getComputedStyle(document.documentElement).overflow === "visible");

  /** The text in an element that no scroller or other clipping box within it answers for. @param {Element} element @returns {Generator<Text>} */
  function* ownText(element) {
    const assigned = element instanceof HTMLSlotElement ? element.assignedNodes({ flatten: true }) : undefined;
    for (const child of assigned ?? (element.shadowRoot ?? element).childNodes) {
      if (child instanceof Text && child.data.trim()) yield child;
      if (!(child instanceof HTMLElement) || child.ariaHidden === "true") continue;
      const style = getComputedStyle(child);
      const escapes =
        style.position === "fixed" ||
        (style.position === "absolute" &&
          child.offsetParent &&
          !dom.holds(element, child.offsetParent) &&
          getComputedStyle(element).position === "static");
      if (style.display !== "none" && style.overflow === "visible" && style.clipPath === "none" && !escapes)
        yield* ownText(child);
    }
  }

  /** How an element cuts through text that it partly shows. @param {Element} element */
  function clipping(element) {
    const style = getComputedStyle(element);
    const box = element.getBoundingClientRect();
    const [left, top] = [box.left + element.clientLeft, box.top + element.clientTop];
    const [right, bottom] = [left + element.clientWidth, top + element.clientHeight];
    const found = { text: "", across: 0, down: 0 };
    const range = document.createRange();
    for (const text of ownText(element)) {
      range.selectNodeContents(text);
      const lines = [...range.getClientRects()].filter((line) => line.width > 0);
      const isSeen = lines.some(
        (line) => line.right > left + 1 && line.left < right - 1 && line.bottom > top + 1 && line.top < bottom - 1,
      );
      if (
        !isSeen ||
        !dom.shown(dom.lineage(text).find((outer) => getComputedStyle(outer).display !== "contents") ?? element)
      )
        continue;
      for (const line of lines) {
        const across = clips(style.overflowX) ? Math.max(left - line.left, line.right - right) : 0;
        const down = clips(style.overflowY) ? Math.max(top - line.top, line.bottom - bottom) : 0;
        if (across > 2) found.across = Math.max(found.across, across);
        if (down > line.height * LEADING) found.down = Math.max(found.down, down);
      }
      if (found.across || found.down) found.text ||= text.data.trim().slice(0, 200);
    }
    if (!found.text) return null;
    const lineHeight = parseFloat(style.lineHeight) || parseFloat(style.fontSize) * 1.2;
    const padding = parseFloat(style.paddingTop) + parseFloat(style.paddingBottom);
    const height = style.overflowY === "clip" ? element.clientHeight - padding : box.height;
    return {
      ...found,
      marksCut: style.textWrapMode === "nowrap" && style.textOverflow !== "clip",
      wholeLines: Math.abs(height - lineHeight) <= 1 || style.webkitLineClamp !== "none",
    };
  }

  /** The selectors of style rules that transform an element in one orientation only. @param {CSSRuleList} rules @param {boolean} oriented @returns {string[]} */
  function orientedSelectors(rules, oriented) {
    const selectors = [];
    for (const rule of rules) {
      const within = oriented || (rule instanceof CSSMediaRule && rule.conditionText.includes("orientation"));
      if (rule instanceof CSSImportRule && rule.styleSheet) selectors.push(...inSheet(rule.styleSheet));
      if (rule instanceof CSSGroupingRule) selectors.push(...orientedSelectors(rule.cssRules, within));
      if (within && rule instanceof CSSStyleRule && (rule.style.transform || rule.style.rotate))
        selectors.push(rule.selectorText);
    }
    return selectors;
  }

  /** @param {CSSStyleSheet} sheet @returns {string[]} */
  function inSheet(sheet) {
    try {
      return orientedSelectors(sheet.cssRules, sheet.media.mediaText.includes("orientation"));
    } catch {
      // A sheet from another origin cannot be read.
      return [];
    }
  }

  /** Boxes that hide what does not fit. */
  const clippers = () =>
    dom.all("*").filter((element) => {
      const { overflowX, overflowY } = getComputedStyle(element);
      const isBox = element instanceof HTMLElement && element.clientWidth > 1 && element.clientHeight > 1;
      return (
        (clips(overflowX) || clips(overflowY)) &&
        isBox &&
        !isViewport(element) &&
        !element.closest("[aria-hidden=true]")
      );
    });

  /** What is lost, by element. @type {Map<Element, {strain: string, text: string, pixels: number, scrolls: boolean}>} */
  const losses = new Map();
  /** Boxes that cut text on the page as it is, or have been reported. @type {Set<Element>} */
  const cutting = new Set();

  /** @param {Element[]} boxes @param {string} strain */
  function noteCuts(boxes, strain) {
    dom.finishAnimations();
    for (const box of boxes.filter((one) => !cutting.has(one))) {
      const cut = clipping(box);
      // An ellipsis, or a clamp after whole lines, is the author's own choice.
      const isClamped = getComputedStyle(box).webkitLineClamp !== "none";
      const pixels = cut ? Math.max(cut.marksCut ? 0 : cut.across, isClamped ? 0 : cut.down) : 0;
      if (cut && pixels) losses.set(box, { strain, text: cut.text, pixels, scrolls: false });
    }
  }

  /** Doubles the size of the text in these boxes, and gives what undoes that. @param {Element[]} boxes */
  function enlarge(boxes) {
    const parts = new Set([document.documentElement, ...boxes.flatMap((box) => [box, ...box.querySelectorAll("*")])]);
    const styled = [...parts].filter((part) => part instanceof HTMLElement);
    const before = styled.map((part) => ({
      part,
      style: part.getAttribute("style"),
      size: parseFloat(getComputedStyle(part).fontSize),
    }));
    for (const { part, size } of before) part.style.setProperty("font-size", `${size * 2}px`, "important");
    return () =>
      before.forEach(({ part, style }) =>
        style === null ? part.removeAttribute("style") : (part.style.cssText = style),
      );
  }

  /** The first words that the page scrolls sideways for. Tables, code and pictures may need two dimensions. */
  function stickingOut() {
    const width = document.documentElement.clientWidth;
    const isPinned = [document.documentElement, document.body].some((part) => clips(getComputedStyle(part).overflowX));
    if (window !== top || isPinned || document.documentElement.scrollWidth <= width + 2) return undefined;
    const range = document.createRange();
    const isFree = (/** @type {Element} */ outer) => {
      const { overflowX, position } = getComputedStyle(outer);
      return isViewport(outer) || (overflowX === "visible" && position !== "fixed" && !needsTwoDimensions(outer));
    };
    const walker = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT);
    while (walker.nextNode()) {
      const text = /** @type {Text} */ (walker.currentNode);
      const element = text.parentElement;
      range.selectNodeContents(text);
      const pixels = text.data.trim() ? range.getBoundingClientRect().right + scrollX - width : 0;
      if (element && pixels > 2 && dom.shown(element) && dom.lineage(element).every(isFree))
        return { element, loss: { strain: "narrow", text: text.data.trim().slice(0, 200), pixels, scrolls: true } };
    }
    return undefined;
  }

  return {
    /** Tries WCAG's wider spacing and text at 200%. Nothing is painted in between. */
    markStrained() {
      const boxes = clippers();
      for (const box of boxes) if (clipping(box)) cutting.add(box);
      // A box that holds much is a pane, whose content scrolls or flows on.
      const small = boxes.filter((box) => box.textContent?.trim() && box.querySelectorAll("*").length <= MOST_INSIDE);
      if (!small.length) return 0;
      const spacing = new CSSStyleSheet();
      spacing.replaceSync(WIDER_SPACING);
      for (const root of dom.roots()) root.adoptedStyleSheets.push(spacing);
      noteCuts(small, "spaced");
      for (const root of dom.roots()) root.adoptedStyleSheets = root.adoptedStyleSheets.filter((it) => it !== spacing);
      for (const box of losses.keys()) cutting.add(box);
      dom.finishAnimations();
      const undo = enlarge(small);
      noteCuts(small, "large");
      undo();
      dom.finishAnimations();
      for (const box of losses.keys()) cutting.add(box);
      return marks.set(losses.keys());
    },

    markNarrow() {
      losses.clear();
      const isExcepted = (/** @type {Element} */ box) =>
        dom.lineage(box).some(isDiagram) ||
        [...box.querySelectorAll(`${TWO_DIMENSIONS}, ${PICTURES}`)].some(needsTwoDimensions);
      noteCuts(
        clippers().filter((box) => !isExcepted(box)),
        "narrow",
      );
      const { element, loss } = stickingOut() ?? {};
      if (element && loss) losses.set(element, loss);
      return marks.set(losses.keys());
    },

    /** @param {null} _ @param {Element[]} elements */
    loss: (_, elements) => elements.map((element) => losses.get(element) ?? null),

    screen: () => [screen.width, screen.height],

    /** Waits until the page has answered a change of size. */
    async adjusted() {
      await dom.nextFrame();
      dom.finishAnimations();
    },

    markClipping: () => marks.set(clippers().filter(clipping)),

    /** @param {null} _ @param {(Element | null)[]} elements */
    clipping: (_, elements) => elements.map((element) => element && clipping(element)),

    markOriented() {
      const oriented = dom.roots().flatMap((root) => {
        const selectors = [...root.styleSheets, ...root.adoptedStyleSheets].flatMap(inSheet);
        return selectors.flatMap((selector) => [...root.querySelectorAll(selector)]);
      });
      return marks.set(new Set(oriented));
    },

    /** Degrees around the Z axis. @param {null} _ @param {(Element | null)[]} elements */
    angle: (_, elements) =>
      elements.map((element) => {
        if (!element || !dom.shown(element)) return null;
        const { transform, rotate } = getComputedStyle(element);
        const { a, b } = new DOMMatrix(transform);
        return (Math.atan2(b, a) * 180) / Math.PI + (parseFloat(rotate.replace(/^(z|0 0 1) /, "")) || 0);
      }),

    /** @param {null} _ @param {(Element | null)[]} elements */
    scrolls: (_, elements) =>
      elements.map((element) => {
        if (!element || isViewport(element)) return false;
        const style = getComputedStyle(element);
        /** @param {string} overflow @param {number} distance @param {string[]} paddings */
        const scrolls = (overflow, distance, paddings) =>
          !clips(overflow) && distance > Math.max(1, ...paddings.map(parseFloat));
        return (
          scrolls(style.overflowX, element.scrollWidth - element.clientWidth, [
            style.paddingLeft,
            style.paddingRight,
          ]) ||
          scrolls(style.overflowY, element.scrollHeight - element.clientHeight, [style.paddingTop, style.paddingBottom])
        );
      }),
  };
})();
