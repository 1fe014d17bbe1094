// Tells whether a page is what it was: a digest of its markup, and its reads made again.
(() => {
  /** Links that only name the build's scripts, whose code is compared file by file. */
  const SCRIPT_HINTS = "link[rel~=modulepreload], link[rel~=prefetch], link[rel~=preload][as=script]";
  /** Values that differ from load to load, or that hold ids which do. */
  const UNSTEADY = /^(nonce|integrity|id|for|aria-(controls|describedby|labelledby|owns|activedescendant))$/;

  /** @param {Element} element @param {Attr} attribute */
  function valueOf(element, { name, value }) {
    if (name === "value" && element.matches("input[type=hidden]")) return "";
    if (name === "content" && element.matches("meta[name*=csrf i], meta[name*=token i]")) return "";
    const plain = value.replaceAll(location.host, "");
    return UNSTEADY.test(name) ? plain.replace(/\d+|[:_«]r\w+[:_»]/g, "0") : plain;
  }

  /** @param {Node} node @param {string[]} parts */
  function describe(node, parts) {
    // A time or a count may move on, which changes no verdict.
    if (node instanceof Text) {
      const isCode = node.parentElement?.matches("script, style");
      parts.push(isCode ? node.data.replaceAll(location.host, "") : node.data.replace(/\d/g, "0"));
    }
    if (!(node instanceof Element) || node.matches(SCRIPT_HINTS)) return;
    if (node instanceof HTMLScriptElement && node.src.startsWith(`${location.origin}/`)) return;
    parts.push(`<${node.localName}`, ...[...node.attributes].map((it) => `${it.name}=${valueOf(node, it)}`));
    for (const child of [...(node.shadowRoot?.childNodes ?? []), ...node.childNodes]) describe(child, parts);
    if (node instanceof HTMLIFrameElement && node.contentDocument) {
      parts.push(node.contentDocument.documentElement.outerHTML);
    }
    parts.push(">");
  }

  return {
    /** The document and the browser, as one text that is the same on every load of the same page. */
    markup() {
      /** @type {string[]} */
      const parts = [navigator.userAgent, location.pathname];
      describe(document.documentElement, parts);
      let [low, high] = [0x811c9dc5, 0x01000193];
      const text = parts.join("\0");
      for (let at = 0; at < text.length; at++) {
        low = Math.imul(low ^ text.charCodeAt(at), 0x01000193);
        high = Math.imul(high ^ text.charCodeAt(at), 0x5bd1e995) ^ (high >>> 15);
      }
      return (high >>> 11) * 2 ** 32 + (low >>> 0);
    },

    /** @param {[{url: string, method: string, content_type: string | null, body: string}, boolean][]} questions */
    async ask(questions) {
      const asking = questions.map(async ([{ url, method, content_type, body }, isRead]) => {
        const headers = new Headers(content_type ? { "content-type": content_type } : {});
        const mode = isRead ? "cors" : "no-cors";
        await (await fetch(url, { method, headers, body: body || null, mode, cache: "no-store" })).arrayBuffer();
      });
      await Promise.allSettled(asking);
    },
  };
})();
