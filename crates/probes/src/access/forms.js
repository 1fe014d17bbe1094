// Sends a form empty, and reads what it says then.
(() => {
  const { dom } = __sitegauge;
  const FIELDS = "input:not([type=hidden], [type=submit], [type=button]), select, textarea";

  /** @type {{texts: Map<Element, string>, looks: string, isNative: boolean}} */
  let before = { texts: new Map(), looks: "", isNative: false };

  /** @param {Element} form */
  const fieldsOf = (form) => /** @type {HTMLInputElement[]} */ ([...form.querySelectorAll(FIELDS)]);

  /** The words that show in and around a form. @param {Element} form */
  function texts(form) {
    const around = [...(form.parentElement ?? form).querySelectorAll("*"), ...dom.all("[role=alert], [role=alert] *")];
    const own = (/** @type {Element} */ part) =>
      [...part.childNodes]
        .map((child) => (child instanceof Text ? child.data : ""))
        .join("")
        .trim();
    return new Map(around.filter((part) => own(part) && dom.shown(part)).map((part) => [part, own(part)]));
  }

  /** The colours of the fields, their labels and their wrappers. @param {Element} form */
  function looks(form) {
    if (document.activeElement instanceof HTMLElement) document.activeElement.blur();
    dom.finishAnimations();
    const fields = fieldsOf(form);
    const parts = fields.flatMap((field) => [field, field.parentElement ?? field, ...(field.labels ?? [])]);
    const styles = parts.map((part) => getComputedStyle(part));
    const colors = styles.map((style) => [style.color, style.borderColor, style.backgroundColor, style.boxShadow]);
    return `${colors} ${fields.map((field) => field.getAttribute("aria-invalid") === "true")}`;
  }

  /** @param {Element} text @param {Element} form */
  function isTied(text, form) {
    const line = dom.lineage(text);
    return fieldsOf(form).some((field) => {
      const named = ["aria-describedby", "aria-errormessage", "aria-labelledby"].flatMap(
        (name) => field.getAttribute(name)?.split(/\s+/) ?? [],
      );
      const labels = [...(field.labels ?? [])];
      const ties = (/** @type {Element} */ outer) =>
        (!!outer.id && named.includes(outer.id)) ||
        labels.some((label) => label === outer) ||
        (!!field.id && outer.getAttribute("href") === `#${field.id}`);
      return line.some(ties);
    });
  }

  return {
    /** @param {null} _ @param {(HTMLElement | null)[]} elements */
    send(_, [form, button]) {
      if (!form) return;
      before = { texts: texts(form), looks: looks(form), isNative: false };
      form.addEventListener(
        "invalid",
        (event) => setTimeout(() => (before.isNative ||= !event.defaultPrevented && !form.hasAttribute("novalidate"))),
        true,
      );
      button?.click();
    },

    /** @param {null} _ @param {(HTMLElement | null)[]} elements */
    async answer(_, [form]) {
      await dom.nextFrame();
      if (!form?.isConnected) return {};
      const marksField = looks(form) !== before.looks;
      const fresh = [...texts(form)].filter(
        ([part, text]) => before.texts.get(part) !== text && /\p{L}{2}/u.test(text),
      );
      const isTiedToField = fresh.some(([part]) => isTied(part, form));
      return {
        isNative: before.isNative,
        marksField,
        message: fresh[0]?.[1].slice(0, 200) ?? null,
        isTied: isTiedToField,
      };
    },
  };
})();
