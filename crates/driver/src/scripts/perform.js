// The parts of a user's steps that take a script: fields, scrolling, and noticing that the page sets off.
(() => {
  const { dom } = __sitegauge;
  /** Fields that take their value whole, since keys would land in their separate parts. */
  const PICKERS = ["date", "datetime-local", "month", "week", "time", "color", "range"];
  /** Longer text is pasted, as a visitor would. */
  const LONGEST_TYPED = 200;

  /** A page often judges a file by its type, which a browser takes from the name. @type {Record<string, string>} */
  const FILE_TYPES = {
    png: "image/png",
    jpg: "image/jpeg",
    jpeg: "image/jpeg",
    gif: "image/gif",
    webp: "image/webp",
    svg: "image/svg+xml",
    pdf: "application/pdf",
    json: "application/json",
    zip: "application/zip",
    csv: "text/csv",
    txt: "text/plain",
  };

  let isLeaving = false;
  let isNew = true;
  /** @type {EventTarget | undefined} */
  const navigation = Reflect.get(window, "navigation");
  navigation?.addEventListener("navigate", (/** @type {any} */ event) => {
    isLeaving = !event.destination.sameDocument && event.downloadRequest === null;
  });
  // A router has taken the navigation over.
  navigation?.addEventListener("currententrychange", () => (isLeaving = false));

  /** @param {Element} field */
  function announce(field) {
    for (const type of ["input", "change"]) field.dispatchEvent(new Event(type, { bubbles: true, composed: true }));
  }

  /** @param {Element | undefined} field @returns {HTMLElement[]} */
  const segmentsOf = (field) =>
    field?.matches("[role=group]") ? Array.from(field.querySelectorAll("[role=spinbutton]")) : [];

  /** @param {Element} element @returns {string} */
  function pathOf(element) {
    const parent = element.parentElement;
    return parent ? `${pathOf(parent)} > :nth-child(${[...parent.children].indexOf(element) + 1})` : ":root";
  }

  return {
    /** Forgets earlier navigations. */
    arm() {
      isLeaving = false;
    },

    /** Whether the page has set off for another document since this was last asked. */
    takeLeaving() {
      const answer = isLeaving;
      isLeaving = false;
      return answer;
    },

    /** True the first time that a document is asked. */
    isNewDocument() {
      const answer = isNew;
      isNew = false;
      return answer;
    },

    /** @param {string} address */
    goTo(address) {
      location.assign(address);
    },

    /** @param {null} _ @param {HTMLElement[]} elements */
    focus(_, [element]) {
      element?.focus();
    },

    leaveField() {
      for (const field of dom.all("input:focus, textarea:focus")) if (field instanceof HTMLElement) field.blur();
    },

    /**
     * The keys for each spin button of a date or a time that is written as in ISO 8601. None for any other field.
     * @param {string} text @param {HTMLElement[]} elements
     */
    segments(text, [field]) {
      const [, year, month, day] = text.match(/(\d{4})-(\d\d)-(\d\d)/) ?? [];
      const [, hour, minute, second = "00"] = text.match(/(\d\d):(\d\d)(?::(\d\d))?/) ?? [];
      const hourOf12 = hour && `${+hour % 12 || 12}`.padStart(2, "0");
      // A part is known by its largest value, whatever the language. Those that share one come in this order.
      const toTwelve = [month, hourOf12].filter(Boolean);
      const toSixty = [minute, second];
      return segmentsOf(field).map((part) => {
        const most = Number(part.ariaValueMax);
        const isHalfOfDay = !/\d/.test(part.ariaValueMax ?? "") || /period|meridiem/i.test(part.dataset.type ?? "");
        let keys = most > 59 ? year : most === 59 ? toSixty.shift() : most >= 28 ? day : most > 12 ? hour : null;
        if (keys === null) keys = isHalfOfDay ? hour && (+hour < 12 ? "a" : "p") : toTwelve.shift();
        if (!keys) throw new Error("it takes a date or a time, written as 2030-05-04 or 2030-05-04T09:30");
        return keys;
      });
    },

    /** @param {number} place @param {HTMLElement[]} elements */
    focusSegment: (place, [field]) => segmentsOf(field)[place]?.focus(),

    /**
     * Selects what a field holds, and pastes what is not to be typed key by key. Gives the rest.
     * @param {{text: string, keys: number}} entry How many of the last letters are typed at most.
     * @param {HTMLElement[]} elements
     */
    beginTyping({ text, keys }, [field]) {
      if (!field) throw new Error("the field went away");
      field.focus();
      if (field instanceof HTMLInputElement && PICKERS.includes(field.type)) {
        field.value = text;
        if (text && !field.value) throw new Error(`a ${field.type} field does not take that text`);
        announce(field);
        return "";
      }
      // Keys that went to another element could put a password on show.
      if (!field.matches(":focus-within")) throw new Error("the field did not take the focus");
      if (field instanceof HTMLInputElement || field instanceof HTMLTextAreaElement) field.select();
      else getSelection()?.selectAllChildren(field);
      // A sign alone is no number, so a script may drop it before the first digit comes. Such a text is pasted.
      const isSigned = field.matches("[type=number]") && text.startsWith("-");
      const typed = text.length <= LONGEST_TYPED && !/[\n\r\t]/.test(text) && !isSigned ? text.slice(-keys) : "";
      const pasted = text.slice(0, text.length - typed.length);
      if (pasted || !typed) document.execCommand(pasted ? "insertText" : "delete", false, pasted);
      return typed;
    },

    /**
     * Chooses an option by its label or its value. If there is none, gives the labels that there are.
     * @param {string} wanted @param {HTMLSelectElement[]} elements
     */
    choose(wanted, [select]) {
      const options = [...(select?.options ?? [])].filter((option) => !option.disabled);
      const chosen =
        options.find((option) => option.label === wanted) ??
        options.find((option) => option.value === wanted) ??
        options.find((option) => option.label.toLowerCase() === wanted.toLowerCase());
      if (!select || !chosen) return options.map((option) => option.label);
      select.focus();
      chosen.selected = true;
      announce(select);
      return null;
    },

    /** @param {null} _ @param {HTMLElement[]} elements */
    click: (_, [element]) => element?.click(),

    /**
     * Gives a file field a file whose bytes are in Base64, or else a small picture or text.
     * @param {{name: string, content?: string}} file @param {Element[]} elements
     */
    async upload({ name, content }, [element]) {
      const field = element instanceof HTMLLabelElement ? element.control : element;
      const input = dom
        .lineage(field ?? document)
        .slice(0, 4)
        .map((outer) => (outer.matches("[type=file]") ? outer : outer.querySelector("[type=file]")))
        .find(Boolean);
      if (!(input instanceof HTMLInputElement)) throw new Error("it has no file field");
      const type = FILE_TYPES[name.split(".").at(-1)?.toLowerCase() ?? ""] ?? "";
      const picture = new OffscreenCanvas(64, 64);
      picture.getContext("2d")?.fillRect(16, 16, 32, 32);
      const made = type === "image/png" ? await picture.convertToBlob() : "A sample.\n";
      const bytes = content === undefined ? made : Uint8Array.from(atob(content), (byte) => byte.charCodeAt(0));
      const transfer = new DataTransfer();
      transfer.items.add(new File([bytes], name, { type }));
      input.files = transfer.files;
      announce(input);
    },

    /**
     * Drags by the browser's own events, which no remote pointer starts. Says whether the element asks for those.
     * @param {null} _ @param {Element[]} elements
     */
    async dragNatively(_, [element, goal]) {
      const dragged = element?.closest("[draggable=true]");
      if (!dragged || !goal) return false;
      const dataTransfer = new DataTransfer();
      const fire = async (/** @type {Element} */ target, /** @type {string} */ type) => {
        const { x, y, width, height } = target.getBoundingClientRect();
        const at = { clientX: x + width / 2, clientY: y + height / 2 };
        target.dispatchEvent(new DragEvent(type, { ...at, dataTransfer, bubbles: true, cancelable: true }));
        await dom.nextFrame();
      };
      await fire(dragged, "dragstart");
      for (const type of ["dragenter", "dragover", "drop"]) await fire(goal, type);
      await fire(dragged, "dragend");
      return true;
    },

    /** Says whether the history had an earlier entry of this site. */
    goBack() {
      const canGoBack = !!Reflect.get(navigation ?? {}, "canGoBack");
      if (canGoBack) history.back();
      return canGoBack;
    },

    /** @param {null} _ @param {Element[]} elements */
    isOn: (_, [toggle]) => !!toggle?.matches(":checked, [aria-checked=true], [aria-pressed=true]"),

    /**
     * Scrolls an element into view or, given a position, scrolls inside it.
     * @param {[number, number] | null} position @param {Element[]} elements
     */
    scroll(position, [element]) {
      const scroller = element === document.documentElement ? document.scrollingElement : element;
      if (position) scroller?.scrollTo({ left: position[0], top: position[1], behavior: "instant" });
      else element?.scrollIntoView({ block: "center", behavior: "instant" });
    },

    /** A CSS selector for the elements that an XPath finds. @param {string} path */
    selectorOf(path) {
      try {
        const found = document.evaluate(path, document, null, XPathResult.ORDERED_NODE_SNAPSHOT_TYPE);
        const nodes = Array.from({ length: found.snapshotLength }, (_, index) => found.snapshotItem(index));
        return [":not(*)", ...nodes.filter((node) => node instanceof Element).map(pathOf)].join(",");
      } catch {
        // No CSS either, so it is reported as a bad selector.
        return `xpath=${path}`;
      }
    },
  };
})();
