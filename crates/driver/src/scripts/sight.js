// What the watcher of a click asks of a document, and that needs no memory of it.
(() => {
  const { dom } = __sitegauge;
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

  return { isEmptyWrapper, stayPut, reachableLinks, animated, isPanelShown, restyledOffScreen };
})();
