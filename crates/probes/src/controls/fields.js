// Reads and sets fields, and reads the order of a table.
(() => {
  const { dom } = __sitegauge;
  const FIELDS = "input:not([type=hidden], [aria-hidden=true]), select, textarea, [role=combobox]";
  const CELLS_READ = 30;

  /** The options that showed before a list was opened. @type {Set<Element>} */
  let earlier = new Set();
  /** @type {Element | undefined} */
  let chosen;
  /** The field before anything was chosen in it, and the text that it showed. @type {{field: object, text: string} | undefined} */
  let first;

  /** A styled checkbox is clicked by its label, and a narrow input by its wrapper. @param {Element} face */
  function fieldOf(face) {
    if (face instanceof HTMLLabelElement) return face.control ?? face;
    return face.matches(`${FIELDS}, [role]`) ? face : (face.querySelector(FIELDS) ?? face);
  }
  /** @param {Element} field */
  const inputOf = (field) =>
    field instanceof HTMLInputElement ? field : field.querySelector("input:not([type=hidden], [aria-hidden=true])");
  const options = () => dom.all("[role=option], [role=listbox] [role=listitem], [role=listbox] > li").filter(dom.shown);
  /** @param {Element} element */
  const textOf = (element) => (element.textContent ?? "").replace(/\s+/g, " ").trim();

  /** The text that a combobox shows as its choice, which may stand beside its input. @param {Element} field */
  function shownChoice(field) {
    const isOwn = (/** @type {Element} */ outer) =>
      outer.querySelectorAll(FIELDS).length <= 1 && !outer.querySelector("[role=listbox], [role=option]");
    const widget = field instanceof HTMLInputElement ? dom.lineage(field).slice(0, 3).findLast(isOwn) : field;
    return textOf(widget ?? field).slice(0, 200);
  }

  /** @param {Element} field */
  function valueOf(field) {
    if (field instanceof HTMLInputElement && /checkbox|radio/.test(field.type)) return `${field.checked}`;
    if (field instanceof HTMLSelectElement) return `${field.selectedIndex} ${field.value}`;
    const value = /** @type {HTMLInputElement | null} */ (inputOf(field))?.value;
    // A list that takes several choices stays open, and marks them.
    const isMarked = !!chosen && dom.shown(chosen) && chosen.matches("[aria-selected=true], [aria-checked=true]");
    return [field.ariaChecked, field.ariaValueNow, value, field.role === "combobox" && shownChoice(field), isMarked]
      .filter(Boolean)
      .join(" ");
  }

  /** What a column's header says about its order. @param {Element} header */
  function announcement(header) {
    const marks = header.hasAttribute("aria-sort") ? header.ariaSort : header.getAttribute("class");
    if (/(?<![a-z])asc/i.test(marks ?? "")) return "ascending";
    if (/(?<![a-z])desc(?!r)/i.test(marks ?? "")) return "descending";
    return /other|(?<![a-z])sorted/.test(marks ?? "") ? "other" : null;
  }

  return {
    /** @param {null} _ @param {(Element | null)[]} elements */
    describe(_, [face]) {
      if (!face?.isConnected) return null;
      const field = fieldOf(face);
      const input = inputOf(field);
      const role = field.role ?? (field instanceof HTMLInputElement ? field.type : "");
      const isAtEnd =
        field instanceof HTMLInputElement
          ? field.value === (field.max || "100")
          : field.ariaValueNow === field.ariaValueMax;
      earlier = new Set(options());
      chosen = undefined;
      const described = {
        way:
          field instanceof HTMLSelectElement
            ? "select"
            : role === "combobox"
              ? "list"
              : /slider|range/.test(role)
                ? "slide"
                : "click",
        takesTyping: input instanceof HTMLInputElement && !input.readOnly && input.inputMode !== "none",
        isChosen: role === "radio" && field.matches(":checked, [aria-checked=true]"),
        isAtEnd,
        value: valueOf(field),
        selected: field instanceof HTMLSelectElement ? field.selectedIndex : -1,
      };
      first = { field: described, text: (input instanceof HTMLInputElement && input.value) || shownChoice(field) };
      return described;
    },

    /** @param {null} _ @param {(Element | null)[]} elements */
    first: (_, [face]) => (face?.isConnected ? first?.field : null),

    /** Marks the option that was chosen at first, in a list that is open again. */
    markFirst() {
      const named = options().filter((option) => textOf(option) && first?.text.includes(textOf(option)));
      named.sort((a, b) => textOf(b).length - textOf(a).length)[0]?.setAttribute("sitegauge-option", "first");
    },

    /** @param {null} _ @param {(Element | null)[]} elements */
    value: (_, [face]) => (face?.isConnected ? valueOf(fieldOf(face)) : null),

    /** @param {null} _ @param {(HTMLElement | null)[]} elements */
    focus: (_, [face]) => face && /** @type {HTMLElement} */ (fieldOf(face)).focus(),

    /** The texts of the options that could be chosen instead; null if a script's list has not opened. @param {null} _ @param {(Element | null)[]} elements */
    alternatives(_, [face]) {
      const field = face && fieldOf(face);
      if (field instanceof HTMLSelectElement)
        return [...field.options].map((option) =>
          option.selected || option.matches(":disabled") || !option.value ? "" : option.label,
        );
      const opened = options().filter((option) => !earlier.has(option));
      const isOther = (/** @type {Element} */ option) =>
        !option.matches("[aria-selected=true], [aria-disabled=true], [data-state=checked], [data-disabled]") &&
        !(field && shownChoice(field).includes(textOf(option)));
      return opened.length ? opened.map((option) => (isOther(option) ? textOf(option).slice(0, 80) : "")) : null;
    },

    /** Chooses in a native list, as the browser's own popup would. @param {number} index @param {(Element | null)[]} elements */
    select(index, [face]) {
      const field = face && fieldOf(face);
      if (!(field instanceof HTMLSelectElement)) return;
      field.selectedIndex = index;
      for (const type of ["input", "change"]) field.dispatchEvent(new Event(type, { bubbles: true, composed: true }));
    },

    /** @param {null} _ @param {(Element | null)[]} elements */
    takesNoPointer: (_, [option]) => !!option && dom.shown(option) && getComputedStyle(option).pointerEvents === "none",

    /** Marks one of the alternatives, for the caller to find and click. @param {number} index */
    mark(index) {
      chosen = options().filter((option) => !earlier.has(option))[index];
      chosen?.setAttribute("sitegauge-option", "");
    },

    /** @param {null} _ @param {(Element | null)[]} elements */
    order(_, [control]) {
      const header = control?.isConnected ? control.closest("th, [role=columnheader]") : null;
      const table = header?.closest("table, [role=table], [role=grid], [role=treegrid]");
      if (!header?.parentElement || !table) return null;
      const at = [...header.parentElement.children].indexOf(header);
      const all = [...table.querySelectorAll("tr, [role=row]")].filter(
        (row) =>
          row !== header.parentElement && row.querySelector("td, [role=cell], [role=gridcell]") && dom.shown(row),
      );
      // A grid may place its rows by style, in any order of the document.
      const rows = all
        .map((row) => ({ row, top: row.getBoundingClientRect().top }))
        .sort((a, b) => a.top - b.top)
        .map(({ row }) => row);
      let hash = 0;
      for (const letter of rows.map(textOf).join("\n")) hash = (Math.imul(hash, 31) + letter.charCodeAt(0)) >>> 0;
      const column = rows.slice(0, CELLS_READ).map((row) => textOf(row.children[at] ?? row).slice(0, 60));
      return { announced: announcement(header), column, rows: hash };
    },
  };
})();
