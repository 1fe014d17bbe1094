// Takes stock of what a document shows, and says how two such scans differ.
(() => {
  const { dom } = __sitegauge;
  const STATES = ["aria-expanded", "aria-selected", "aria-pressed", "aria-checked", "aria-current", "aria-sort", "aria-valuenow", "aria-invalid", "aria-label", "aria-disabled", "disabled", "open", "type", "src"];
  const OVERLAY = "dialog, iframe, [popover], [role=dialog], [role=alertdialog], [role=menu], [role=listbox], [class*=dropdown-menu], [class*=modal]";

  /** @typedef {{text: string, state: string, box: DOMRect}} Entry */
  /** @typedef {Map<Element, Entry>} Scan */

  /** @param {Element} element */
  function stateOf(element) {
    let state = "";
    if (element.hasAttributes()) {
      for (const name of element.getAttributeNames()) if (STATES.includes(name)) state += `${name}=${element.getAttribute(name)};`;
      if (/^(active|on|checked|open)$/.test(element.getAttribute("data-state") ?? "")) state += "on;";
    }
    if (element instanceof HTMLInputElement) state += `${element.checked}${element.value}`;
    else if (element instanceof HTMLTextAreaElement || element instanceof HTMLSelectElement) state += element.value;
    else if (element instanceof HTMLMediaElement) state += `${element.muted}${element.volume}${element.playbackRate}`;
    return state;
  }

  return {
    /** Every element that shows. @returns {Scan} */
    take() {
      /** @type {Scan} */
      const scan = new Map();
      for (const element of dom.all("*")) {
        // A styled checkbox is often hidden behind its label, and still holds the state.
        if (!dom.shown(element) && !(element instanceof HTMLInputElement && element.checked)) continue;
        let text = "";
        for (let child = (element.shadowRoot ?? element).firstChild; child; child = child.nextSibling) if (child instanceof Text) text += child.data;
        scan.set(element, { text: text.trim(), state: stateOf(element), box: element.getBoundingClientRect() });
      }
      return scan;
    },

    /**
     * Each element that differs, with the kind of effect that this would be.
     * @param {Scan} before @param {Scan} after @returns {[Element, string][]}
     */
    compare(before, after) {
      const gone = [...before].filter(([element]) => !after.has(element));
      const came = [...after].filter(([element]) => !before.has(element));
      /** @param {[Element, Entry][]} entries */
      const looks = (entries) => entries.map(([element, { text, state, box }]) => [element.localName, element.className, text, state, box.x, box.y].join()).join();
      // Drawing the very same content again shows nothing new.
      const swapped = gone.length === came.length && looks(gone) === looks(came) ? [] : [...gone, ...came];
      /** @type {[Element, string][]} */
      const changes = swapped.map(([element]) => [element, element.matches(OVERLAY) ? "overlay" : "content"]);
      for (const [element, now] of after) {
        const then = before.get(element);
        if (!then) continue;
        if (then.text !== now.text) changes.push([element, "text"]);
        if (then.state !== now.state) changes.push([element, "state"]);
        const [a, b] = [then.box, now.box];
        if (Math.max(Math.abs(a.x - b.x), Math.abs(a.y - b.y), Math.abs(a.width - b.width), Math.abs(a.height - b.height)) > 1.5) changes.push([element, "layout"]);
      }
      return changes;
    },
  };
})();
