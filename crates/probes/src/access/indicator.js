// Reads what focus does to the styles in and around an element.
(() => {
  const { dom } = __sitegauge;
  const PAINT = `color background-color background-image background-size background-position box-shadow text-shadow
    border-color border-width border-style border-radius text-decoration font-weight font-size font-style opacity filter
    transform scale translate rotate visibility display content clip clip-path width height inset fill stroke`.split(/\s+/);
  /** How many elements inside it, and beside it, are read. */
  const NEIGHBOURS = 12;
  /** How far from a box its shadow or outline may be painted. */
  const REACH = 24;

  /** @param {string} color */
  const isClear = (color) => /^rgba\(.*, 0\)$|\/ 0\)$/.test(color);

  /** @param {Element} element */
  const reveal = (element) => element.scrollIntoView({ block: "nearest", inline: "nearest", behavior: "instant" });

  /** Whether a visitor sees it where it is scrolled to now. @param {Element} element */
  function inSight(element) {
    const boxes = [...element.getClientRects()].filter((box) => box.width > 2 && box.height > 2);
    return dom.shown(element) && boxes.some((box) => box.right > 0 && box.bottom > 0 && box.left < innerWidth && box.top < innerHeight);
  }

  /** Whether nothing covers it. @param {Element} element */
  function onTop(element) {
    return inSight(element) && [...element.getClientRects()].some((box) => {
      const hit = dom.hit(box.x + box.width / 2, box.y + box.height / 2, element);
      return hit && dom.holds(element, hit);
    });
  }

  /** Whether some side of a ring this far outside its box escapes all clipping. @param {Element} element @param {number} distance */
  function hasRoom(element, distance) {
    const box = element.getBoundingClientRect();
    const room = { left: box.left, top: box.top, right: innerWidth - box.right, bottom: innerHeight - box.bottom };
    for (const outer of dom.lineage(element)) {
      const style = getComputedStyle(outer);
      if (style.clipPath !== "none" || style.maskImage !== "none") return false;
      if (outer === element || outer.matches("html, body") || (style.overflow === "visible" && !/paint|strict|content/.test(style.contain))) continue;
      const edge = outer.getBoundingClientRect();
      room.left = Math.min(room.left, box.left - edge.left - outer.clientLeft);
      room.top = Math.min(room.top, box.top - edge.top - outer.clientTop);
      room.right = Math.min(room.right, edge.left + outer.clientLeft + outer.clientWidth - box.right);
      room.bottom = Math.min(room.bottom, edge.top + outer.clientTop + outer.clientHeight - box.bottom);
    }
    return Object.values(room).some((side) => side >= distance);
  }

  /** The first colour behind it, or nothing where a picture lies between. @param {Element | null} element */
  function backdrop(element) {
    for (const style of (element ? dom.lineage(element) : []).map((outer) => getComputedStyle(outer))) {
      if (style.backgroundImage !== "none") return "";
      if (!isClear(style.backgroundColor)) return style.backgroundColor;
    }
    return "rgb(255, 255, 255)";
  }

  /** @param {CSSStyleDeclaration} style */
  function outline({ outlineStyle, outlineWidth, outlineColor, outlineOffset }) {
    const painted = outlineStyle !== "none" && parseFloat(outlineWidth) > 0 && !isClear(outlineColor);
    return painted ? [outlineStyle, outlineWidth, outlineColor, outlineOffset].join(" ") : "";
  }

  /** Every element whose look a style rule is likely to tie to this one's focus. @param {Element} element */
  function neighbourhood(element) {
    /** @param {Element} outer */
    const subtree = (outer) => [outer, ...[...(outer.shadowRoot ?? outer).querySelectorAll("*")].slice(0, NEIGHBOURS)];
    const beside = [];
    for (let next = element.nextElementSibling; next && beside.length < NEIGHBOURS; next = next.nextElementSibling) beside.push(...subtree(next));
    const labels = /** @type {HTMLInputElement} */ (element).labels ?? [];
    const before = element.previousElementSibling ? [element.previousElementSibling] : [];
    return [...new Set([...subtree(element), ...dom.lineage(element), ...beside.slice(0, NEIGHBOURS), ...before, ...labels])];
  }

  /** @param {Element} element @returns {Record<string, string>} */
  function look(element) {
    /** @type {Record<string, string>} */
    const values = {};
    for (const part of ["", "::before", "::after"]) {
      const style = getComputedStyle(element, part);
      if (part && style.content === "none") continue;
      values[`${part}outline`] = outline(style);
      for (const property of PAINT) values[part + property] = style.getPropertyValue(property);
    }
    return values;
  }

  /** Whether these new values of its own cannot fail to show. @param {Element} element @param {Record<string, string>} changed */
  function isCertain(element, changed) {
    const style = getComputedStyle(element);
    const behind = backdrop(dom.parent(element));
    /** @param {string} color */
    const standsOut = (color) => !isClear(color) && !color.replace("rgba", "rgb").startsWith(behind.slice(0, -1) || "none");
    const [, shadow = "", spread = "0"] = /^(.*?\)) 0px 0px [\d.]+px ([\d.]+)px$/.exec(changed["box-shadow"] ?? "") ?? [];
    const hasWords = [...element.childNodes].some((child) => child instanceof Text && child.data.trim());
    return onTop(element) && (
      (!!changed.outline && standsOut(style.outlineColor) && hasRoom(element, parseFloat(style.outlineOffset) + 1)) ||
      (+spread >= 1 && standsOut(shadow) && hasRoom(element, 1)) ||
      (hasWords && !!changed.color && !isClear(style.color) && style.webkitTextFillColor === style.color)
    );
  }

  /** The elements that focus was seen to change, for each stop. @type {WeakMap<Element, Element[]>} */
  const affected = new WeakMap();

  /** @param {HTMLElement} element */
  function focus(element) {
    element.focus({ preventScroll: true, focusVisible: true });
    return element.matches(":focus");
  }

  /** Lets scripts answer a change of focus, and skips the transitions that it began. @param {Element} element */
  async function settle(element) {
    const { port1, port2 } = new MessageChannel();
    await new Promise((resolve) => {
      port1.onmessage = resolve;
      port2.postMessage(null);
    });
    const roots = /** @type {(Document | ShadowRoot)[]} */ ([...new Set(dom.lineage(element).map((outer) => outer.getRootNode()))]);
    for (const animation of roots.flatMap((root) => root.getAnimations())) {
      if (animation.playbackRate !== 0 && Number.isFinite(animation.effect?.getComputedTiming().endTime)) animation.finish();
    }
  }

  /** @param {HTMLElement | null} element */
  async function restyling(element) {
    if (!element) return null;
    /** @type {Element[]} */
    const touched = [];
    const observer = new MutationObserver((records) => touched.push(...records.flatMap(({ target }) => dom.lineage(target).slice(0, 1))));
    const near = neighbourhood(element);
    element.blur();
    await settle(element);
    const atRest = near.map(look);
    for (const root of new Set([document, element.getRootNode()])) observer.observe(root, { subtree: true, childList: true, attributes: true });
    const took = focus(element);
    await settle(element);
    observer.disconnect();
    if (!took || !element.matches(":focus")) return null;
    const changes = near.map((other, at) => Object.entries(look(other)).filter(([name, value]) => atRest[at]?.[name] !== value));
    reveal(element);
    affected.set(element, [element, ...near.filter((_, at) => changes[at]?.length), ...touched]);
    // A script may paint a canvas, and the browser paints the parts of some fields, with no style to show for it.
    const paintsItself = touched.length > 0 || element.matches("canvas, canvas *, area, input, select, textarea");
    const answer = {
      changes: changes.flat().join() + (paintsItself ? "?" : ""),
      certain: isCertain(element, Object.fromEntries(changes[0] ?? [])),
      inSight: inSight(element),
    };
    element.blur();
    return answer;
  }

  return {
    /** Whether the focused element shows the browser's own ring, or a caret. @param {HTMLElement} element */
    ringed(element) {
      const style = getComputedStyle(element);
      const caret = element.matches(":read-write:not([type^=date], [type=time], [type=month], [type=week])") && !isClear(style.caretColor);
      const ring = style.outlineStyle === "auto" && !isClear(style.outlineColor);
      if (!caret && !ring) return false;
      reveal(element);
      return onTop(element) && (caret || hasRoom(element, parseFloat(style.outlineOffset) - 1));
    },

    /** @param {null} _ @param {(HTMLElement | null)[]} elements */
    async restyling(_, elements) {
      const answers = [];
      for (const element of elements) answers.push(await restyling(element));
      return answers;
    },

    /** Focuses an element and says where on the screen that could show. @param {null} _ @param {(HTMLElement | null)[]} elements */
    async stage(_, [element]) {
      if (!element || !focus(element)) return null;
      await settle(element);
      reveal(element);
      // Pages restyle their bars when they are scrolled.
      await dom.nextFrame();
      dom.finishAnimations();
      const boxes = (affected.get(element) ?? [element]).map((other) => other.getBoundingClientRect()).filter((box) => box.width || box.height);
      const [x, y] = [Math.min(...boxes.map((box) => box.left)), Math.min(...boxes.map((box) => box.top))].map((edge) => Math.max(0, Math.floor(edge - REACH)));
      const right = Math.min(innerWidth, Math.ceil(Math.max(...boxes.map((box) => box.right)) + REACH));
      const bottom = Math.min(innerHeight, Math.ceil(Math.max(...boxes.map((box) => box.bottom)) + REACH));
      const area = right > x && bottom > y ? { x, y, width: right - x, height: bottom - y } : { x: 0, y: 0, width: 0, height: 0 };
      const restless = document.getAnimations().some((animation) => animation.playState === "running") || [...document.querySelectorAll("video")].some((video) => !video.paused);
      return { area, restless };
    },

    /** @param {null} _ @param {(HTMLElement | null)[]} elements */
    async release(_, [element]) {
      element?.blur();
      if (element) await settle(element);
    },
  };
})();
