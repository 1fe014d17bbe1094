// Watches one document from the isolated world, and puts each change down to the click, the pointer or the page.
(() => {
  const { dom, quiet, scan, sight } = __sitegauge;
  /** What is worth a new look for controls when it comes into view. */
  const CONTROLS =
    "a[href], button, summary, input, select, video, audio, [role=button], [role=tab], [role^=menuitem], [role=combobox], [role=switch], [role=checkbox], [onclick]";
  /** What a control belongs to. A change inside it only marks the choice. */
  const GROUP =
    "[role=tablist], [role=menu], [role=listbox], [class*=-menu], ul:has(> li > [role=tab], > li > [data-toggle], > li > [data-bs-toggle])";
  const SELECTED = "[aria-selected=true], [data-state=active]";
  const TOOLTIP = "[role=tooltip], [class*=tooltip], [data-tippy-root]";
  const DROPDOWN = ":is(div, span)[tabindex][aria-expanded]:not([role^=menuitem])";
  const reachesTop = window === top || !!frameElement;

  /** @type {Element | null} */
  let control = null;
  let armed = false;
  /** A quick try on a large page leaves out what is far from the screen. A thorough one leaves out nothing. */
  let isThorough = false;
  /** @type {Set<Element>} */
  let leftOut = new Set();
  let cause = "page";
  /** Elements that have changed while no click was being watched. @type {WeakSet<Element>} */
  const restless = new WeakSet();
  /** On whose behalf each element was changed since the watch was armed. @type {Map<Element, Set<string>>} */
  let touched = new Map();
  /** Attributes that the click changed, with their first values. @type {MutationRecord[]} */
  let restyled = [];
  /** The first value of each styling attribute that has changed since the page was at rest. @type {Map<Element, Map<string, string>>} */
  let firstValues = new Map();
  /** What has been inside the control, and may have left it since. @type {WeakSet<Element>} */
  let parts = new WeakSet();
  /** Where each removed element stood. @type {WeakMap<Element, Node>} */
  const formerParents = new WeakMap();
  /** The controls that were clicked since the page was at rest. @type {Element[]} */
  let clicked = [];
  /** @type {{effects: Set<string>, requests: unknown[], playing: boolean, busy: boolean, drawing: boolean, hurried: boolean, awaitsAnswer: boolean, startedWorker: boolean}} */
  const heard = {
    effects: new Set(),
    requests: [],
    playing: false,
    busy: false,
    drawing: false,
    hurried: false,
    awaitsAnswer: false,
    startedWorker: false,
  };
  /** @type {{scan: Map<any, any>, animations: Set<Animation>, links: Set<Element>, url: string, title: string, expanded: boolean, selected: boolean, hadSelection: boolean, isDark: boolean, group: Element | null, entry: string | undefined, scroll: [number, number], focus: Element | null, row: () => Set<Element> | undefined}} */
  let before;
  /** The states to go back to: the page's first, and one for each step that has been taken from it. @type {(typeof before)[]} */
  const marks = [];
  /** How many steps have been taken. The next watch marks the state that they led to. */
  let level = 0;
  /** @type {any} */
  const navigation = Reflect.get(window, "navigation");
  /** @type {Set<Element>} */
  let linksBeforePointer = new Set();
  /** @type {Set<Element>} */
  const scrolled = new Set();
  /** The latest comparison, for as long as nothing has happened that could change it. @type {ReturnType<typeof changesSince> | undefined} */
  let latest;

  /** @param {MutationRecord[]} records */
  function record(records) {
    if (records.length) latest = undefined;
    for (const change of records) {
      const nodes = change.type === "childList" ? [...change.addedNodes, ...change.removedNodes] : [change.target];
      for (const node of nodes) {
        const element = node instanceof Element ? node : dom.lineage(change.target)[0];
        if (!element || scan.isRipple(element)) continue;
        if (control?.contains(change.target)) parts.add(element);
        if (!element.isConnected) formerParents.set(element, change.target);
        if (armed) touched.set(element, (touched.get(element) ?? new Set()).add(cause));
        else if (cause === "page")
          restless
            .add(element)
            .add(change.type === "childList" && change.target instanceof Element ? change.target : element);
      }
      const { target, attributeName } = change;
      if (
        armed &&
        cause === "click" &&
        target instanceof Element &&
        attributeName &&
        /^(class|style|data-)/.test(attributeName)
      ) {
        const values = firstValues.get(target) ?? new Map();
        if (!values.has(attributeName)) firstValues.set(target, values.set(attributeName, change.oldValue ?? ""));
      }
      if (armed && cause === "click" && change.attributeName && restyled.length < 50) restyled.push(change);
    }
  }

  const observer = new MutationObserver(record);
  function observe() {
    for (const root of dom.roots()) {
      observer.observe(root, {
        subtree: true,
        childList: true,
        attributes: true,
        attributeOldValue: true,
        characterData: true,
      });
      root.addEventListener("scroll", noteScroll, true);
      root.addEventListener("invalid", noteInvalid, true);
    }
  }
  /** @param {Event} event */
  const noteScroll = ({ target }) => armed && target instanceof Element && scrolled.add(target);
  const noteInvalid = () => heard.effects.add("validation");
  /** @param {string} next */
  function setCause(next) {
    record(observer.takeRecords());
    cause = next;
  }
  /** @param {string} name @param {number} [detail] */
  const signal = (name, detail) => dispatchEvent(new CustomEvent(`sitegauge:${name}`, { detail, cancelable: true }));

  addEventListener("sitegauge:note", (event) => {
    const note = JSON.parse(/** @type {CustomEvent} */ (event).detail);
    if (note.cause) setCause(note.cause);
    else if (note.effect) heard.effects.add(note.effect);
    else if (note.request) heard.requests.push(note.request);
    else Object.assign(heard, note);
  });

  /** A press that came down elsewhere, since the control had moved, says nothing about the control. */
  let missed = false;
  addEventListener(
    "pointerdown",
    ({ clientX, clientY, isTrusted }) => {
      if (!armed || !isTrusted || !control?.isConnected) return;
      const hit = dom.hit(clientX, clientY, control);
      missed = !!hit && !dom.holds(control, hit) && !hit.closest("label") && !touched.has(control);
    },
    true,
  );

  /** Whether it is part of a small widget with a canvas. @param {Element} element */
  const isByCanvas = (element) =>
    dom.lineage(element).some((outer) => outer.querySelector("canvas") && outer.querySelectorAll("*").length < 60);

  /** Whether it changes by itself. The page's outermost elements often do, and excuse nothing. @param {Element} element */
  const isRestless = (element) => restless.has(element) && !element.matches("html, body");

  const isExpanded = () => control?.getAttribute("aria-expanded") === "true";

  /** Whether the click set something other than the control in motion, which may leave no trace once it ends. */
  function isAnimatedByClick() {
    const pageMoves = [...touched.values()].some((by) => by.has("page"));
    return document.getAnimations().some((animation) => {
      const target = animation.effect instanceof KeyframeEffect && animation.effect.target;
      if (
        !target ||
        animation instanceof CSSTransition ||
        animation.playState !== "running" ||
        before.animations.has(animation)
      )
        return false;
      const line = dom.lineage(target);
      const byClick =
        animation instanceof CSSAnimation ? line.some((outer) => touched.get(outer)?.has("click")) : !pageMoves;
      return byClick && before.scan.has(target) && !line.some((outer) => outer === control || isRestless(outer));
    });
  }

  function endAnimations() {
    setCause(cause);
    if (isAnimatedByClick()) heard.effects.add("pixels");
    return dom.finishAnimations();
  }

  /** A menu gives the focus back to its button, which libraries tint with an empty element. @param {Element} part */
  const isStateLayer = (part) =>
    part.matches("span:empty") &&
    getComputedStyle(part).position === "absolute" &&
    clicked.some((own) => own.contains(part));

  /** Whether it was an item of a list whose other items still show. @param {Element} gone @param {Map<Element, any>} now */
  function wasFilteredOut(gone, now) {
    const list = gone.parentElement ?? formerParents.get(gone);
    const isItem = (!!gone.className || gone.matches("li, tr, article")) && !gone.matches("[role=tabpanel]");
    if (!isItem || !(list instanceof Element) || !now.has(list) || list.contains(control)) return false;
    const isAlike = (/** @type {Element} */ other) =>
      other.tagName === gone.tagName && other.className === gone.className;
    return !!gone.textContent?.trim() && [...list.children].some((other) => now.has(other) && isAlike(other));
  }

  /** What differs from an earlier scan: the click's effects, and changes that nothing explains. @param {Map<Element, any>} earlier */
  function changesSince(earlier) {
    const [now, moving] = [scan.take(leftOut), sight.animated()];
    const causes = new Set([...touched.values()].flatMap((set) => [...set]));
    /** @type {Set<string>} */
    const effects = new Set();
    /** @type {Set<string>} */
    const unexplained = new Set();
    let revealed = 0;
    /** How what lies outside the control's group has changed. @type {Set<string>} */
    const outside = new Set();
    /** What has new words. @type {Element[]} */
    const worded = [];
    for (const [element, kind] of /** @type {[Element, string][]} */ (scan.compare(earlier, now))) {
      if (kind === "layout" && effects.has(kind) && outside.has("moved")) continue;
      const line = dom.lineage(element);
      const changed = line.find((outer) => touched.has(outer));
      const by = changed ? touched.get(changed) : undefined;
      const inControl =
        !!control && line.includes(control instanceof HTMLInputElement ? (control.parentElement ?? control) : control);
      const isRipple =
        (inControl || line.some((outer) => parts.has(outer))) &&
        kind === "content" &&
        !element.textContent?.trim() &&
        !element.closest("svg, img, i");
      const isTyping = element === control && element.matches("input:not([type=button]), textarea");
      const isTooltip =
        line.some((outer) => outer.matches(TOOLTIP) && !(control && dom.holds(outer, control))) && !now.has(element);
      if (isRipple || isTyping || isTooltip || (!by?.has("click") && line.some((outer) => moving.has(outer)))) continue;
      if (!inControl && isStateLayer(element)) continue;
      const isOutside = !before.group || !line.includes(before.group);
      if (kind === "layout") {
        if (isOutside && by?.has("click")) outside.add("moved");
        // What the page or the pointer changes can push anything around.
        if (by?.has("click") && !inControl && (changed === element || causes.size === 1)) effects.add(kind);
      } else if (by ? by.has("click") : causes.has("click") || !causes.size) {
        effects.add(kind);
        if (!earlier.has(element) && element.matches(CONTROLS)) revealed++;
        const gainedText = !!now.get(element)?.text && !earlier.get(element)?.text;
        if (!inControl && (gainedText || (!earlier.has(element) && element.matches("img, svg"))))
          outside.add("content");
        if (!inControl && kind !== "state" && now.get(element)?.text) worded.push(element);
        if (isOutside && !now.has(element)) outside.add(wasFilteredOut(element, now) ? "new" : "gone");
        else if (isOutside && !(kind === "state" && element.hasAttribute("aria-expanded"))) outside.add("new");
      } else if (changed && by?.has("page") && !line.some(isRestless)) {
        unexplained.add(dom.lineage(changed).map(dom.describe).slice(0, 3).join(" "));
      }
    }
    const isTab = !!control?.matches("[role=tab], [data-toggle], [data-bs-toggle]");
    // Two tabs may draw the very same rows.
    const isRedrawn =
      isTab &&
      !outside.has("gone") &&
      [...touched].some(
        ([element, by]) =>
          by.has("click") && !earlier.has(element) && now.has(element) && !before.group?.contains(element),
      );
    const showsNew = outside.has("new") || isRedrawn || (isTab && outside.has("moved") && !outside.has("gone"));
    const shown = {
      showsNew,
      alert: sight.alert(worded),
      revealedContent: outside.has("content"),
      message: sight.message(worded, [...touched.keys()]),
      lostMost: effects.size > 0 && scan.lostMost(earlier, now),
    };
    return { effects, unexplained: [...unexplained], revealed, shown, wrote: causes.has("click") };
  }

  /** What the control says about itself, and whether that is so. @param {Element} element */
  function describeControl(element) {
    const links = sight.reachableLinks(control);
    const panelShown = sight.isPanelShown(element);
    return {
      selected: element.matches(SELECTED),
      // Markup may show a first panel without marking its tab.
      newlySelected: element.matches(SELECTED) && !before.selected && (before.hadSelection || !panelShown),
      darkens: !before.isDark && scan.isDark(),
      expanded: isExpanded() && !before.expanded,
      panelShown,
      revealedLinks: [...links].filter((link) => !linksBeforePointer.has(link) && link !== element).length,
      concealedLinks: [...linksBeforePointer].filter((link) => !links.has(link)).length,
    };
  }

  observe();

  return {
    /** What restore.js holds the document against. */
    memory: () => ({ before, control, heard, leftOut, marks, touched }),
    isRestless,
    isStateLayer,
    isTooltip: (/** @type {Element} */ element) => element.matches(TOOLTIP),
    signal,

    /** Starts noting what the page changes by itself. */
    start() {
      signal("ask");
    },

    beThorough() {
      isThorough = true;
    },

    /** @param {null} _ @param {(Element | null)[]} elements */
    isByCanvas: (_, [element]) => !!element && isByCanvas(element),

    /** @param {null} _ @param {(HTMLElement | null)[]} elements */
    approach(_, [element]) {
      setCause("pointer");
      signal("disarm");
      control = element ?? null;
      armed = false;
      for (let root = element?.getRootNode(); root instanceof ShadowRoot; root = root.host.getRootNode()) {
        if (root.mode === "closed") dom.closedRoots.add(root);
      }
      linksBeforePointer = sight.reachableLinks(control);
      // A scripted dropdown may open on the focus that a click gives it, and closes when an item takes that away.
      const isItem = element?.closest("[role=listbox]") || document.activeElement === element?.closest(DROPDOWN);
      if (!isItem && !element?.matches(DROPDOWN)) element?.focus?.({ preventScroll: true });
    },

    async arm() {
      if (!reachesTop && !control) return;
      if (dom.finishAnimations()) await dom.nextFrame();
      observe();
      setCause("click");
      Object.assign(heard, { effects: new Set(), requests: [], playing: false, hurried: false, startedWorker: false });
      touched = new Map();
      restyled = [];
      armed = true;
      latest = undefined;
      missed = false;
      scrolled.clear();
      const links = control ? sight.reachableLinks(control) : new Set();
      if (!marks.length) {
        firstValues = new Map();
        clicked = [];
      }
      if (control) clicked.push(control);
      parts = new WeakSet();
      if (!marks.length) leftOut = dom.isLarge() && !isThorough ? scan.farParts() : new Set();
      before = {
        scan: scan.take(leftOut),
        animations: new Set(document.getAnimations()),
        links,
        url: location.href,
        title: document.title,
        expanded: isExpanded(),
        selected: !!control?.matches(SELECTED),
        hadSelection: !!control?.closest(GROUP)?.querySelector(SELECTED),
        isDark: scan.isDark(),
        group: control?.closest(GROUP) ?? control,
        entry: navigation?.currentEntry?.key,
        scroll: [scrollX, scrollY],
        focus: document.activeElement,
        row: sight.rowAround(control),
      };
      while (marks.length <= level) marks.push(before);
      // Added again each time, so that it stays the last to see a click.
      removeEventListener("click", sight.stayPut);
      addEventListener("click", sight.stayPut);
      signal("arm");
    },

    /** @param {number} ms How much of the page's time is to pass first. */
    async look(ms) {
      if (!armed) return null;
      const skipped = ms && signal("pass", ms) ? ms : 0;
      // Most animations have begun by now. Ending them first spares a second frame.
      const endedEarly = endAnimations();
      await dom.nextFrame();
      const endedLate = endAnimations();
      if (endedLate) await dom.nextFrame();
      const wasAnimated = endedEarly || endedLate;
      setCause(cause);
      // A timer can change a field's value, which no observer sees.
      if (wasAnimated || heard.busy) latest = undefined;
      signal("ask");
      latest ??= changesSince(before.scan);
      if (!latest.effects.size && !heard.hurried) {
        signal("hurry");
        if (heard.hurried) await dom.nextFrame();
        setCause(cause);
        latest ??= changesSince(before.scan);
      }
      const { effects, unexplained, revealed, shown, wrote } = latest;
      const moved = location.href.replace(/#$/, "") !== before.url.replace(/#$/, "");
      const state = control && {
        ...describeControl(control),
        ...shown,
        revealedControls: revealed,
        byMovingCanvas: heard.drawing && isByCanvas(control),
        showsPlaceholder:
          effects.size > 0 && quiet.signs().some((/** @type {Element} */ sign) => !before.scan.has(sign)),
        missed,
        startedWorker: heard.startedWorker,
      };
      const pageMoves = [...touched.values()].some((by) => by.has("page"));
      const focus = document.activeElement;
      if (moved) effects.add("url");
      if (state?.darkens && !effects.size) effects.add("pixels");
      if (
        Math.hypot(scrollX - before.scroll[0], scrollY - before.scroll[1]) > 1 &&
        !(pageMoves && !wrote && Math.abs(scrollY - before.scroll[1]) < 40)
      )
        effects.add("scroll");
      if ([...scrolled].some((element) => !restless.has(element)) && !pageMoves) effects.add("scroll");
      if (document.title !== before.title && wrote) effects.add("text");
      if (focus !== before.focus && focus !== control && focus?.matches("input, textarea, select, [contenteditable]"))
        effects.add("focus");
      const underPointer = [...before.links].filter(
        (link) => !linksBeforePointer.has(link) && control?.parentElement?.contains(link),
      );
      if (underPointer.length > 1 || (underPointer.length && control?.matches("[aria-haspopup], [aria-expanded]")))
        effects.add("hover-menu");
      const { requests, playing, busy, awaitsAnswer } = heard;
      const address = moved && window === top ? location.href : null;
      return {
        effects: [...effects, ...heard.effects],
        unexplained,
        requests,
        wrote,
        animated: wasAnimated,
        busy,
        awaitsAnswer,
        skipped,
        playing,
        address,
        control: state,
        revealed: [revealed, shown.revealedContent],
      };
    },

    /** Whether it lies under a panel with a button, which the steps have opened. @param {null} _ @param {(Element | null)[]} elements */
    isUnderOpenedPanel(_, [element]) {
      const { x = 0, y = 0, width = 0, height = 0 } = element?.getBoundingClientRect() ?? {};
      const hit = element && dom.hit(x + width / 2, y + height / 2, element);
      const isOpened = (/** @type {Element} */ outer) => !marks[0]?.scan.has(outer) && !outer.contains(element ?? null);
      return !!hit && !!marks[0] && !!dom.lineage(hit).findLast(isOpened)?.querySelector("button, [role=button]");
    },

    /** Whether the click restyled something that shows, but not on this screen. */
    restyledOffScreen: () => sight.restyledOffScreen(restyled),

    /** Takes the focus away, and names the parts of the screen that change by themselves. */
    async calm() {
      const focus = document.activeElement;
      // A dropdown that has the focus closes without it.
      if (focus instanceof HTMLElement && focus.ariaExpanded !== "true") focus.blur();
      await dom.nextFrame();
      scan.hideRipples();
      dom.finishAnimations();
      return sight.movingBoxes(dom.all("*").filter((part) => restless.has(part) || touched.get(part)?.has("page")));
    },

    /** Whether the clicks since the page was at rest have left a class or a style changed, outside their own controls. */
    hasRestyled() {
      const tokens = (/** @type {string | null} */ value) => (value ?? "").split(/\s+/).filter(Boolean).sort().join();
      const isOwn = (/** @type {Element} */ element) =>
        clicked.some((own) => own.contains(element) || (own.parentElement === element && element !== document.body)) ||
        !dom.shown(element);
      const isMarked = !!control?.matches(`${SELECTED}, [aria-checked=true], [aria-current], .active, .selected`);
      return (
        isMarked ||
        [...firstValues].some(
          ([element, values]) =>
            element.isConnected &&
            marks[0]?.scan.has(element) !== false &&
            !isOwn(element) &&
            [...values].some(([name, first]) => tokens(element.getAttribute(name)) !== tokens(first)),
        )
      );
    },

    /** Ends a watch, this many steps from the page's first state. What changes next is the page's own doing. @param {number | null} steps */
    rest(steps) {
      setCause("page");
      signal("disarm");
      armed = false;
      level = steps ?? 0;
      marks.splice(level);
      control = null;
    },
  };
})();
