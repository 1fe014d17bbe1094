// Reads what a page's style sheets declare, and turns on a dark theme that hangs on a class or an attribute.
(() => {
  const MOST_PROPERTIES = 2000;
  const FETCH_MS = 3000;
  const DARK_CLASS = /\.(dark|(?:[\w-]+[-_])?(?:dark[-_]?(?:mode|theme)|(?:theme|mode|scheme)[-_]+dark))(?![\w\\-])/i;
  const DARK_ATTRIBUTE = /\[([\w-]*(?:theme|mode|scheme)[\w-]*)[~*^]?="(dark)"\]/i;

  /**
   * A sheet's rules. Those of another origin are hidden, but its server often lets a script fetch them.
   * @param {CSSStyleSheet} sheet
   * @returns {Promise<CSSRuleList | undefined>}
   */
  async function rulesOf(sheet) {
    try {
      return sheet.cssRules;
    } catch {
      const copy = await fetch(sheet.href ?? "", { cache: "force-cache", signal: AbortSignal.timeout(FETCH_MS) })
        .then(async (response) => new CSSStyleSheet().replace(await response.text()))
        .catch(() => undefined);
      return copy?.cssRules;
    }
  }

  /** @param {(Document | ShadowRoot)[]} roots */
  function customProperties(roots) {
    const hosts = roots.slice(1, 4).map((root) => /** @type {ShadowRoot} */ (root).host);
    /** @type {Map<string, string>} */
    const found = new Map();
    for (const element of [document.body, document.documentElement, ...hosts]) {
      for (const [name, value] of element?.computedStyleMap() ?? []) {
        const text = name.startsWith("--") && !found.has(name) ? String(value).trim() : "";
        if (text && text.length <= 300 && found.size < MOST_PROPERTIES) found.set(name, text);
      }
    }
    return Object.fromEntries(found);
  }

  return {
    /** @param {string[]} failed addresses of sheets that did not load */
    async read(failed) {
      const roots = __sitegauge.dom.roots();
      /** @type {Map<string, number>} */
      const media = new Map();
      /** @type {Map<string, number>} */
      const switches = new Map();
      /** @type {string[]} */
      const unread = [];
      /** @type {(counts: Map<string, number>, key: string | undefined, more: number) => unknown} */
      const count = (counts, key, more) => key && counts.set(key, (counts.get(key) ?? 0) + more);
      const sheets = new Set(roots.flatMap((root) => [...root.styleSheets, ...root.adoptedStyleSheets]));
      /** @param {CSSRuleList} rules */
      const visit = (rules) => {
        for (const rule of rules) {
          if (rule instanceof CSSImportRule && rule.styleSheet) sheets.add(rule.styleSheet);
          if (rule instanceof CSSMediaRule) count(media, rule.conditionText, rule.cssRules.length);
          if (rule instanceof CSSStyleRule) {
            count(
              switches,
              (DARK_ATTRIBUTE.exec(rule.selectorText) ?? DARK_CLASS.exec(rule.selectorText))?.[0],
              rule.style.length,
            );
          }
          if (rule instanceof CSSGroupingRule || rule instanceof CSSStyleRule) visit(rule.cssRules);
        }
      };
      for (const sheet of sheets) {
        if (failed.includes(sheet.href ?? "")) continue;
        const rules = await rulesOf(sheet);
        count(media, sheet.media.mediaText, rules?.length ?? 1);
        if (rules) visit(rules);
        else unread.push(sheet.href ?? "");
      }
      // A colour that is fading in is neither the old one nor the new.
      for (const running of roots.flatMap((root) => root.getAnimations()))
        if (running instanceof CSSTransition) running.finish();
      const schemes = `${getComputedStyle(document.documentElement).colorScheme} ${
        document.querySelector("meta[name=color-scheme]")?.getAttribute("content") ?? ""
      }`;
      return {
        properties: customProperties(roots),
        media: Object.fromEntries(media),
        bothSchemes: schemes.includes("light") && schemes.includes("dark"),
        darkSwitch: [...switches].sort((first, second) => second[1] - first[1])[0]?.[0] ?? null,
        unread,
      };
    },

    /** @param {string} selector what `read` gave as `darkSwitch` */
    async darken(selector) {
      const attribute = DARK_ATTRIBUTE.exec(selector);
      const still = new CSSStyleSheet();
      still.replaceSync("*, ::before, ::after { transition: none !important }");
      document.adoptedStyleSheets.push(still);
      for (const element of [document.documentElement, document.body]) {
        if (attribute) {
          element?.setAttribute(attribute[1], attribute[2]);
        } else {
          element?.classList.remove(selector.slice(1).replace(/dark/i, "light"));
          element?.classList.add(selector.slice(1));
        }
      }
      await __sitegauge.dom.nextFrame();
      return null;
    },
  };
})();
