// Fetches another page of the site and lists its words. None of its scripts run, and nothing that it names is loaded.
(() => {
  const PATIENCE_MS = 2000;
  const MOST_TEXTS = 1000;

  /** @param {string} url @param {number} limit */
  async function read(url, limit) {
    // A redirect could lead to an address that safe mode forbids.
    const response = await fetch(url, { redirect: "manual", signal: AbortSignal.timeout(PATIENCE_MS) });
    if (!response.ok || !response.headers.get("content-type")?.includes("html")) return null;
    const html = await response.text();
    if (html.length > limit) return null;
    const { body } = new DOMParser().parseFromString(html, "text/html");
    body.querySelectorAll("script, style, noscript").forEach((code) => code.remove());
    const [texts, headings] = [new Set(), new Set()];
    const walker = document.createTreeWalker(body, NodeFilter.SHOW_TEXT | NodeFilter.SHOW_ELEMENT);
    while (texts.size < MOST_TEXTS && walker.nextNode()) {
      const node = walker.currentNode;
      const text = (node instanceof Element ? node.getAttribute("alt") : node.nodeValue)?.replace(/\s+/g, " ").trim();
      if (!text) continue;
      texts.add(text);
      if (node.parentElement?.closest("h1, h2, h3, h4, h5, h6, [role=heading]")) headings.add(text);
    }
    return texts.size ? { url, texts: [...texts], headings: [...headings] } : null;
  }

  return {
    /** @param {{urls: string[], limit: number}} asked */
    async read({ urls, limit }) {
      for (const url of urls) {
        const page = await read(url, limit).catch(() => null);
        if (page) return page;
      }
      return null;
    },
  };
})();
