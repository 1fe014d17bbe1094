// Small things to do with one control: read it, fill it, play it, and see where its jump landed.
(() => {
  const { dom } = __sitegauge;
  const READY_MS = 5000;
  const ADVANCE_MS = 1500;

  /** @type {Element | undefined} */
  let focused;

  /** Polls once a frame. @param {() => boolean} holds @param {number} ms */
  async function until(holds, ms) {
    const deadline = performance.now() + ms;
    while (!holds() && performance.now() < deadline) await dom.nextFrame();
    return holds();
  }

  /** Waits until a smooth scroll has come to rest. @param {Element} element */
  async function scrollEnd(element) {
    let [last, still] = [NaN, 0];
    await until(() => {
      const { top } = element.getBoundingClientRect();
      still = top === last ? still + 1 : 0;
      last = top;
      return still >= (top >= 0 && top < innerHeight ? 1 : 8);
    }, 2500);
  }

  return {
    /** @param {null} _ @param {Element[]} elements */
    words: (_, [element]) =>
      element ? `${element.getAttribute("aria-label") ?? ""} ${element.textContent?.slice(0, 2000)}` : "",

    /** What styles an element and its icons, but for the marks of the focus. @param {null} _ @param {Element[]} elements */
    async look(_, [element]) {
      await dom.nextFrame();
      const parts = element ? [element, ...element.querySelectorAll("svg, i, img")] : [];
      const classes = (/** @type {Element} */ part) => [...part.classList].filter((name) => !/focus/i.test(name));
      return parts.map((part) => [classes(part), part.getAttribute("style"), part.getAttribute("fill")]).join();
    },

    /** @param {null} _ @param {Element[]} elements */
    isField: (_, [element]) => !!element?.matches("textarea, input:not([type=submit], [type=button], [type=image])"),

    /** @param {null} _ @param {Element[]} elements */
    selectText: (_, [field]) => field instanceof HTMLInputElement && field.select(),

    /** Empties a field, as a visitor would. @param {null} _ @param {Element[]} elements */
    clear(_, [field]) {
      if (!(field instanceof HTMLInputElement) || !field.value) return;
      field.focus();
      field.select();
      document.execCommand("delete");
      field.blur();
    },

    /** Notes where the focus is or, given true, puts it back there. @param {boolean} putsBack */
    keepFocus(putsBack) {
      if (!putsBack) focused = dom.all(":focus").at(-1);
      else if (focused instanceof HTMLElement) focused.focus({ preventScroll: true });
    },

    /** Where it then is on the screen. @param {null} _ @param {Element[]} elements */
    async bringIntoView(_, [element]) {
      element?.scrollIntoView({ block: "nearest", inline: "nearest", behavior: "instant" });
      await dom.nextFrame();
      dom.finishAnimations();
      return element?.getBoundingClientRect().toJSON();
    },

    /** A click on nothing in particular, which closes whatever any click would close. */
    clickAside() {
      for (const type of ["pointerdown", "mousedown", "pointerup", "mouseup", "click"]) {
        document.body.dispatchEvent(new PointerEvent(type, { bubbles: true, composed: true }));
      }
    },

    /** @param {null} _ @param {(HTMLSelectElement | null)[]} elements */
    chooseAnother(_, [list]) {
      const other = [...(list?.options ?? [])].find((option) => option.value && !option.disabled && !option.selected);
      if (!list || !other) return;
      other.selected = true;
      for (const type of ["input", "change"]) list.dispatchEvent(new Event(type, { bubbles: true }));
    },

    /** @param {null} _ @param {(HTMLMediaElement | null)[]} elements */
    async play(_, [media]) {
      const sources = () =>
        [media?.src, ...[...(media?.querySelectorAll("source") ?? [])].map((source) => source.src)].filter(
          (source) => !!source,
        );
      const report = (/** @type {string} */ state) => ({
        state,
        sources: sources(),
        error: media?.error?.message ?? "",
      });
      media?.scrollIntoView({ block: "center", behavior: "instant" });
      if (!media || !(await until(() => sources().length > 0 || !!media.srcObject, 200))) return report("empty");
      let refused = false;
      media.muted = true;
      media.play().catch((error) => (refused = error.name === "NotAllowedError"));
      const hasFailed = () => !!media.error || media.networkState === media.NETWORK_NO_SOURCE;
      await dom.nextFrame();
      const isReady = await until(() => hasFailed() || refused || media.readyState >= media.HAVE_FUTURE_DATA, READY_MS);
      if (hasFailed()) return report("failed");
      if (!isReady || refused) return report("waiting");
      const start = media.currentTime;
      const advanced = await until(() => media.currentTime !== start || media.ended, ADVANCE_MS);
      media.pause();
      return report(advanced ? "advanced" : "stuck");
    },

    /** Where the target of a same-page link is now; null if there is none. @param {string} fragment */
    async landing(fragment) {
      const decoded = new URLSearchParams(`=${fragment.replaceAll("+", "%2B").replaceAll("&", "%26")}`).get("") ?? "";
      const named = (/** @type {string} */ name) =>
        document.getElementById(name) ??
        [...document.getElementsByName(name)].find((element) => element.localName === "a");
      const anchor = named(fragment) ?? named(decoded);
      if (!anchor) return null;
      const target = getComputedStyle(anchor).display === "contents" ? (anchor.firstElementChild ?? anchor) : anchor;
      await scrollEnd(target);
      dom.finishAnimations();
      const box = target.getBoundingClientRect();
      const in_view = target.checkVisibility() && box.bottom >= -1 && box.top <= innerHeight + 1;
      // What a reader looks for is the first text of the target, or after it when the target is an empty anchor.
      const walker = document.createTreeWalker(document, NodeFilter.SHOW_TEXT, (node) =>
        node.nodeValue?.trim() && node.parentElement?.checkVisibility()
          ? NodeFilter.FILTER_ACCEPT
          : NodeFilter.FILTER_SKIP,
      );
      walker.currentNode = target;
      const [text, range] = [walker.nextNode(), new Range()];
      if (!text) return { in_view };
      range.selectNodeContents(text);
      const [line] = range.getClientRects();
      const hit = line && dom.hit(line.x + line.width / 2, line.y + line.height / 2);
      const bar = hit && dom.pinned(hit);
      const hides = bar && in_view && !dom.holds(bar, text) && bar.getBoundingClientRect().height < innerHeight * 0.9;
      return {
        in_view,
        hidden_by: hides ? dom.describe(bar) : null,
        text: `${text.nodeValue} ${target.textContent}`.replace(/\s+/g, " ").slice(0, 600),
      };
    },
  };
})();
