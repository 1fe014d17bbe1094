// Finds what moves or sounds by itself for long.
(() => {
  const { dom, marks } = __sitegauge;
  /** WCAG 2.2.2 and 1.4.2 allow this long. */
  const MOVING_MS = 5000;
  const SOUNDING_SECONDS = 3;
  /** Anything smaller that has no words is a spinner or a dot, which says that something is going on. */
  const SMALL = 64;
  const WAITING =
    "[role=progressbar], [aria-busy=true], [class*=spin], [class*=load], [class*=skeleton i], [class*=placeholder], [class*=progress]";
  const REDUCED = /prefers-reduced-motion/;

  /** @type {Map<Element, {isSound: boolean, hasControls: boolean, heedsPreference: boolean | null}>} */
  const found = new Map();

  /** Selectors of the rules that set an animation for one preference. @param {CSSRuleList} rules @param {boolean} isWithin @returns {string[]} */
  function byPreference(rules, isWithin) {
    return [...rules].flatMap((rule) => {
      if (rule instanceof CSSStyleRule)
        return isWithin && rule.style.cssText.includes("animation")
          ? [rule.selectorText.replace(/::?(before|after)/g, "")]
          : [];
      const asks = rule instanceof CSSMediaRule && REDUCED.test(rule.conditionText);
      return rule instanceof CSSGroupingRule ? byPreference(rule.cssRules, isWithin || asks) : [];
    });
  }

  /** Null if a sheet that may say so cannot be read. @param {Element} element */
  function heeds(element) {
    const root = /** @type {Document | ShadowRoot} */ (element.getRootNode());
    try {
      const sheets = [...root.styleSheets, ...root.adoptedStyleSheets];
      const selectors = sheets.flatMap((sheet) => byPreference(sheet.cssRules, REDUCED.test(sheet.media.mediaText)));
      return selectors.flatMap((list) => list.split(/,(?![^(]*\))/)).some((one) => !one.trim() || element.matches(one));
    } catch {
      return null;
    }
  }

  /** @param {Element} element */
  function draws(element) {
    const { width, height } = element.getBoundingClientRect();
    const isLarge = Math.max(width, height) > SMALL || /\p{L}{2}/u.test(element.textContent ?? "");
    return isLarge && dom.shown(element) && !element.closest(WAITING);
  }

  /** What a script pushes along frame after frame, or tick after tick. */
  async function pushed() {
    /** @type {Map<Element, number>} */
    const counts = new Map();
    const observer = new MutationObserver((records) => {
      for (const target of new Set(records.map((record) => record.target)))
        if (target instanceof Element) counts.set(target, (counts.get(target) ?? 0) + 1);
    });
    observer.observe(document, { subtree: true, attributeFilter: ["style"] });
    await dom.pause(60);
    // An entrance is over within this time. Most pages have nothing to watch for that long.
    for (let round = 0; round < 4 && counts.size; round++) {
      counts.clear();
      await dom.pause(400);
    }
    observer.disconnect();
    return [...counts].filter(([, count]) => count > 1).map(([element]) => element);
  }

  return {
    async markMoving() {
      /** @param {Element} element @param {boolean | null} heedsPreference */
      const moves = (element, heedsPreference) =>
        draws(element) &&
        found.set(element, { isSound: false, hasControls: element.hasAttribute("controls"), heedsPreference });
      for (const animation of dom.roots().flatMap((root) => root.getAnimations())) {
        const target = animation.effect instanceof KeyframeEffect && animation.effect.target;
        const isLong = Number(animation.effect?.getComputedTiming().activeDuration) > MOVING_MS;
        if (
          target &&
          isLong &&
          animation.playState === "running" &&
          animation.timeline instanceof DocumentTimeline &&
          !(animation instanceof CSSTransition)
        )
          moves(target, animation instanceof CSSAnimation ? heeds(target) : null);
      }
      for (const element of await pushed()) moves(element, null);
      for (const media of dom.all("audio, video").filter((element) => element instanceof HTMLMediaElement)) {
        const seconds = media.loop ? Infinity : media.duration;
        if (media.paused && !(media.autoplay && media.ended)) continue;
        const hasSound =
          media instanceof HTMLAudioElement || /** @type {any} */ (media).webkitAudioDecodedByteCount > 0;
        if (hasSound && !media.muted && media.volume > 0 && seconds > SOUNDING_SECONDS)
          found.set(media, { isSound: true, hasControls: media.controls && dom.shown(media), heedsPreference: null });
        else if (media instanceof HTMLVideoElement && seconds * 1000 > MOVING_MS) moves(media, null);
      }
      return marks.set(found.keys());
    },

    /** @param {null} _ @param {Element[]} elements */
    motion: (_, elements) => elements.map((element) => found.get(element) ?? null),
  };
})();
