// Runs in the page's own world before its scripts, and keeps from it what only a driven browser would do.
() => {
  const { apply } = Reflect;

  // A screenshot beyond the viewport makes Chromium announce a resize, at times to 1×1 or, on a touch screen, to that
  // zoomed out. The window calls its listeners in the order in which they were added, so only the first can hide it.
  const TINY = 16;
  let size = "";
  const sizeNow = () => `${innerWidth}x${innerHeight}`;
  addEventListener("load", () => (size = sizeNow()));
  const hideFalseResize = (/** @type {Event} */ event) => {
    if (!event.isTrusted || event.target !== window) return;
    if (sizeNow() === size || Math.max(innerWidth, innerHeight) < TINY) event.stopImmediatePropagation();
    else size = sizeNow();
  };
  addEventListener("resize", hideFalseResize, true);

  // A print dialog would block the page for good.
  window.print = () => {};

  // Wrapped from the start, so that whoever wraps it later still sees a message that is then held.
  let holdsSockets = false;
  const tellOfHeld = globalThis.__sitegaugeHeld;
  const { send } = WebSocket.prototype;
  WebSocket.prototype.send = function (/** @type {unknown} */ data) {
    if (holdsSockets) tellOfHeld?.(this.url);
    else apply(send, this, [data]);
  };

  const value = {
    holdSockets() {
      holdsSockets = true;
    },
  };
  Object.defineProperty(window, "__sitegaugePreload", { value });
};
