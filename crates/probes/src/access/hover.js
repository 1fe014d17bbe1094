// Finds what the pointer reveals, and says whether that still shows.
(() => {
  const { dom, marks } = __sitegauge;
  const SCRIPTED =
    "[onmouseover], [onmouseenter], [data-tooltip], [data-tippy-content], [data-toggle=tooltip], [data-bs-toggle=tooltip], [data-bs-trigger~=hover]";
  const STOPS = "a[href], button, input, select, textarea, summary, [tabindex]";
  /** Widgets that may have one tab stop, from which the arrow keys reach the other items. */
  const COMPOSITES = [
    "toolbar",
    "tablist",
    "menu",
    "menubar",
    "listbox",
    "radiogroup",
    "tree",
    "treegrid",
    "grid",
    "group",
  ]
    .map((role) => `[role~=${role}]`)
    .join();
  const REVEALING = ["display", "visibility", "opacity", "left", "max-height", "content"];
  /** Libraries wait a moment before they show a tooltip, or take it away. */
  const PATIENCE_MS = 350;

  /** Elements with words that showed before the pointer came. @type {Set<Element>} */
  let before = new Set();
  /** What the pointer brought up. Libraries make it anew each time, so its words stand for it. */
  let words = "";
  /** What was last given the focus. @type {Element | undefined} */
  let item;

  /** @param {Element} element */
  const ownWords = (element) =>
    [...element.childNodes]
      .map((child) => (child instanceof Text ? child.data : ""))
      .join("")
      .trim();

  /** @param {Element} element */
  function isOnScreen(element) {
    const box = element.getBoundingClientRect();
    return box.width > 2 && box.height > 2 && box.right > 0 && box.left < innerWidth && dom.shown(element);
  }

  /** The words that show in and beside a trigger, and at the end of the body, where libraries put tooltips. @param {Element} trigger */
  function worded(trigger) {
    const described = (trigger.getAttribute("aria-describedby") ?? "")
      .split(/\s+/)
      .map((id) => document.getElementById(id));
    const holders = [trigger, trigger.nextElementSibling, ...described, ...[...document.body.children].slice(-2)];
    const parts = holders.flatMap((holder) =>
      holder ? [holder, ...[...holder.querySelectorAll("*")].slice(0, 300)] : [],
    );
    return parts.filter((part) => /\p{L}{2}/u.test(ownWords(part)) && isOnScreen(part));
  }

  /** Words that a style draws, as in `content: attr(data-tip)`. @param {Element} trigger */
  function drawn(trigger) {
    const styles = ["::before", "::after"].map((part) => getComputedStyle(trigger, part));
    const shows = (/** @type {CSSStyleDeclaration} */ style) =>
      /^".*\p{L}{2}/u.test(style.content) &&
      style.display !== "none" &&
      style.visibility === "visible" &&
      +style.opacity > 0;
    return styles.find(shows)?.content.slice(1, -1) ?? "";
  }
  let drawnBefore = "";

  /** @param {Element} trigger */
  function fresh(trigger) {
    dom.finishAnimations();
    const element = worded(trigger).find((part) => !before.has(part));
    const text = element ? ownWords(element) : drawn(trigger) === drawnBefore ? "" : drawn(trigger);
    return { element, text };
  }

  /** @param {() => boolean} holds */
  async function soon(holds) {
    const deadline = performance.now() + PATIENCE_MS;
    // Counting frames too keeps a busy machine from cutting the wait short.
    for (let frames = 0; performance.now() < deadline || frames < 6; frames++) {
      await dom.nextFrame();
      if (holds()) return;
    }
  }

  /** The selectors of elements whose hover makes something else show. @param {CSSRuleList} rules @returns {string[][]} */
  function revealers(rules) {
    return [...rules].flatMap((rule) => {
      if (!(rule instanceof CSSStyleRule)) return rule instanceof CSSGroupingRule ? revealers(rule.cssRules) : [];
      if (!rule.selectorText.includes(":hover") || !REVEALING.some((name) => rule.style.getPropertyValue(name)))
        return [];
      const parts = rule.selectorText.split(/,(?![^(]*\))/).map((selector) => selector.split(":hover"));
      return parts
        .filter(([, rest]) => /[\s>+~]|::(before|after)/.test(rest ?? ""))
        .map(([own = "", rest = ""]) => [own, own + rest]);
    });
  }

  /** @param {string[]} selectors The trigger's, and that of what it reveals. */
  function triggersOf([own = "", revealed = ""]) {
    try {
      if (revealed.includes("::"))
        return revealed.startsWith(`${own}::`)
          ? dom.all(own).filter((it) => it.matches("[data-tip], [data-tooltip], [aria-label], [class*=tip]"))
          : [];
      const hidden = dom
        .all(revealed)
        .slice(0, 20)
        .filter((part) => /\p{L}{2}/u.test(part.textContent ?? "") && !isOnScreen(part));
      return hidden.flatMap((part) => part.closest(own) ?? part.previousElementSibling?.closest(own) ?? []);
    } catch {
      // A selector that was cut at `:hover` need not be one.
      return [];
    }
  }

  /** @param {Element | null} part @returns {part is HTMLElement} */
  const isFocusable = (part) =>
    !!part?.matches(STOPS) && !part.matches(":disabled") && part.checkVisibility({ visibilityProperty: true });

  /** @param {Element} part */
  const isTabStop = (part) => isFocusable(part) && part.tabIndex >= 0;

  /** The composite widget around an element, if Tab leads into it. @param {Element} item */
  const widgetOf = (item) =>
    dom
      .lineage(item)
      .find(
        (outer) =>
          outer !== item &&
          outer.matches(COMPOSITES) &&
          dom.all(STOPS).some((stop) => dom.holds(outer, stop) && isTabStop(stop)),
      );

  /** The element at a trigger that keys may lead to. @param {Element | null | undefined} trigger */
  function stopAt(trigger) {
    const near = trigger ? [trigger, ...trigger.querySelectorAll(STOPS), trigger.closest(STOPS)] : [];
    const focusable = near.filter(isFocusable);
    return { focusable, stop: focusable.find(isTabStop) ?? focusable.find(widgetOf) };
  }

  return {
    markTriggers() {
      if (window !== top) return 0;
      const sheets = [...document.styleSheets].flatMap((sheet) => {
        try {
          return revealers(sheet.cssRules);
        } catch {
          // A sheet from another origin cannot be read.
          return [];
        }
      });
      const isTip = (/** @type {string} */ id) => document.getElementById(id)?.matches("[role=tooltip]");
      const described = dom
        .all("[aria-describedby]")
        .filter((it) => it.getAttribute("aria-describedby")?.split(/\s+/).some(isTip));
      return marks.set(new Set([...sheets.flatMap(triggersOf), ...dom.all(SCRIPTED), ...described]));
    },

    /** Brings it on screen, and gives the point to point at. @param {null} _ @param {(Element | null)[]} elements */
    async stage(_, [trigger]) {
      if (!trigger) return null;
      trigger.scrollIntoView({ block: "center", behavior: "instant" });
      await dom.nextFrame();
      before = new Set(worded(trigger));
      drawnBefore = drawn(trigger);
      const box = trigger.getClientRects()[0];
      const point = box && { x: box.x + box.width / 2, y: box.y + box.height / 2 };
      const hit = point && dom.hit(point.x, point.y, trigger);
      return hit && dom.holds(trigger, hit) ? point : null;
    },

    /** What has appeared, and its middle. @param {null} _ @param {(Element | null)[]} elements */
    async revealed(_, [trigger]) {
      if (!trigger) return null;
      await soon(() => !!fresh(trigger).text);
      const { element, text } = fresh(trigger);
      words = text;
      if (!text) return null;
      const box = (element ?? trigger).getBoundingClientRect();
      const [x, y] = [box.x + box.width / 2, box.y + box.height / 2];
      const isOther = (/** @type {Element} */ under) =>
        !!element &&
        !!ownWords(under) &&
        !under.contains(element) &&
        !element.contains(under) &&
        !trigger.contains(under);
      const covers = document.elementsFromPoint(x, y).some(isOther);
      return [
        {
          text: text.slice(0, 200),
          hasControls: !!element?.closest(STOPS) && !element.closest(STOPS)?.contains(trigger),
          covers,
        },
        { x, y },
      ];
    },

    /** Whether it shows, having been given time to come or to go. @param {boolean} wanted @param {(Element | null)[]} elements */
    async shows(wanted, [trigger]) {
      const shows = () => !!trigger && fresh(trigger).text === words;
      await soon(() => shows() === wanted);
      return shows();
    },

    /** Focuses it, and says which keys would lead there. @param {null} _ @param {(Element | null)[]} elements */
    focus(_, [trigger]) {
      const { stop, focusable } = stopAt(trigger);
      if (!stop) return null;
      // A widget may make an item its tab stop as soon as that has the focus.
      const needsArrows = !isTabStop(stop);
      stop.focus({ preventScroll: true });
      const opens = (/** @type {HTMLElement} */ part) =>
        (part === stop || isTabStop(part)) && part.matches("[aria-expanded], [aria-haspopup], summary");
      item = stop;
      return { needsArrows, saysItOpens: focusable.some(opens) };
    },

    /** Whether the focus has gone from there to another item of the same widget. */
    async hasMovedOn() {
      const widget = item && widgetOf(item);
      const hasMoved = () =>
        !!widget && dom.all(":focus").some((it) => dom.holds(widget, it)) && !item?.matches(":focus");
      await soon(hasMoved);
      return hasMoved();
    },

    rest() {
      if (document.activeElement instanceof HTMLElement) document.activeElement.blur();
      scrollTo({ top: 0, behavior: "instant" });
    },
  };
})();
