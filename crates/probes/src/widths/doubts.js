// Finds the texts and controls whose boxes overlap, are cut off or leave their background.
(() => {
  const { dom, runs } = __sitegauge;
  const { meet, widthOf, heightOf, contextOf } = runs;
  const PICTURES = "img, video, canvas";
  /** What a text cannot be read across: a control, an icon, a rule or a bar. */
  const MARKS =
    "input, select, textarea, button, [role=button], svg, i:empty, img, hr, progress, meter, [role=progressbar], [class*=progress]";
  /** A larger picture may be the ground of a caption. */
  const ICON = 64;
  /** Less than this is the bearing of a glyph, or rounding. */
  const SLACK = 4;
  const OVERFLOW_SLACK = 5;
  /** A smaller box that is placed over something is a badge. */
  const BADGE = 48;
  const BAND = 64;
  /** The share of a control that must be lost. Its edge alone is no loss. */
  const LOST_SHARE = 0.25;
  /** The share of the letters' height, and the pixels, whose loss shows. */
  const CUT_SHARE = 0.15;
  const LEAST_CUT = 1.5;
  /** The most places at which it is asked what lies on top. */
  const MOST_MEETINGS = 20;

  /** @type {Map<string, Doubt>} */
  let latest = new Map();
  /** Runs that share a place with a neighbour's box. @type {{run: Run, other: Placed, both: Box, covers: boolean, crosses: boolean}[]} */
  let meetings = [];

  /** The same for elements that are built alike. @param {Element} element */
  const buildOf = (element) =>
    dom
      .lineage(element)
      .slice(0, 3)
      .map((part) => `${part.localName}.${part.classList[0] ?? part.id.replace(/\d/g, "")}`)
      .join("<");

  /** @param {string} kind @param {number} amount @param {Drawn[]} drawn @param {(Element | null)[]} named @param {Box} area */
  function doubt(kind, amount, drawn, named, area) {
    const elements = named.filter((element) => !!element);
    const key = kind === "overflow" ? kind : [kind, ...elements.map(buildOf)].join(" ");
    if (amount > (latest.get(key)?.amount ?? 0)) latest.set(key, { key, kind, amount, drawn, elements, area });
  }

  /** @param {Run} run */
  function findCuts({ node, element, context, line, whole, ink }) {
    const { cut, cutter, surface } = context;
    const across = Math.max(cut.left - whole.left, whole.right - cut.right);
    const down = Math.max(cut.top - whole.top, whole.bottom - cut.bottom);
    const [wide, high] = node === element ? [widthOf(whole) * LOST_SHARE, LOST_SHARE] : [SLACK, CUT_SHARE];
    const isCutDown = down >= Math.max(LEAST_CUT, heightOf(whole) * high);
    if (!context.isShortened && widthOf(ink) >= SLACK && (across >= wide || isCutDown)) {
      // Too little may be left of the line itself to tell by.
      const reach = heightOf(line) * 1.5;
      const withNeighbours = meet({ ...line, top: line.top - reach, bottom: line.bottom + reach }, context.clip);
      doubt("cut", Math.max(across, down), [node], [element, cutter], isCutDown ? withNeighbours : ink);
    }
    if (!surface || context.isShortened || node === element) return;
    const box = surface.getBoundingClientRect();
    const sideways = Math.max(box.left - ink.left, ink.right - box.right);
    const below = ink.bottom - box.bottom;
    const startsInside = widthOf(meet(box, ink)) > 0 && box.height > 2;
    // A box that floats have left flat, or that is as wide as the window, has not been outgrown.
    const isOutgrown =
      below >= heightOf(ink) / 2 && surface.scrollHeight > surface.clientHeight && !hasFloat(element, surface);
    const above = box.top - ink.top;
    const isOverTop = above >= Math.max(SLACK, heightOf(ink) / 3) && ink.bottom > box.top - heightOf(ink);
    if (startsInside && ((sideways >= SLACK && box.width < innerWidth) || isOutgrown || isOverTop)) {
      doubt("spill", Math.max(sideways, below, above), [node], [element, surface], ink);
    }
  }

  /** @param {Element} element @param {Element} surface */
  function hasFloat(element, surface) {
    const line = dom.lineage(element);
    return line.slice(0, line.indexOf(surface)).some((part) => getComputedStyle(part).float !== "none");
  }

  /** @param {Run} a @param {Run} b */
  function findOverlap(a, b) {
    if (!(a.node instanceof Text && b.node instanceof Text)) return;
    const both = meet(a.ink, b.ink);
    const isDeep = widthOf(both) >= SLACK && heightOf(both) >= Math.min(heightOf(a.ink), heightOf(b.ink)) / 4;
    // A text may be drawn twice in one place, for a shadow or an outline.
    const offset = Math.abs(a.line.top - b.line.top);
    const isTwin = a.node.data.trim() === b.node.data.trim() && Math.abs(widthOf(a.line) - widthOf(b.line)) < 1;
    const isDrawnTwice = a.node === b.node ? offset === 0 : isTwin && offset <= SLACK;
    if (!isDeep || isDrawnTwice || a.context.layer !== b.context.layer) return;
    if (isBadge(a.context.surface) || isBadge(b.context.surface)) return;
    const texts = a.node === b.node ? splitAt(b.node, b.line) : [b.node, a.node];
    doubt("overlap", Math.min(widthOf(both), heightOf(both) * 4), texts, [b.element, a.element], both);
  }

  /** @param {Text} text @param {number} startOffset @param {number} endOffset */
  const partOf = (text, startOffset, endOffset) =>
    new StaticRange({ startContainer: text, startOffset, endContainer: text, endOffset });

  /** A text from one of its lines on, and up to that line. @param {Text} node @param {Box} line */
  function splitAt(node, line) {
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

  /** @param {Run} run @param {Placed} other @param {{isSolid: boolean, isMark: boolean}} _ */
  function findMeeting(run, other, { isSolid, isMark }) {
    const both = meet(run.ink, other.ink);
    const isWordless = run.node === run.element;
    const least = isWordless ? Math.max(widthOf(run.ink) * LOST_SHARE, SLACK * 2) : SLACK * 2;
    if (widthOf(both) < least || heightOf(both) <= 0 || run.context.layer !== other.context.layer) return;
    if (dom.holds(other.element, run.element) || dom.holds(run.element, other.element) || isBadge(run.context.surface))
      return;
    const isWithin = widthOf(both) >= widthOf(run.ink) - 1 && heightOf(both) >= heightOf(run.ink) - 1;
    const isDeep = heightOf(both) >= Math.min(heightOf(run.ink) / 3, heightOf(other.ink));
    if (!isDeep || (isWithin && run.isAll)) return;
    const [own, others] = [stylesApart(run.element, other.element), stylesApart(other.element, run.element)];
    const isByDesign = isPutThere(own) || isPutThere(others);
    const covers = isSolid && !isBadge(other.element) && !(isWordless ? isByDesign : isRaised(others));
    const crosses = isMark && !isWordless && !isByDesign;
    if (covers || crosses) meetings.push({ run, other, both, covers, crosses });
  }

  /** The styles of an element and its ancestors, up to those that it shares with another. @param {Element} element @param {Element} other */
  const stylesApart = (element, other) =>
    dom
      .lineage(element)
      .filter((outer) => !dom.holds(outer, other))
      .map((outer) => outer.computedStyleMap());

  /** @param {StylePropertyMapReadOnly} styles @param {string} name @param {string} value */
  const has = (styles, name, value) => String(styles.get(name)) === value;

  /** Whether a box has been lifted over a text on purpose, as an open menu is. @param {StylePropertyMapReadOnly[]} line */
  function isRaised(line) {
    const isLifted = line.some((styles) => !has(styles, "z-index", "auto") || !has(styles, "box-shadow", "none"));
    return isLifted && line.some((styles) => has(styles, "position", "absolute"));
  }

  /** Whether a rule gives it its place, as for a field's floating label. @param {StylePropertyMapReadOnly[]} line */
  function isPutThere(line) {
    const hasOffset = (/** @type {StylePropertyMapReadOnly} */ styles) =>
      ["top", "bottom", "left", "right"].some((side) => !has(styles, side, "auto"));
    const isPlaced = (/** @type {StylePropertyMapReadOnly} */ styles) =>
      has(styles, "position", "absolute") && hasOffset(styles);
    return line.some((styles) => isPlaced(styles) || !has(styles, "transform", "none"));
  }

  /** Only a point on the screen tells which of two boxes lies on top. @param {Element} cover @param {Box} both */
  function liesOnTop(cover, both) {
    const [x, y] = [(both.left + both.right) / 2, (both.top + both.bottom) / 2];
    const start = scrollY;
    if (y < 0 || y >= innerHeight) scrollTo({ top: start + y - innerHeight / 2, behavior: "instant" });
    const hit = dom.hit(x, y + start - scrollY);
    scrollTo({ top: start, behavior: "instant" });
    return !!hit && dom.holds(cover, hit);
  }

  function findOverflow() {
    const { scrollWidth, clientWidth } = document.scrollingElement ?? document.documentElement;
    const { cut } = contextOf(null);
    const isClosed = Number.isFinite(cut.left + cut.right);
    if (scrollWidth - clientWidth <= OVERFLOW_SLACK || isClosed) return;
    const excess = (/** @type {Element} */ element) => {
      const own = element.getBoundingClientRect();
      const box = meet(own, contextOf(dom.parent(element))?.clip ?? own);
      return widthOf(box) > 0 && !contextOf(element)?.layer
        ? Math.max(box.right + scrollX - clientWidth, -box.left - scrollX)
        : 0;
    };
    const outermost = dom.all("body *").find((element) => excess(element) > OVERFLOW_SLACK) ?? document.body;
    doubt("overflow", scrollWidth - clientWidth, [], [outermost], outermost.getBoundingClientRect());
  }

  /** Leaves the doubts in `latest`, and lists them, the worst first. */
  function find() {
    latest = new Map();
    meetings = [];
    /** @type {Map<number, Run[]>} */
    const bands = new Map();
    const bandsOf = (/** @type {Box} */ box) => {
      const first = Math.floor(box.top / BAND);
      return Array.from({ length: Math.min(Math.floor(box.bottom / BAND) - first + 1, 500) }, (_, at) => first + at);
    };
    const near = (/** @type {Box} */ box) => new Set(bandsOf(box).flatMap((band) => bands.get(band) ?? []));
    for (const run of /** @type {Run[]} */ (runs.read())) {
      // The tips of a line that is nearly all cut off still show.
      if (widthOf(run.ink) > 1 && heightOf(meet(run.line, run.context.clip)) > 1) findCuts(run);
      if (widthOf(run.ink) <= 1 || heightOf(run.ink) <= 1) continue;
      for (const earlier of near(run.ink)) findOverlap(earlier, run);
      for (const band of bandsOf(run.ink)) bands.get(band)?.push(run) ?? bands.set(band, [run]);
    }
    const isMark = (/** @type {Placed} */ { element, ink }) =>
      element.matches(MARKS) && (heightOf(ink) <= ICON || element.matches("textarea"));
    /** @type {Map<Element, Placed>} */
    const others = new Map([...runs.boxes(`${MARKS}, ${PICTURES}`), ...runs.solids()].map((it) => [it.element, it]));
    for (const other of others.values()) {
      const traits = { isSolid: other.context.isOpaque || other.element.matches(PICTURES), isMark: isMark(other) };
      for (const run of widthOf(other.ink) > 0 ? near(other.ink) : []) findMeeting(run, other, traits);
    }
    for (const { run, other, both, covers, crosses } of meetings.slice(0, MOST_MEETINGS)) {
      const kind = covers && liesOnTop(other.element, both) ? "covered" : crosses && "overlap";
      if (kind) doubt(kind, widthOf(both), [run.node, other.element], [run.element, other.element], both);
    }
    findOverflow();
    origin = [scrollX, scrollY];
    const ranked = [...latest.values()].sort((a, b) => b.amount - a.amount);
    return ranked.map(({ key, kind, amount }) => ({ key, kind, amount: Math.round(amount) }));
  }
  let origin = [0, 0];

  return {
    find,
    partOf,
    /** A doubt of the latest search. @param {string} key */
    named: (key) => latest.get(key),
    /** Where the page was scrolled to then. */
    origin: () => origin,
  };
})();
