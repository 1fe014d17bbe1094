// Sends a form empty, and reads what it says then.
(() => {
  const { dom } = __sitegauge;
  const FIELDS = "input:not([type=hidden], [type=submit], [type=button]), select, textarea";
  /** These are read out when they appear. */
  const ALERTS = "[role~=alert], [role~=alertdialog]";
  /** These are read out when they change, so they must be there beforehand. */
  const LIVE_REGIONS = "[aria-live=assertive], [aria-live=polite], [role~=status], [role~=log], output";

  /** @type {{texts: Map<Element, string>, regions: Element[], looks: string, isNative: boolean}} */
  let before = { texts: new Map(), regions: [], looks: "", isNative: false };

  /** @param {Element} form */
  const fieldsOf = (form) => /** @type {HTMLInputElement[]} */ ([...form.querySelectorAll(FIELDS)]);

  /** The words that show in and around a form. @param {Element} form */
  function texts(form) {
    const regions = dom
      .all(`${ALERTS}, ${LIVE_REGIONS}`)
      .flatMap((region) => [region, ...region.querySelectorAll("*")]);
    const around = [...(form.parentElement ?? form).querySelectorAll("*"), ...regions];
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

  /** @param {Element} text */
  function isAnnounced(text) {
    const line = dom.lineage(text);
    const isRegion = (/** @type {Element} */ outer) => outer.matches(ALERTS) || before.regions.includes(outer);
    const isMuted = line.find((outer) => outer.ariaLive || isRegion(outer))?.ariaLive === "off";
    return line.some(isRegion) && !isMuted && !line.some((outer) => outer.ariaHidden === "true");
  }

  /** Whether a text says which field it is about: by a word of its name, or by lying with it alone. @param {Element} text @param {string} words @param {Element} form */
  function identifiesField(text, words, form) {
    const fields = fieldsOf(form).filter(dom.shown);
    const names = fields.flatMap((field) => [
      ...[...(field.labels ?? [])].map((label) => label.textContent),
      field.ariaLabel,
      field.placeholder,
      field.name,
    ]);
    const nameWords =
      names
        .join(" ")
        .toLowerCase()
        .match(/\p{L}{3,}|\p{Script=Han}{2}/gu) ?? [];
    const fieldsIn = (/** @type {Element} */ outer) => fields.filter((field) => dom.holds(outer, field)).length;
    const liesWithOne = dom.lineage(text).map(fieldsIn).find(Boolean) === 1;
    const follows = (/** @type {Element} */ part) => fields.some((field) => field.nextElementSibling === part);
    return (
      liesWithOne || dom.lineage(text).some(follows) || nameWords.some((word) => words.toLowerCase().includes(word))
    );
  }

  return {
    /** @param {null} _ @param {(HTMLElement | null)[]} elements */
    send(_, [form, button]) {
      if (!form) return;
      before = { texts: texts(form), regions: dom.all(LIVE_REGIONS), looks: looks(form), isNative: false };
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
      const announced = fresh.filter(([part]) => isAnnounced(part));
      const isSpecific = announced.some(([part, text]) => identifiesField(part, text, form));
      const announcement = announced.map(([, text]) => text).join(" ");
      return {
        isNative: before.isNative,
        marksField,
        message: fresh[0]?.[1].slice(0, 200) ?? null,
        isTied: isTiedToField,
        announcement: isSpecific ? announcement.slice(0, 200) : null,
      };
    },
  };
})();
