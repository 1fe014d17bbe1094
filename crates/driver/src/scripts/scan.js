// Takes stock of what a document shows, and says how two such scans differ.
(() => {
  const { dom } = __sitegauge;
  const STATES = [
    "aria-expanded",
    "aria-selected",
    "aria-pressed",
    "aria-checked",
    "aria-current",
    "aria-sort",
    "aria-valuenow",
    "aria-invalid",
    "aria-label",
    "aria-disabled",
    "disabled",
    "open",
    "type",
    "src",
  ];
  const OVERLAY =
    "dialog, iframe, [popover], [role=dialog], [role=alertdialog], [role=menu], [role=listbox], [class*=dropdown-menu], [class*=modal]";

  const RIPPLE = "[class*=ripple i], [class*=waves-], [class*=-wave], [class*=p-ink], md-ripple";
  const TYPED = "textarea, input:read-write";
  const CONTROL = "a, button, input, label, [role], [tabindex]";

  /** @typedef {{text: string, state: string, box: DOMRect, value?: string}} Entry */
  /** @typedef {Map<Element, Entry>} Scan */

  /** @param {Element} element */
  function stateOf(element) {
    let state = "";
    if (element.hasAttributes()) {
      for (const name of element.getAttributeNames())
        if (STATES.includes(name)) state += `${name}=${element.getAttribute(name)};`;
      if (/^(active|on|checked|open)$/.test(element.getAttribute("data-state") ?? "")) state += "on;";
    }
    if (element instanceof HTMLInputElement) state += `${element.checked}${element.value}`;
    else if (element instanceof HTMLTextAreaElement || element instanceof HTMLSelectElement) state += element.value;
    else if (element instanceof HTMLMediaElement) state += `${element.muted}${element.volume}${element.playbackRate}`;
    return state;
  }

  /** The wave that a component library draws inside a control on any press. @param {Element} element */
  function isRipple(element) {
    const wave = element.closest(RIPPLE);
    return (
      !!wave && !wave.matches(CONTROL) && !wave.textContent?.trim() && !wave.querySelector(`svg, img, i, ${CONTROL}`)
    );
  }

  /** Whether nothing in it can show. @param {Element} element */
  const isUndrawn = (element) => !element.firstElementChild || getComputedStyle(element).display === "none";

  /** Visits every element, but for what lies in one that `visit` turns down. @param {(element: Element) => boolean} visit */
  function walk(visit) {
    /** @param {ParentNode} parent */
    const into = (parent) => {
      for (let child = parent.firstElementChild; child; child = child.nextElementSibling) if (visit(child)) into(child);
    };
    dom.roots().forEach(into);
  }

  return {
    isRipple,

    /** Hides the ripples that are still fading, which a picture would take for a change. */
    hideRipples() {
      for (const wave of dom.all(RIPPLE))
        if (wave instanceof HTMLElement && isRipple(wave)) wave.style.visibility = "hidden";
    },

    /** Whether most of the main content's text has gone between two scans. @param {Scan} before @param {Scan} after */
    lostMost(before, after) {
      const main = document.querySelector("main, [role=main]");
      const texts = [...before].filter(
        ([element, { text }]) => text && (!main || !element.isConnected || main.contains(element)),
      );
      return texts.filter(([element, { text }]) => after.get(element)?.text !== text).length * 2 > texts.length;
    },

    /**
     * What one scan shows and the other does not. Null if they show the same, though perhaps with other elements.
     * @param {Scan} before @param {Scan} after @param {(element: Element) => boolean} movesByItself
     */
    firstDifference(before, after, movesByItself) {
      // Empty spans are how libraries tint the control that has the focus.
      const isContent = (/** @type {[Element, Entry]} */ [element, { text }]) =>
        !element.closest("[role=tooltip]") && (!!text || !element.matches("span:empty"));
      const [then, now] = [[...before].filter(isContent), [...after].filter(isContent)];
      const isAlike = (/** @type {[Element, Entry]} */ [element, old], /** @type {number} */ place) => {
        const [other, entry] = now[place] ?? [];
        if (!entry || other?.localName !== element.localName) return false;
        const isInPlace = !old.text || Math.abs(entry.box.x - old.box.x) < 2;
        return (entry.text === old.text && entry.state === old.state && isInPlace) || movesByItself(element);
      };
      const [element, entry] = then.find((old, place) => !isAlike(old, place)) ?? now[then.length] ?? [];
      return element ? `${dom.describe(element)} ${entry?.text} ${entry?.state}` : null;
    },

    /** Whether the page's own backdrop is dark. */
    isDark() {
      const line = dom.lineage(document.querySelector("main, [role=main]") ?? document.body ?? document);
      const colors = line.map((part) => getComputedStyle(part).backgroundColor.match(/^rgb\((\d+), (\d+), (\d+)\)$/));
      const [, red, green, blue] = colors.find((color) => color) ?? [];
      return Number(red) + Number(green) + Number(blue) < 3 * 80;
    },

    /** The outermost parts of the page that lie over a screen away. */
    farParts() {
      /** @type {Set<Element>} */
      const far = new Set();
      const screen = innerHeight;
      walk((element) => {
        const { top, bottom, height } = element.getBoundingClientRect();
        if (height > 0 && (top > screen * 2 || bottom < -screen)) far.add(element);
        return !far.has(element) && (height > 0 || !isUndrawn(element));
      });
      return far;
    },

    /** Every element that shows. @param {Set<Element>} leftOut @returns {Scan} */
    take(leftOut) {
      /** @type {Scan} */
      const scan = new Map();
      const ripples = new Set(dom.all(RIPPLE).flatMap((wave) => [wave, ...wave.querySelectorAll("*")]));
      /** @param {Element} element */
      const note = (element) => {
        let text = "";
        for (let child = (element.shadowRoot ?? element).firstChild; child; child = child.nextSibling)
          if (child instanceof Text) text += child.data;
        const value = "value" in element && element.matches(TYPED) ? String(element.value) : undefined;
        scan.set(element, { text: text.trim(), state: stateOf(element), box: element.getBoundingClientRect(), value });
      };
      // A styled checkbox is often hidden behind its label, and still holds the state.
      const checked = new Set(dom.all("input:checked"));
      walk((element) => {
        if (leftOut.has(element)) return false;
        const shows = dom.shown(element);
        const isWave = ripples.has(element) && !element.firstChild?.nodeValue && isRipple(element);
        if ((shows && !isWave) || checked.has(element)) note(element);
        if (shows || !isUndrawn(element)) return true;
        for (const box of checked) if (box !== element && element.contains(box)) note(box);
        return false;
      });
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
      const looks = (entries) =>
        entries
          .map(([element, { text, state, box }]) =>
            [element.localName, element.className, text, state, box.x, box.y].join(),
          )
          .join();
      // Drawing the very same content again shows nothing new.
      const isRedrawn =
        gone.length === came.length && gone.every(([element]) => !element.isConnected) && looks(gone) === looks(came);
      const swapped = isRedrawn ? [] : [...gone, ...came];
      /** @type {[Element, string][]} */
      const changes = swapped.map(([element]) => [
        element,
        element.matches(OVERLAY)
          ? "overlay"
          : element.matches("[type=radio], [type=checkbox]") && !dom.shown(element)
            ? "state"
            : "content",
      ]);
      for (const [element, now] of after) {
        const then = before.get(element);
        if (!then) continue;
        if (then.text !== now.text) changes.push([element, "text"]);
        if (then.state !== now.state) changes.push([element, "state"]);
        const [a, b] = [then.box, now.box];
        if (
          Math.max(
            Math.abs(a.x - b.x),
            Math.abs(a.y - b.y),
            Math.abs(a.width - b.width),
            Math.abs(a.height - b.height),
          ) > 1.5
        )
          changes.push([element, "layout"]);
      }
      return changes;
    },
  };
})();
