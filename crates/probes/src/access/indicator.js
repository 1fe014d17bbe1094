// Reads what focus does to the styles in and around an element.
(() => {
  const { dom } = __sitegauge;
  const PAINT = `color background-color background-image background-size background-position box-shadow text-shadow
    border-color border-width border-style border-radius text-decoration font-weight font-size font-style opacity filter
    transform scale translate rotate visibility display content clip clip-path width height inset fill stroke`.split(
    /\s+/,
  );
  /** How many elements inside it, and beside it, are read. */
  const NEIGHBOURS = 12;
  /** How far from a box its shadow or outline may be painted. */
  const REACH = 24;

  /** @param {string} color */
  const isClear = (color) => /^rgba\(.*, 0\)$|\/ 0\)$/.test(color);

  /** Whether a visitor sees it where it is scrolled to now. @param {Element} element */
  function inSight(element) {
    const boxes = [...element.getClientRects()].filter((box) => box.width > 2 && box.height > 2);
    return (
      dom.shown(element) &&
      boxes.some((box) => box.right > 0 && box.bottom > 0 && box.left < innerWidth && box.top < innerHeight)
    );
  }

  /** Whether nothing covers it. @param {Element} element */
  function onTop(element) {
    return (
      inSight(element) &&
      [...element.getClientRects()].some((box) => {
        const hit = dom.hit(box.x + box.width / 2, box.y + box.height / 2, element);
        return hit && dom.holds(element, hit);
      })
    );
  }

  /** Ends any smooth scroll, and brings an element clear of bars at the screen's edges. @param {Element} element */
  function reveal(element) {
    scrollBy({ top: 0, behavior: "instant" });
    if (!onTop(element)) element.scrollIntoView({ block: "center", inline: "nearest", behavior: "instant" });
  }

  /** Whether some side of a ring this far outside its box escapes all clipping. @param {Element} element @param {number} distance */
  function hasRoom(element, distance) {
    const box = element.getBoundingClientRect();
    const room = { left: box.left, top: box.top, right: innerWidth - box.right, bottom: innerHeight - box.bottom };
    for (const outer of dom.lineage(element)) {
      const style = getComputedStyle(outer);
      if (style.clipPath !== "none" || style.maskImage !== "none") return false;
      if (
        outer === element ||
        outer.matches("html, body") ||
        (style.overflow === "visible" && !/paint|strict|content/.test(style.contain))
      )
        continue;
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
    for (let next = element.nextElementSibling; next && beside.length < NEIGHBOURS; next = next.nextElementSibling)
      beside.push(...subtree(next));
    const labels = /** @type {HTMLInputElement} */ (element).labels ?? [];
    const before = element.previousElementSibling ? [element.previousElementSibling] : [];
    return [
      ...new Set([...subtree(element), ...dom.lineage(element), ...beside.slice(0, NEIGHBOURS), ...before, ...labels]),
    ];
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

  /** @param {Element} element */
  const hasWords = (element) => [...element.childNodes].some((child) => child instanceof Text && child.data.trim());

  /** The few values of an element, and of the first words in it, whose change may settle the matter. @param {Element} element */
  function essentials(element) {
    const style = getComputedStyle(element);
    const worded = [element, ...element.querySelectorAll("*")].find((inner) => hasWords(inner) && inSight(inner));
    const text = worded && getComputedStyle(worded);
    return {
      outline: outline(style),
      shadow: style.boxShadow,
      words: text ? [text.webkitTextFillColor, text.textDecorationLine, backdrop(worded)].join() : "",
    };
  }

  /** Whether a focused element cannot fail to look different. @param {Element} element @param {ReturnType<typeof essentials>} atRest */
  function isCertain(element, atRest) {
    const [now, style, behind] = [essentials(element), getComputedStyle(element), backdrop(dom.parent(element))];
    /** @param {string} color */
    const standsOut = (color) =>
      !isClear(color) && !(behind && color.replace("rgba", "rgb").startsWith(behind.slice(0, -1)));
    const [, shadow = "", spread = "0"] = /(\w+\([^)]*\)) 0px 0px [\d.]+px ([\d.]+)px$/.exec(now.shadow) ?? [];
    return (
      onTop(element) &&
      ((!!now.outline &&
        now.outline !== atRest.outline &&
        standsOut(style.outlineColor) &&
        hasRoom(element, parseFloat(style.outlineOffset) + 1)) ||
        (now.shadow !== atRest.shadow && +spread >= 1 && standsOut(shadow) && hasRoom(element, 1)) ||
        (!!now.words && !!atRest.words && now.words !== atRest.words))
    );
  }

  /** The elements that focus was seen to change, for each stop. @type {WeakMap<Element, Element[]>} */
  const affected = new WeakMap();

  /** @param {HTMLElement} element */
  async function focus(element) {
    element.focus({ preventScroll: true });
    await settle(element);
    return element.matches(":focus");
  }

  /** @param {HTMLElement} element */
  function release(element) {
    element.blur();
    return settle(element);
  }

  /** Lets scripts answer a change of focus, and skips the transitions that it began. @param {Element} element */
  async function settle(element) {
    await Promise.resolve();
    const roots = /** @type {(Document | ShadowRoot)[]} */ ([
      ...new Set(dom.lineage(element).map((outer) => outer.getRootNode())),
    ]);
    for (const animation of roots.flatMap((root) => root.getAnimations())) {
      if (animation.playbackRate !== 0 && Number.isFinite(animation.effect?.getComputedTiming().endTime))
        animation.finish();
    }
  }

  /** Notes the elements that scripts change, until it is stopped. @param {Element[]} elements */
  function watch(elements) {
    /** @type {Element[]} */
    const touched = [];
    const observer = new MutationObserver((records) =>
      touched.push(...records.flatMap(({ target }) => dom.lineage(target).slice(0, 1))),
    );
    for (const root of new Set([document, ...elements.map((element) => element.getRootNode())])) {
      observer.observe(root, { subtree: true, childList: true, attributes: true });
    }
    return () => (observer.disconnect(), touched);
  }

  /** @param {HTMLElement | null} element */
  async function restyling(element) {
    if (!element) return null;
    await release(element);
    reveal(element);
    const atRest = essentials(element);
    const stop = watch([element]);
    const took = await focus(element);
    const touched = stop();
    if (!took) return null;
    reveal(element);
    const answer = { changes: "", certain: isCertain(element, atRest), inSight: inSight(element) };
    const near = answer.certain ? [] : neighbourhood(element);
    const focused = near.map(look);
    await release(element);
    const changes = near
      .map(look)
      .map((values, at) =>
        Object.entries({ ...values, ...focused[at] }).filter(([name]) => values[name] !== focused[at]?.[name]),
      );
    affected.set(element, [element, ...near.filter((_, at) => changes[at]?.length), ...touched]);
    // A script may paint a canvas, and the browser paints the parts of some fields, with no style to show for it.
    const paintsItself = touched.length > 0 || element.matches("canvas, canvas *, area, input, select, textarea");
    return { ...answer, changes: changes.flat().join() + (paintsItself ? "?" : "") };
  }

  /** What scripts change a frame after these elements had the focus. @param {HTMLElement[]} elements */
  async function lateChanges(elements) {
    const stop = watch(elements);
    for (const element of elements) element.focus({ preventScroll: true });
    await dom.nextFrame();
    return stop();
  }

  return {
    /** Whether the focused element shows the browser's own ring, or a caret. @param {HTMLElement} element */
    ringed(element) {
      const style = getComputedStyle(element);
      const caret =
        element.matches(":read-write:not([type^=date], [type=time], [type=month], [type=week])") &&
        !isClear(style.caretColor);
      const ring = style.outlineStyle === "auto" && !isClear(style.outlineColor);
      if (!caret && !ring) return false;
      reveal(element);
      return onTop(element) && (caret || hasRoom(element, parseFloat(style.outlineOffset) - 1));
    },

    /** @param {null} _ @param {(HTMLElement | null)[]} elements */
    async restyling(_, elements) {
      /** @type {Awaited<ReturnType<typeof restyling>>[]} */
      const answers = [];
      for (const element of elements) answers.push(await restyling(element));
      // Scrolling sets off scripts of its own.
      await dom.nextFrame();
      const unchanged = elements.flatMap((element, at) =>
        element && answers[at]?.changes === "" && !answers[at].certain ? [element] : [],
      );
      const late = unchanged.length ? await lateChanges(unchanged) : [];
      for (const element of unchanged) {
        // Changes far from it are the page's own doing, such as a button that fades in after a scroll.
        const line = dom.lineage(element);
        const near = late.filter(
          (other) => line.includes(other) || dom.holds(line.slice(0, 3).at(-1) ?? element, other),
        );
        const answer = answers[elements.indexOf(element)];
        affected.get(element)?.push(...near);
        if (answer && near.length) answer.changes = "?";
      }
      return answers;
    },

    /** Where an element is on the screen with no focus on it, and whether that took scrolling. @param {null} _ @param {(HTMLElement | null)[]} elements */
    async show(_, [element]) {
      if (!element) return null;
      if (document.activeElement instanceof HTMLElement) await release(document.activeElement);
      const { top } = element.getBoundingClientRect();
      const control = element.closest("a, button, [role]") ?? element;
      if (top < 8 || element.getBoundingClientRect().bottom > innerHeight - 8 || !onTop(control)) {
        element.scrollIntoView({ block: "center", behavior: "instant" });
        await dom.nextFrame();
        dom.finishAnimations();
      }
      const box = element.getBoundingClientRect();
      return onTop(control) ? [box.toJSON(), box.top !== top] : null;
    },

    /** Focuses an element and says where on the screen that could show. @param {null} _ @param {(HTMLElement | null)[]} elements */
    async stage(_, [element]) {
      if (!element || !(await focus(element))) return null;
      reveal(element);
      // Pages restyle their bars when they are scrolled.
      await dom.nextFrame();
      dom.finishAnimations();
      const boxes = (affected.get(element) ?? [element])
        .map((other) => other.getBoundingClientRect())
        .filter((box) => box.width || box.height);
      const [x, y] = [Math.min(...boxes.map((box) => box.left)), Math.min(...boxes.map((box) => box.top))].map((edge) =>
        Math.max(0, Math.floor(edge - REACH)),
      );
      const right = Math.min(innerWidth, Math.ceil(Math.max(...boxes.map((box) => box.right)) + REACH));
      const bottom = Math.min(innerHeight, Math.ceil(Math.max(...boxes.map((box) => box.bottom)) + REACH));
      return right > x && bottom > y
        ? { x, y, width: right - x, height: bottom - y }
        : { x: 0, y: 0, width: 0, height: 0 };
    },

    /** @param {null} _ @param {(HTMLElement | null)[]} elements */
    async release(_, [element]) {
      if (element) await release(element);
      await dom.nextFrame();
    },
  };
})();
