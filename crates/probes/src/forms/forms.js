// Reads what a snapshot does not hold about a form: which fields are refused, and what went into storage.
(() => {
  const { dom } = __sitegauge;

  return {
    /**
     * What is said of each field that is marked as invalid.
     * @param {boolean} byTheBrowser Whether the browser's own validation stopped the form.
     * @param {(Element | null)[]} elements
     */
    invalid(byTheBrowser, [trigger]) {
      const holder =
        trigger?.isConnected && dom.lineage(trigger).find((outer) => outer.querySelector("input, textarea"));
      const fields = (trigger?.closest("form") ?? (holder || null))?.querySelectorAll(
        "input, select, textarea, [aria-invalid]",
      );
      return [...(fields ?? [])].flatMap((field) => {
        const { validationMessage, labels, name } = /** @type {HTMLInputElement} */ (field);
        const label = labels?.[0]?.textContent?.trim().slice(0, 40) || name || field.ariaLabel || "a field";
        if (byTheBrowser && validationMessage) return `${label}: ${validationMessage}`;
        return field.ariaInvalid === "true" && dom.shown(field) ? `${label} is marked as invalid` : [];
      });
    },

    /** @param {null} _ @param {(Element | null)[]} elements */
    isOpen: (_, [picker]) => picker?.ariaExpanded === "true",

    /** Whether the page's local or session storage holds a mark. @param {string} mark */
    isStored: (mark) =>
      [localStorage, sessionStorage].some((storage) =>
        Object.values(storage).some((value) => value.toLowerCase().includes(mark.toLowerCase())),
      ),
  };
})();
