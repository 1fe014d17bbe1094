// Reads how controls look before and while they are hovered.
(() => {
  const { dom } = __sitegauge;
  const PROPERTIES = [
    "color",
    "background-color",
    "background-image",
    "background-position",
    "background-size",
    "border-top-color",
    "border-bottom-color",
    "border-bottom-width",
    "border-top-left-radius",
    "outline-style",
    "box-shadow",
    "text-shadow",
    "text-decoration-line",
    "text-decoration-color",
    "font-weight",
    "letter-spacing",
    "opacity",
    "filter",
    "transform",
    "translate",
    "scale",
    "fill",
    "stroke",
    "display",
    "visibility",
    "width",
  ];
  const MOST_INSIDE = 8;
  const MOST_CHANGES = 6;

  /** @typedef {{style: CSSStyleDeclaration, before: string[]}} Watched A live computed style and its first values. */
  /** @type {({control: Element, watched: Watched[]} | null)[]} */
  let remembered = [];

  /** @param {Element} element @returns {Watched[]} */
  function watch(element) {
    return [null, "::before", "::after"].map((pseudo) => {
      const style = getComputedStyle(element, pseudo);
      const exists = !pseudo || style.content !== "none";
      return { style, before: exists ? PROPERTIES.map((property) => style.getPropertyValue(property)) : [] };
    });
  }

  /** @param {Watched} watched @returns {string[][]} */
  function changesOf({ style, before }) {
    if (!before.length) return style.content === "none" ? [] : [["content", "none", style.content]];
    return PROPERTIES.map((property, at) => [property, before[at] ?? "", style.getPropertyValue(property)]).filter(
      ([, was, is]) => was !== is,
    );
  }

  return {
    /** @param {number} wrappers @param {(Element | null)[]} controls */
    remember(wrappers, controls) {
      remembered = controls.map((control) => {
        if (!control) return null;
        const inside = [...(control.shadowRoot ?? control).querySelectorAll("*")].slice(0, MOST_INSIDE);
        // A menu that the pointer opens follows its button. Another control there has a hover state of its own.
        const menu = [control.nextElementSibling].filter((next) => next !== null).filter((next) => !dom.shown(next));
        return {
          control,
          watched: [control, ...inside, ...menu, ...dom.lineage(control).slice(1, wrappers)].flatMap(watch),
        };
      });
    },

    changes() {
      dom.finishAnimations();
      return remembered.map((one) => {
        if (!one?.control.isConnected) return null;
        return one.watched
          .flatMap(changesOf)
          .slice(0, MOST_CHANGES)
          .map((change) => change.map((text) => text.slice(0, 120)));
      });
    },

    rest() {
      remembered = [];
      dom.finishAnimations();
    },
  };
})();
