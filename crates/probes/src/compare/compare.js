// Stills a page and reads its styles for a comparison.
(() => {
  const { dom } = __sitegauge;
  const PATIENCE_MS = 4000;
  const THUMBNAIL = 8;
  const STATE = /:(hover|focus|active)(-visible|-within)?(?![\w-])/g;

  const caret = new CSSStyleSheet();
  caret.replaceSync(":focus { caret-color: transparent !important }");

  const instant = new CSSStyleSheet();
  instant.replaceSync("*, ::before, ::after { transition: none !important }");

  /** @type {Map<string, string>} */
  const thumbnails = new Map();

  /** @type {Map<Element, string | null>} */
  let classes = new Map();

  /** A picture in a few pixels, if its origin lets it be read. @param {HTMLImageElement} image */
  function thumbnail(image) {
    if (!image.complete || !image.currentSrc) return undefined;
    if (!image.naturalWidth && !/svg/.test(image.currentSrc)) return "";
    if (thumbnails.has(image.currentSrc)) return thumbnails.get(image.currentSrc);
    const context = new OffscreenCanvas(THUMBNAIL, THUMBNAIL).getContext("2d", { willReadFrequently: true });
    if (!context) return undefined;
    try {
      context.imageSmoothingQuality = "medium";
      context.drawImage(image, 0, 0, THUMBNAIL, THUMBNAIL);
      const channels = [...context.getImageData(0, 0, THUMBNAIL, THUMBNAIL).data];
      thumbnails.set(image.currentSrc, channels.map((channel) => channel.toString(16).padStart(2, "0")).join(""));
    } catch {
      return undefined;
    }
    return thumbnails.get(image.currentSrc);
  }

  /** The children in the flat tree, through open shadow roots. @param {Element} element */
  function children(element) {
    const assigned = element instanceof HTMLSlotElement && element.assignedNodes().length > 0;
    return assigned ? element.assignedElements() : [...(element.shadowRoot ?? element).children];
  }

  /** Every rule of the sheets that can be read. @returns {CSSRule[]} */
  function allRules() {
    /** @type {(CSSStyleSheet | CSSGroupingRule)[]} */
    const holders = [...new Set(dom.roots().flatMap((root) => [...root.styleSheets, ...root.adoptedStyleSheets]))];
    const rules = [];
    for (const holder of holders) {
      try {
        for (const rule of holder.cssRules) {
          rules.push(rule);
          if (rule instanceof CSSImportRule && rule.styleSheet) holders.push(rule.styleSheet);
          else if ("cssRules" in rule) holders.push(/** @type {CSSGroupingRule} */ (rule));
        }
      } catch {
        // A sheet from another origin is closed to scripts.
      }
    }
    return rules;
  }

  /** A rule's selectors, with those of the rules that it is nested in. @param {CSSStyleRule} rule @returns {string[]} */
  function selectors(rule) {
    let outer = rule.parentRule;
    while (outer && !(outer instanceof CSSStyleRule)) outer = outer.parentRule;
    const around = outer ? `:is(${selectors(outer).join()})` : ":root";
    return rule.selectorText.split(/,(?![^(]*\))/).map((selector) => selector.replaceAll("&", around).trim());
  }

  /** @param {string} selector */
  function isValid(selector) {
    return (
      /[^\s>+~]$/.test(selector) &&
      selector.split("(").length === selector.split(")").length &&
      CSS.supports(`selector(${selector})`)
    );
  }

  return {
    nextFrame: () => dom.nextFrame(),

    /** Keeps transitions from starting, or ends that. @param {boolean} isNumb */
    async numb(isNumb) {
      if (!isNumb) await dom.nextFrame();
      const others = document.adoptedStyleSheets.filter((sheet) => sheet !== instant);
      document.adoptedStyleSheets = isNumb ? [...others, instant] : others;
    },

    noteClasses() {
      classes = new Map([...document.querySelectorAll("*")].map((element) => [element, element.getAttribute("class")]));
    },

    undoSwitch() {
      const changed = [...classes].filter(([element, noted]) => element.getAttribute("class") !== noted);
      if (!changed.some(([element]) => element === document.body || element === document.documentElement)) return false;
      for (const [element, noted] of changed) element.setAttribute("class", noted ?? "");
      return true;
    },

    fonts: () =>
      ["loaded", "error"].map((status) =>
        [...document.fonts]
          .filter((font) => font.status === status)
          .map((font) => font.family.replace(/^"|"$/g, "").toLowerCase()),
      ),

    async still() {
      if (document.fonts.status === "loading") await Promise.race([document.fonts.ready, dom.pause(PATIENCE_MS)]);
      if (!document.adoptedStyleSheets.includes(caret)) document.adoptedStyleSheets.push(caret);
      // The end of one transition can start another, on a child that inherits the value.
      for (let round = 0; round < 8; round++) {
        const running = dom.roots().flatMap((root) => root.getAnimations());
        const timed = running.filter(
          (animation) => animation.playState === "running" && animation.timeline instanceof DocumentTimeline,
        );
        for (const animation of timed) {
          if (animation.playbackRate !== 0 && animation.effect?.getComputedTiming().endTime !== Infinity) {
            animation.finish();
          } else {
            animation.pause();
            animation.currentTime = 0;
          }
        }
        if (timed.length === 0) break;
      }
      for (const drawing of dom.all("svg:has(animate, animateTransform, animateMotion)")) {
        if (!(drawing instanceof SVGSVGElement)) continue;
        drawing.pauseAnimations();
        drawing.setCurrentTime(0);
      }
      for (const video of dom.all("video").filter((element) => element instanceof HTMLVideoElement)) {
        video.pause();
        video.currentTime = 0;
      }
    },

    /** @param {string[]} properties */
    computed(properties) {
      /** @type {Map<string, number>} */
      const rows = new Map();
      const elements = [];
      /** @type {Element[]} */
      const stack = [document.documentElement];
      for (let element; (element = stack.pop());) {
        let row = null;
        if (element.checkVisibility()) {
          const styles = element.computedStyleMap();
          const values = properties.map((property) => String(styles.get(property)));
          const picture = element instanceof HTMLImageElement ? thumbnail(element) : undefined;
          const key = (picture === undefined ? values : [...values, picture]).join("\n");
          row = rows.get(key) ?? rows.size;
          rows.set(key, row);
        }
        elements.push([element.localName, row]);
        for (const child of children(element).reverse()) stack.push(child);
      }
      return { elements, rows: [...rows.keys()].map((key) => key.split("\n")) };
    },

    rules() {
      /** @type {Record<string, number>} */
      const variables = Object.create(null);
      /** @type {Record<string, number>} */
      const media = Object.create(null);
      /** @type {Record<string, Set<string>>} */
      const subjects = { hover: new Set(), focus: new Set(), active: new Set() };
      /** @type {[string, string][]} */
      const ofViewport = [];
      for (const rule of allRules()) {
        if (rule instanceof CSSMediaRule) media[rule.conditionText] = (media[rule.conditionText] ?? 0) + 1;
        if (!(rule instanceof CSSStyleRule)) continue;
        for (const name of rule.style) {
          const written = rule.style.getPropertyValue(name);
          if (/^[\d.]+[sld]?v[hw]$/.test(written)) ofViewport.push([name, written]);
          if (!name.startsWith("--")) continue;
          const value = [...written.replace(/\s/g, "")];
          variables[name] = value.reduce(
            (digest, letter) => (digest * 31 + letter.charCodeAt(0)) >>> 0,
            variables[name] ?? 7,
          );
        }
        for (const selector of rule.selectorText.match(STATE) ? selectors(rule) : []) {
          for (const { 1: state, 2: variant, index } of selector.matchAll(STATE)) {
            // Only controls take the focus, but whatever holds one can answer to it.
            if (state !== "focus" || variant === "-within")
              subjects[state].add(selector.slice(0, index).replace(STATE, ""));
          }
        }
      }
      const valid = Object.entries(subjects).map(([state, found]) => [state, [...found].filter(isValid)]);
      return { variables, media, of_viewport: ofViewport, subjects: Object.fromEntries(valid) };
    },
  };
})();
