// Finds the texts whose boxes overlap, are cut off or leave their background, and stages one for a picture.
(() => {
  const { dom } = __sitegauge;
  /** What lies in a layer of its own on purpose. */
  const LAYER =
    "dialog, [popover], [role=dialog], [role=alertdialog], [role=menu], [role=listbox], [role=tooltip], [class*=dropdown-menu], [class*=popover i], [class*=tooltip i], [class*=toast i]";
  /** What shows a part of its content on purpose, or is no text to read. */
  const MEANT =
    "svg, select, textarea, marquee, [inert], [contenteditable=true], [aria-roledescription=carousel], [class*=carousel i], [class*=slider i], [class*=swiper], [class*=marquee i], [class*=ticker i], [role=progressbar]";
  const PICTURES = "img, video, canvas";
  /** Less than this is the bearing of a glyph, or rounding. */
  const SLACK = 4;
  const OVERFLOW_SLACK = 5;
  /** A smaller box that is placed over something is a badge. */
  const BADGE = 48;
  const BAND = 64;
  const EVERYWHERE = { left: -Infinity, top: -Infinity, right: Infinity, bottom: Infinity };

  /**
   * @typedef {{left: number, top: number, right: number, bottom: number}} Box
   * @typedef {object} Context What an element's ancestors and its own styles do to the text in it.
   * @property {Box} clip All that can show without scrolling a box.
   * @property {Box} cut What can show, scrolling or not.
   * @property {Element | null} cutter The innermost box that cuts.
   * @property {Element | null} surface The nearest box that draws a background or a border, if the text is in its flow.
   * @property {Element | null} layer
   * @property {boolean} isMeant
   * @property {boolean} isShortened It ends in an ellipsis or fades out.
   * @property {boolean} isOpaque
   * @typedef {{node: Text, element: Element, context: Context, line: Box, whole: Box, ink: Box}} Run One line of one text.
   * @typedef {Text | StaticRange | Element} Drawn A text, a part of one, or the box that covers one.
   * @typedef {{key: string, kind: string, amount: number, texts: Drawn[], elements: Element[], area: Box}} Doubt
   */

  /** The doubts of the latest look, with boxes relative to the page. @type {Map<string, Doubt>} */
  let latest = new Map();
  /** @type {Map<Element, Context | null>} */
  let contexts = new Map();
  /** Where each box stood before a doubt was scrolled into view. @type {Map<Element, [number, number]>} */
  const scrolled = new Map();
  /** Hides a cover. @type {Animation | undefined} */
  let fading;
  const hiding = new CSSStyleSheet();
  hiding.replaceSync("::highlight(sitegauge-hidden) { color: transparent; text-shadow: none }");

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
  /** @param {Box} box */
  const toRect = (box) => ({ x: box.left, y: box.top, width: widthOf(box), height: heightOf(box) });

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

  /** @param {Element} element @returns {Context | null} */
  function makeContext(element) {
    const outer = contextOf(dom.parent(element));
    const style = getComputedStyle(element);
    if (!outer || style.display === "none" || +style.opacity < 0.1 || style.clip !== "auto") return null;
    const context = { ...outer, isOpaque: false };
    if (style.position === "absolute" || style.position === "fixed") {
      const holder = style.position === "fixed" ? null : /** @type {HTMLElement} */ (element).offsetParent;
      const { clip, cut, cutter } = contextOf(holder ?? null) ?? outer;
      Object.assign(context, { clip, cut, cutter, surface: null });
    }
    if (style.position === "fixed" || style.position === "sticky" || element.matches(LAYER)) context.layer = element;
    const isMoved = style.transform !== "none" || style.translate !== "none";
    context.isMeant ||=
      element.matches(MEANT) || (style.animationName !== "none" && style.animationIterationCount === "infinite");
    // What a transform has slid out of a box or off the screen is parked there.
    context.isShortened ||=
      isMoved || style.textOverflow === "ellipsis" || style.webkitLineClamp !== "none" || style.maskImage !== "none";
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
  function runs() {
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
        for (const { left, right, top, bottom, height } of range.getClientRects()) {
          // Glyphs leave the top and the bottom of their line empty.
          const whole = { left, right, top: top + height * 0.22, bottom: bottom - height * 0.2 };
          const ink = meet(whole, context.clip);
          const run = { node, element, context, line: { left, right, top, bottom }, whole, ink };
          if (widthOf(ink) > 1 && heightOf(ink) > 1) found.push(run);
          // The tips of a line that is nearly all cut off.
          else if (widthOf(ink) > 1 && heightOf(meet(run.line, context.clip)) > 1) findCuts(run);
        }
      }
    }
    return found;
  }

  /** The same for elements that are built alike. @param {Element} element */
  const buildOf = (element) =>
    dom
      .lineage(element)
      .slice(0, 3)
      .map((part) => `${part.localName}.${part.classList[0] ?? part.id.replace(/\d/g, "")}`)
      .join("<");

  /** @param {string} kind @param {number} amount @param {Drawn[]} texts @param {(Element | null)[]} named @param {Box} area */
  function doubt(kind, amount, texts, named, area) {
    const elements = named.filter((element) => !!element);
    const key = kind === "overflow" ? kind : [kind, ...elements.map(buildOf)].join(" ");
    if (amount > (latest.get(key)?.amount ?? 0)) latest.set(key, { key, kind, amount, texts, elements, area });
  }

  /** @param {Run} run */
  function findCuts({ node, element, context, line, whole, ink }) {
    const { cut, cutter, surface } = context;
    const across = Math.max(cut.left - whole.left, whole.right - cut.right);
    const down = Math.max(cut.top - whole.top, whole.bottom - cut.bottom);
    if (!context.isShortened && widthOf(ink) >= SLACK && (across >= SLACK || down >= heightOf(whole) / 3)) {
      // Too little may be left of the line itself to tell by.
      const withLineAbove = meet({ ...line, top: line.top - heightOf(line) * 1.5 }, context.clip);
      doubt("cut", Math.max(across, down), [node], [element, cutter], whole.bottom > cut.bottom ? withLineAbove : ink);
    }
    if (!surface || context.isShortened) return;
    const box = surface.getBoundingClientRect();
    const sideways = Math.max(box.left - ink.left, ink.right - box.right);
    const below = ink.bottom - box.bottom;
    const startsInside = widthOf(meet(box, ink)) > 0 && box.height > 2;
    // A box that floats have left flat, or that is as wide as the window, has not been outgrown.
    const isOutgrown =
      below >= heightOf(ink) / 2 && surface.scrollHeight > surface.clientHeight && !hasFloat(element, surface);
    if (startsInside && ((sideways >= SLACK && box.width < innerWidth) || isOutgrown)) {
      doubt("spill", Math.max(sideways, below), [node], [element, surface], ink);
    }
  }

  /** @param {Element} element @param {Element} surface */
  function hasFloat(element, surface) {
    const line = dom.lineage(element);
    return line.slice(0, line.indexOf(surface)).some((part) => getComputedStyle(part).float !== "none");
  }

  /** @param {Run} a @param {Run} b */
  function findOverlap(a, b) {
    const both = meet(a.ink, b.ink);
    const isDeep = widthOf(both) >= SLACK && heightOf(both) >= Math.min(heightOf(a.ink), heightOf(b.ink)) / 4;
    // A text may be drawn twice in one place, for a shadow or an outline.
    const offset = Math.abs(a.line.top - b.line.top);
    const isTwin = a.node.data.trim() === b.node.data.trim() && Math.abs(widthOf(a.line) - widthOf(b.line)) < 1;
    const isDrawnTwice = a.node === b.node ? offset === 0 : isTwin && offset <= SLACK;
    if (!isDeep || isDrawnTwice || a.context.layer !== b.context.layer) return;
    if (isBadge(a.context.surface) || isBadge(b.context.surface)) return;
    const texts = a.node === b.node ? splitAt(b) : [b.node, a.node];
    doubt("overlap", Math.min(widthOf(both), heightOf(both) * 4), texts, [b.element, a.element], both);
  }

  /** @param {Text} text @param {number} startOffset @param {number} endOffset */
  const partOf = (text, startOffset, endOffset) =>
    new StaticRange({ startContainer: text, startOffset, endContainer: text, endOffset });

  /** A text from one of its lines on, and up to that line. @param {Run} _ */
  function splitAt({ node, line }) {
    const range = new Range();
    range.selectNodeContents(node);
    let [before, after] = [0, node.length];
    while (after - before > 1) {
      const middle = (before + after) >> 1;
      range.setEnd(node, middle);
      if ([...range.getClientRects()].some(({ top }) => top >= line.top)) after = middle;
      else before = middle;
    }
    return [partOf(node, before, node.length), partOf(node, 0, before)];
  }

  /** Whether a box is round, or small and placed over something. @param {Element | null} box */
  function isBadge(box) {
    if (!box) return false;
    const { width, height } = box.getBoundingClientRect();
    const { position, borderTopLeftRadius } = getComputedStyle(box);
    const radius = parseFloat(borderTopLeftRadius) * (borderTopLeftRadius.endsWith("%") ? height / 100 : 1);
    return (
      (radius >= height * 0.4 && width < height * 1.5) ||
      (position === "absolute" && height <= BADGE && width <= BADGE * 2)
    );
  }

  /** @param {Run} run @param {{element: Element, context: Context, ink: Box}} cover */
  function findCover(run, cover) {
    const both = meet(run.ink, cover.ink);
    const hides = widthOf(both) >= SLACK * 2 && heightOf(both) >= heightOf(run.ink) / 3;
    const hidesAll = widthOf(both) >= widthOf(run.ink) - 1 && heightOf(both) >= heightOf(run.ink) - 1;
    if (!hides || hidesAll || run.context.layer !== cover.context.layer || dom.holds(cover.element, run.element))
      return;
    if (isBadge(cover.element) || isBadge(run.context.surface) || dom.holds(run.element, cover.element)) return;
    if (!isRaised(cover.element, run.element)) covers.push({ run, cover: cover.element, both });
  }

  /** Whether a box has been lifted over a text on purpose, as an open menu is. @param {Element} box @param {Element} text */
  function isRaised(box, text) {
    const styles = dom
      .lineage(box)
      .filter((outer) => !dom.holds(outer, text))
      .map((outer) => getComputedStyle(outer));
    const isLifted = styles.some(({ zIndex, boxShadow }) => zIndex !== "auto" || boxShadow !== "none");
    return isLifted && styles.some(({ position }) => position === "absolute");
  }
  /** @type {{run: Run, cover: Element, both: Box}[]} */
  let covers = [];

  /** Only a point on the screen tells which of two boxes lies on top. @param {typeof covers[0]} _ */
  function liesOnTop({ cover, both }) {
    const [x, y] = [(both.left + both.right) / 2, (both.top + both.bottom) / 2];
    const start = scrollY;
    if (y < 0 || y >= innerHeight) scrollTo({ top: start + y - innerHeight / 2, behavior: "instant" });
    const hit = dom.hit(x, y + start - scrollY);
    scrollTo({ top: start, behavior: "instant" });
    return !!hit && dom.holds(cover, hit);
  }

  function findOverflow() {
    const { scrollWidth, clientWidth } = document.scrollingElement ?? document.documentElement;
    const isClosed = Number.isFinite(windowOnly.cut.left + windowOnly.cut.right);
    if (scrollWidth - clientWidth <= OVERFLOW_SLACK || isClosed) return;
    const excess = (/** @type {Element} */ element) => {
      const box = meet(element.getBoundingClientRect(), contextOf(dom.parent(element))?.clip ?? EVERYWHERE);
      return widthOf(box) > 0 && !contextOf(element)?.layer
        ? Math.max(box.right + scrollX - clientWidth, -box.left - scrollX)
        : 0;
    };
    const outermost = dom.all("body *").find((element) => excess(element) > OVERFLOW_SLACK) ?? document.body;
    doubt("overflow", scrollWidth - clientWidth, [], [outermost], outermost.getBoundingClientRect());
  }

  function doubts() {
    latest = new Map();
    contexts = new Map();
    covers = [];
    windowOnly = windowContext();
    const all = runs();
    /** @type {Map<number, Run[]>} */
    const bands = new Map();
    const bandsOf = (/** @type {Box} */ box) => {
      const first = Math.floor(box.top / BAND);
      return Array.from({ length: Math.min(Math.floor(box.bottom / BAND) - first + 1, 500) }, (_, at) => first + at);
    };
    const near = (/** @type {Box} */ box) => new Set(bandsOf(box).flatMap((band) => bands.get(band) ?? []));
    for (const run of all) {
      findCuts(run);
      for (const earlier of near(run.ink)) findOverlap(earlier, run);
      for (const band of bandsOf(run.ink)) bands.get(band)?.push(run) ?? bands.set(band, [run]);
    }
    const pictures = new Set(dom.all(PICTURES).filter(dom.shown));
    pictures.forEach(contextOf);
    for (const [element, context] of contexts) {
      if (!context || context.isMeant || !(context.isOpaque || pictures.has(element))) continue;
      const ink = meet(element.getBoundingClientRect(), context.clip);
      for (const run of widthOf(ink) > 0 ? near(ink) : []) findCover(run, { element, context, ink });
    }
    for (const { run, cover, both } of covers.slice(0, 20).filter(liesOnTop)) {
      doubt("covered", widthOf(both), [run.node, cover], [run.element, cover], both);
    }
    findOverflow();
    origin = [scrollX, scrollY];
    const ranked = [...latest.values()].sort((a, b) => b.amount - a.amount);
    return ranked.map(({ key, kind, amount }) => ({ key, kind, amount: Math.round(amount) }));
  }
  let origin = [0, 0];

  /** @param {Element} element @returns {string} */
  function pathOf(element) {
    const parent = element.parentNode;
    if (!(parent instanceof Element || parent instanceof ShadowRoot)) return "html";
    const own = `${element.localName}:nth-child(${[...parent.children].indexOf(element) + 1})`;
    return parent instanceof ShadowRoot ? `${pathOf(parent.host)} >>> ${own}` : `${pathOf(parent)} > ${own}`;
  }

  /** The element and the property that are the likeliest to have caused a doubt. @param {Doubt} _ */
  function culpritOf({ kind, elements }) {
    const isSet = (/** @type {Element} */ element, /** @type {string} */ name) =>
      !/^(auto|none|0px|normal|static)$/.test(String(element.computedStyleMap().get(name)));
    const causes = (/** @type {Element} */ element) => {
      const style = getComputedStyle(element);
      const pulled = ["margin-top", "margin-left", "margin-right", "margin-bottom"].filter(
        (name) => parseFloat(style.getPropertyValue(name)) < 0,
      );
      const placed =
        style.position === "absolute" ? ["position"] : style.position === "relative" ? ["top", "left"] : [];
      const sized = ["width", "min-width", "max-width", "height"];
      return (/overlap|covered/.test(kind) ? [...pulled, ...placed, ...sized] : sized).filter((name) =>
        isSet(element, name),
      );
    };
    const line = [0, 1, 2].flatMap((level) =>
      elements.toReversed().flatMap((element) => dom.lineage(element)[level] ?? []),
    );
    const culprit = line.find((element) => causes(element).length);
    return culprit ? [pathOf(culprit), causes(culprit)[0]] : null;
  }

  /** Each rule of each style sheet that can be read. @param {CSSStyleSheet | CSSGroupingRule} holder @returns {CSSRule[]} */
  function rulesOf(holder) {
    try {
      return [...holder.cssRules].flatMap((rule) => {
        const inner = rule instanceof CSSImportRule ? rule.styleSheet : rule instanceof CSSGroupingRule ? rule : null;
        return inner ? [rule, ...rulesOf(inner)] : [rule];
      });
    } catch {
      // A sheet from another origin is closed to scripts. The steps between queries have to do for it.
      return [];
    }
  }

  /** @type {Element[]} */
  let containers = [];

  /** The classes that elements had before the sweep, for those whose classes have changed. @type {Map<Element, string>} */
  const firstClasses = new Map();
  /** @param {MutationRecord[]} changes */
  const noteClasses = (changes) => {
    for (const { target, oldValue } of changes) {
      if (target instanceof Element && !firstClasses.has(target)) firstClasses.set(target, oldValue ?? "");
    }
  };
  const classes = new MutationObserver(noteClasses);

  /** A script may fold the page on a resize and not on a load, so a phone would show it as it was. */
  function doubtsIfUnfolded() {
    const changed = [...firstClasses].filter(([element, first]) => (element.getAttribute("class") ?? "") !== first);
    if (!changed.some(([element]) => element.matches("html, body"))) return [];
    const swap = () => {
      for (const entry of changed) {
        const other = entry[0].getAttribute("class") ?? "";
        entry[0].setAttribute("class", entry[1]);
        entry[1] = other;
      }
      dom.finishAnimations();
    };
    swap();
    const found = doubts();
    swap();
    return found;
  }

  return {
    doubts,

    queries() {
      classes.observe(document, { subtree: true, attributeFilter: ["class"], attributeOldValue: true });
      const sheets = dom.roots().flatMap((root) => [...root.styleSheets, ...root.adoptedStyleSheets]);
      const rules = sheets.flatMap(rulesOf);
      const lengths = (/** @type {string} */ query) =>
        [...query.matchAll(/\([^()]*(?:width|inline-size)[^()]*\)/g)].flatMap(([test]) =>
          [...test.matchAll(/([\d.]+)(px|r?em)/g)].map(([, size, unit]) => ({
            test,
            size: Number(size) * (unit === "px" ? 1 : 16),
          })),
        );
      const media = [...sheets, ...rules.filter((rule) => rule instanceof CSSMediaRule)].flatMap((it) =>
        lengths(it.media.mediaText),
      );
      const edges = media.flatMap(({ test, size }) => {
        const [below, above] = [Math.ceil(size) - 1, Math.floor(size) + 1];
        return /min-/.test(test)
          ? [below, below + 1]
          : /max-/.test(test)
            ? [above - 1, above]
            : [below, Math.round(size), above];
      });
      const queried = rules.filter((rule) => rule instanceof CSSContainerRule);
      const isContainer = (/** @type {Element} */ element) => /size/.test(getComputedStyle(element).containerType);
      containers = queried.length ? dom.all("*").filter(isContainer).slice(0, 20) : [];
      return {
        edges: [...new Set(edges.filter((edge) => edge > 0))],
        thresholds: [...new Set(queried.flatMap((rule) => lengths(rule.conditionText).map(({ size }) => size)))],
        hasViewportTag: !!document.querySelector("meta[name=viewport]"),
      };
    },

    /** The doubts once the page has answered a new width, and how wide each query container is. */
    async look() {
      await new Promise(requestAnimationFrame);
      dom.finishAnimations();
      return [[...doubts(), ...doubtsIfUnfolded()], containers.map((container) => container.clientWidth)];
    },

    /** @param {string} key */
    selectorOf(key) {
      const [element] = latest.get(key)?.elements ?? [];
      return element?.isConnected ? pathOf(element) : null;
    },

    /** Scrolls a doubt to the middle of the screen. @param {string} key */
    async stage(key) {
      const found = latest.get(key);
      const page = document.scrollingElement;
      if (!found || !page) return null;
      if (!scrolled.has(page)) scrolled.set(page, [scrollX, scrollY]);
      const [x = 0, y = 0] = origin;
      const isFixed = getComputedStyle(dom.pinned(found.elements[0] ?? page) ?? page).position === "fixed";
      const left =
        found.kind === "overflow" || found.area.right <= innerWidth ? x : x + found.area.left - innerWidth / 2;
      scrollTo({ left, top: isFixed ? y : y + found.area.top - innerHeight / 2, behavior: "instant" });
      await dom.nextFrame();
      dom.finishAnimations();
      const [across, down] = isFixed ? [0, 0] : [x - scrollX, y - scrollY];
      const { area } = found;
      const moved = {
        left: area.left + across,
        right: area.right + across,
        top: area.top + down,
        bottom: area.bottom + down,
      };
      return {
        elements: found.elements.map(pathOf),
        boxes: found.elements.map((element) => toRect(element.getBoundingClientRect())),
        area: toRect(meet(moved, { left: 0, top: 0, right: innerWidth, bottom: innerHeight })),
        culprit: culpritOf(found),
      };
    },

    /** Shows or hides each of a doubt's texts, with no change to the document. @param {{key: string, texts: boolean[]}} _ */
    show({ key, texts }) {
      const hidden = (latest.get(key)?.texts ?? []).filter((_, place) => !texts[place]);
      for (const root of dom.roots()) {
        const others = root.adoptedStyleSheets.filter((sheet) => sheet !== hiding);
        root.adoptedStyleSheets = hidden.length ? [...others, hiding] : others;
      }
      fading?.cancel();
      fading = hidden.find((it) => it instanceof Element)?.animate({ opacity: 0 }, { fill: "forwards" });
      const ranges = hidden.flatMap((it) =>
        it instanceof Text ? partOf(it, 0, it.length) : it instanceof Element ? [] : it,
      );
      CSS.highlights.set("sitegauge-hidden", new Highlight(...ranges));
    },

    /** Scrolls back to where the page was. */
    rest() {
      classes.disconnect();
      for (const [box, [left, top]] of scrolled) box.scrollTo({ left, top, behavior: "instant" });
      scrolled.clear();
    },
  };
})();
