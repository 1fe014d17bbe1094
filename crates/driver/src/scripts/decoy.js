// Adds a control that no handler of the page can be meant for.
(() => {
  /** @type {HTMLElement | undefined} */
  let decoy;
  return {
    /** @param {string} tag */
    add(tag) {
      decoy = document.createElement(tag);
      decoy.dataset.sitegaugeDecoy = "";
      decoy.textContent = "Decoy";
      decoy.setAttribute(tag === "a" ? "href" : "type", tag === "a" ? "#" : "button");
      decoy.style.cssText = "all: initial; position: fixed; inset: 50% auto auto 50%; z-index: 2147483647";
      decoy.addEventListener("click", (event) => event.preventDefault());
      document.body?.append(decoy);
    },

    remove() {
      decoy?.remove();
    },
  };
})();
