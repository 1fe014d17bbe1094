// Looks for signs that a page follows the visitor's colour scheme. It runs in the page's own world.
(() => {
  /** @param {CSSStyleSheet | CSSGroupingRule} holder @returns {boolean} */
  function mentionsScheme(holder) {
    if ("media" in holder && /color-scheme/.test(holder.media.mediaText)) return true;
    try {
      return [...holder.cssRules].some((rule) => {
        if (rule instanceof CSSImportRule) return !!rule.styleSheet && mentionsScheme(rule.styleSheet);
        return rule instanceof CSSGroupingRule && mentionsScheme(rule);
      });
    } catch {
      // A sheet from another origin is closed to scripts, so only a look can tell. Fonts have no colours.
      return holder instanceof CSSStyleSheet && !/font/.test(holder.href ?? "");
    }
  }

  return {
    mayFollowScheme: () =>
      !!globalThis.__sitegaugeAsksScheme ||
      /dark/.test(getComputedStyle(document.documentElement).colorScheme) ||
      !!document.querySelector("meta[name=color-scheme][content*=dark]") ||
      [...document.styleSheets, ...document.adoptedStyleSheets].some(mentionsScheme),
  };
})();
