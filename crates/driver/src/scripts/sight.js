// What the watcher of a click asks of a document, and that needs no memory of it.
(() => {
  const { dom } = __sitegauge;
  const PANELS =
    "dialog, [role=dialog], [role=alertdialog], [role=menu], [role=listbox], [role=tabpanel], [role=tooltip]";
  const LIVE = "[aria-live]:not([aria-live=off]), [role=status], [role=alert], [role=log], output";
  const NOTICE = /toast|snack|alert|notice|flash|feedback|success|status/i;
  /** More than this is content, and no notice. */
  const NOTICE_PARTS = 3;
  const NOTICE_LETTERS = 200;
  const PLAYING = "canvas, video, iframe, marquee, progress, img[src*='.gif' i], svg:has(animate, animateTransform)";
  const LINKS = "a[href], [role=link], [role^=menuitem], [role=option]";

  /** A link to `#` that no script handles jumps to the top, which is its purpose only if it says so. @param {MouseEvent} event */
  function stayPut(event) {
    const link = event.composedPath().find((node) => node instanceof HTMLAnchorElement);
    if (link?.getAttribute("href")?.trim() === "#" && !/\b(top|up)\b|[↑▲]/i.test(link.outerHTML.slice(0, 600)))
      event.preventDefault();
  }

  /** Links that a click would reach without scrolling: all on a touch screen, where menus are judged, or else the control's neighbours. @param {Element | null} control */
  const reachableLinks = (control) =>
    new Set(
      (navigator.maxTouchPoints || innerWidth <= 480
        ? dom.all(LINKS)
        : [...(control?.parentElement?.querySelectorAll(LINKS) ?? [])].slice(0, 40)
      ).filter((link) => {
        const { x, y, width, height } = link.getBoundingClientRect();
        if (!width || y > innerHeight || y < -height || !dom.shown(link)) return false;
        const hit = dom.hit(x + width / 2, y + height / 2, link);
        return !!hit && dom.holds(link, hit);
      }),
    );

  /** Elements that an endless animation moves. */
  function animated() {
    const endless = dom
      .roots()
      .flatMap((root) => root.getAnimations())
      .filter((animation) => animation.effect?.getComputedTiming().endTime === Infinity);
    return new Set(endless.flatMap(({ effect }) => (effect instanceof KeyframeEffect && effect.target) || []));
  }

  /** Whether what a control names in `aria-controls` shows. Null if it names nothing. @param {Element} element */
  function isPanelShown(element) {
    const root = /** @type {Document | ShadowRoot} */ (element.getRootNode());
    const panels = (element.getAttribute("aria-controls") ?? "")
      .split(/\s+/)
      .flatMap((id) => (element.isConnected && root.getElementById(id)) || []);
    const isOpen = (/** @type {Element} */ part) => dom.shown(part) && part.getBoundingClientRect().height > 1;
    const clips = (/** @type {Element} */ part) => getComputedStyle(part).overflowY !== "visible" && !isOpen(part);
    const shows = (/** @type {Element} */ panel) =>
      !dom.lineage(panel).slice(0, 3).some(clips) && (isOpen(panel) || [...panel.querySelectorAll("*")].some(isOpen));
    return panels.length ? panels.some(shows) : null;
  }

  /** Whether these changes restyled something that shows, but not on this screen. @param {MutationRecord[]} restyled */
  function restyledOffScreen(restyled) {
    const looks = (/** @type {Element} */ element) => {
      dom.finishAnimations();
      const style = getComputedStyle(element);
      return [
        style.color,
        style.background,
        style.border,
        style.font,
        style.opacity,
        style.boxShadow,
        style.textDecoration,
      ].join();
    };
    return restyled.some(({ target, attributeName, oldValue }) => {
      if (!(target instanceof Element) || !attributeName || !dom.shown(target)) return false;
      const [box, value] = [target.getBoundingClientRect(), target.getAttribute(attributeName)];
      if (box.bottom > 0 && box.top < innerHeight) return false;
      const now = looks(target);
      target.setAttribute(attributeName, oldValue ?? "");
      const then = looks(target);
      if (value === null) target.removeAttribute(attributeName);
      else target.setAttribute(attributeName, value);
      return now !== then;
    });
  }

  /** Whether it shows nothing and takes no clicks, as the mount that a closed menu leaves behind. @param {Element} element */
  function isEmptyWrapper(element) {
    const { pointerEvents, backgroundColor, backgroundImage } = getComputedStyle(element);
    const { width, height } = element.getBoundingClientRect();
    const isClear = /, 0\)$/.test(backgroundColor) && backgroundImage === "none";
    const hasOwnText = [...element.childNodes].some((child) => child instanceof Text && !!child.data.trim());
    return element.localName === "div" && !hasOwnText && (!(width * height) || (isClear && pointerEvents === "none"));
  }

  /**
   * The short notice among the texts that a click brought up, if there is one.
   * @param {Element[]} worded @param {Element[]} changed All that the click touched.
   */
  function message(worded, changed) {
    const isPlain = (/** @type {Element} */ part) => !part.closest(`${PANELS}, a, button, label, td, th`);
    const plain = worded.filter(isPlain);
    const text = plain.map((part) => part.textContent?.trim()).join(" ");
    if (!plain[0] || plain.length > NOTICE_PARTS || text.length > NOTICE_LETTERS) return null;
    const line = dom
      .lineage(plain[0])
      .filter((outer) => !outer.matches("html, body"))
      .slice(0, 4);
    const isLive = (/** @type {Element} */ part) => dom.lineage(part).some((outer) => outer.matches(LIVE));
    const focus = document.activeElement;
    const hasFocus =
      !!focus &&
      (line.includes(focus) ||
        (focus.getAttribute("aria-describedby") ?? "")
          .split(/\s+/)
          .some((id) => id && line.some((outer) => outer.id === id)));
    return {
      text,
      looksLikeNotice: line.some((outer) => NOTICE.test(`${outer.id} ${outer.getAttribute("class")}`)),
      isAnnounced: hasFocus || plain.some(isLive) || changed.some(isLive),
    };
  }

  /** The start of the alert among the texts that a click brought up. @param {Element[]} worded */
  function alert(worded) {
    const [found] = worded.flatMap((part) => part.closest("[role=alert]") ?? []);
    return found instanceof HTMLElement ? found.innerText.replace(/\s+/g, " ").trim().slice(0, NOTICE_LETTERS) : null;
  }

  /** The parts of the screen that change by themselves. @param {Element[]} changing What the page has changed. */
  function movingBoxes(changing) {
    // Changing text pushes the rest of its line.
    const blocks = changing.map(
      (element) =>
        dom.lineage(element).find((outer) => !getComputedStyle(outer).display.startsWith("inline")) ?? element,
    );
    // A frame of the page's own, with nothing that plays, is as still as the rest.
    const isStill = (/** @type {Element} */ element) =>
      element instanceof HTMLIFrameElement &&
      element.contentDocument?.getAnimations().length === 0 &&
      !element.contentDocument.querySelector(PLAYING);
    const playing = dom.all(PLAYING).filter((element) => !isStill(element));
    return [...blocks, ...animated(), ...playing]
      .filter((element) => !element.matches("html, body"))
      .map((element) => element.getBoundingClientRect().toJSON());
  }

  /** Notes a control's row. What it returns gives that row's first parts, while the row keeps its place. @param {Element | null} control */
  function rowAround(control) {
    const row = control?.closest("tr, [role=row]");
    const [parts, previous] = [new Set(row ? [row, ...row.querySelectorAll("*")] : []), row?.previousElementSibling];
    return () => (row?.isConnected && row.previousElementSibling === previous ? parts : undefined);
  }

  return {
    alert,
    movingBoxes,
    rowAround,
    message,
    isEmptyWrapper,
    stayPut,
    reachableLinks,
    animated,
    isPanelShown,
    restyledOffScreen,
  };
})();
