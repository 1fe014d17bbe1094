// Reads what a snapshot does not hold about a form: which fields are refused, and what went into storage.
(() => {
  const { dom } = __sitegauge;

  const ERROR_CLASS = /^[^:]*(error|invalid|danger|destructive)|^text-red/i;
  const NO_MESSAGE = "label, legend, button, a, option, textarea, [contenteditable], [role=combobox]";

  /** The element with the fields that a trigger sends. @param {Element | null | undefined} trigger */
  function holderOf(trigger) {
    if (!trigger?.isConnected) return undefined;
    return trigger.closest("form") ?? dom.lineage(trigger).find((outer) => outer.querySelector("input, textarea"));
  }

  return {
    /** The form's lines that are styled as errors, whatever their words. @param {null} _ @param {(Element | null)[]} elements */
    errorLines(_, [trigger]) {
      const marked = [...(holderOf(trigger)?.querySelectorAll("[class]") ?? [])].filter((part) =>
        [...part.classList].some((name) => ERROR_CLASS.test(name)),
      );
      const parts = new Set(marked.flatMap((part) => [part, ...part.querySelectorAll("*")]));
      return [...parts]
        .filter((part) => !part.firstElementChild && !part.closest(NO_MESSAGE) && dom.shown(part))
        .map((part) => part.textContent?.trim().slice(0, 160) ?? "")
        .filter((text) => /\p{L}{2}/u.test(text));
    },

    /**
     * What is said of each field that is marked as invalid.
     * @param {boolean} byTheBrowser Whether the browser's own validation stopped the form.
     * @param {(Element | null)[]} elements
     */
    invalid(byTheBrowser, [trigger]) {
      const fields = holderOf(trigger)?.querySelectorAll("input, select, textarea, [aria-invalid]");
      return [...(fields ?? [])].flatMap((field) => {
        const { validationMessage, labels, name } = /** @type {HTMLInputElement} */ (field);
        const label = labels?.[0]?.textContent?.trim().slice(0, 40) || name || field.ariaLabel || "a field";
        if (byTheBrowser && validationMessage) return `${label}: ${validationMessage}`;
        return field.ariaInvalid === "true" && dom.shown(field) ? `${label} is marked as invalid` : [];
      });
    },

    address: () => location.href,

    /** Goes back from where a router has led, which keeps what the app has in memory. Says whether one had. */
    async leaveRoute() {
      /** @type {any} */
      const navigation = Reflect.get(window, "navigation");
      if (!navigation?.entries()[navigation.currentEntry.index - 1]?.sameDocument) return false;
      await navigation.back().committed.catch(() => {});
      return true;
    },

    /** @param {null} _ @param {(Element | null)[]} elements */
    isOpen: (_, [picker]) => picker?.ariaExpanded === "true",

    /** Whether the page's local or session storage holds a mark. @param {string} mark */
    isStored: (mark) =>
      [localStorage, sessionStorage].some((storage) =>
        Object.entries(storage)
          .flat()
          .some((value) => value.toLowerCase().includes(mark.toLowerCase())),
      ),
  };
})();
