// Runs in the page's own world before its scripts. It follows cause and effect through timers and requests, and
// tells the watcher in the isolated world, by events, on whose behalf the page is working.
(() => {
  const { apply } = Reflect;
  const { CustomEvent, URL, Map, Set, MutationObserver, setTimeout, clearTimeout } = window;
  const { stringify } = JSON;
  const { dispatchEvent, addEventListener } = EventTarget.prototype;
  const now = performance.now.bind(performance);
  const LONGEST_TIMER_MS = 3000;
  /** Charts that animate by themselves get this long between frames. At full rate they would take most of the CPU. */
  const CANVAS_FRAME_MS = 1000;
  const ANALYTICS_KEYS = /^(_g|_hj|_cl|_fb|_pk|_uet|ph_|ajs_|amp_|AMP_|mp_|__utm|__hs)|analytics|telemetry/;
  /** Causes other than a click, which is known by its number. */
  const [PAGE, POINTER] = [0, -1];

  let click = 0;
  let armed = false;
  /** Until then a pointer event comes from where the pointer happens to rest, and explains nothing. */
  let isOperated = false;
  let cause = PAGE;
  /** Timers and requests of the latest click that have not ended. @type {Set<unknown>} */
  const pending = new Set();
  /** When the page last drew on a canvas by itself. */
  let drewAt = -Infinity;

  /** @param {object} note */
  const tell = (note) => apply(dispatchEvent, window, [new CustomEvent("sitegauge:note", { detail: stringify(note) })]);
  /** @param {string} types @param {(event: Event) => void} listener @param {EventTarget} target */
  const on = (types, listener, target = window) =>
    types.split(" ").forEach((type) => apply(addEventListener, target, [type, listener, true]));
  const byClick = () => armed && cause === click;

  /** @param {number} next */
  function enter(next) {
    const changed = next !== cause;
    cause = next;
    if (armed && changed) tell({ cause: byClick() ? "click" : next === POINTER ? "pointer" : "page" });
  }

  /** @param {string} effect */
  function note(effect) {
    if (byClick() && lastNoted !== `${click}${effect}`) tell({ effect });
    if (byClick()) lastNoted = `${click}${effect}`;
  }
  let lastNoted = "";

  /**
   * Puts a wrapper around a method, if the browser has it.
   * @param {any} owner @param {string} name @param {(call: (...given: any[]) => any, given: any[], self: any) => any} wrapper
   */
  function wrap(owner, name, wrapper) {
    if (typeof owner?.[name] !== "function") return;
    owner[name] = new Proxy(owner[name], {
      apply: (original, self, given) => wrapper((...passed) => apply(original, self, passed), given, self),
    });
  }

  /** @param {any} owner @param {string} names @param {string} effect */
  function noting(owner, names, effect) {
    for (const name of names.split(" ")) wrap(owner, name, (call, given) => (note(effect), call(...given)));
  }

  on("sitegauge:arm", () => {
    click = click + 1;
    armed = true;
    cause = click;
    pending.clear();
  });
  on("sitegauge:disarm", () => {
    armed = false;
    cause = PAGE;
    isOperated = true;
  });
  on("sitegauge:ask", () =>
    tell({
      busy: pending.size > 0,
      awaitsAnswer: [...pending].some((wait) => typeof wait === "function"),
      drawing: putOff.size > 0 || now() - drewAt < 1100,
    }),
  );
  on("pointerdown mousedown pointerup mouseup click touchstart touchend keydown keyup input submit", (event) => {
    if (armed && event.isTrusted) enter(click);
  });
  on(
    "pointerover pointermove pointerout mouseover mousemove mouseout focus blur focusin focusout",
    () => isOperated && !armed && enter(POINTER),
  );

  /** Frames of a canvas that are waiting their turn. @type {Map<unknown, () => void>} */
  const putOff = new Map();
  let atFullRateUntil = 0;
  const sideEffects = new MutationObserver(() => {});

  /** A loop that draws may also move the document, and is then not slowed. @param {() => void} draw @param {unknown} key */
  function pace(draw, key) {
    const watched = () => {
      clearTimeout(timer);
      if (!putOff.delete(key)) return;
      sideEffects.observe(document, { subtree: true, attributes: true, childList: true, characterData: true });
      try {
        draw();
      } finally {
        if (sideEffects.takeRecords().length) atFullRateUntil = now() + 1000;
        sideEffects.disconnect();
      }
    };
    const timer = setTimeout(watched, CANVAS_FRAME_MS);
    putOff.set(key, watched);
    if (now() < atFullRateUntil) watched();
  }

  // What a click set in motion may be waiting in such a loop.
  on("sitegauge:hurry", () => {
    if (!putOff.size) return;
    atFullRateUntil = Math.max(atFullRateUntil, now() + 40);
    tell({ hurried: true });
    for (const frame of [...putOff.values()]) frame();
  });
  for (const name of ["setTimeout", "setInterval", "requestAnimationFrame", "requestIdleCallback"]) {
    wrap(window, name, (call, [callback, ...rest]) => {
      if (typeof callback !== "function") return call(callback, ...rest);
      const scheduledBy = cause;
      const run = (/** @type {unknown[]} */ ...given) => {
        pending.delete(key);
        enter(scheduledBy);
        return apply(callback, window, given);
      };
      const runLater = () => pace(() => run(now()), key);
      const id = call(
        name === "requestAnimationFrame" && cause === PAGE && now() - drewAt < 20 ? runLater : run,
        ...rest,
      );
      const key = name.startsWith("set") ? id : `${name}${id}`;
      if (byClick() && !(rest[0] > LONGEST_TIMER_MS)) pending.add(key);
      return id;
    });
  }
  on("animationiteration timeupdate", () => enter(PAGE));
  for (const name of ["clearTimeout", "clearInterval"])
    wrap(window, name, (call, [id]) => (pending.delete(id), call(id)));
  wrap(
    window,
    "cancelAnimationFrame",
    (call, [id]) => (
      pending.delete(`requestAnimationFrame${id}`),
      putOff.delete(`requestAnimationFrame${id}`),
      call(id)
    ),
  );

  /** Carries the cause over a wait, which counts as pending. @returns {() => void} What to call when it ends. */
  function waiting() {
    const startedBy = cause;
    const end = () => {
      pending.delete(end);
      enter(startedBy);
    };
    if (byClick()) pending.add(end);
    return end;
  }

  /** @param {any} address */
  function requested(address) {
    const url = URL.parse(String(address?.url ?? address), document.baseURI);
    if (armed && url) tell({ request: [url.href.split("#")[0], byClick()] });
  }

  /** How much the page showed when its first request failed. @type {number | null} */
  let lettersAtFailure = null;
  const failed = () => (lettersAtFailure ??= document.body?.innerText.trim().length ?? 0);
  Object.defineProperty(window, "__sitegaugeLettersAtFailure", { get: () => lettersAtFailure });

  wrap(window, "fetch", (call, given) => {
    requested(given[0]);
    const answered = call(...given).then(
      (/** @type {Response} */ answer) => (answer.status >= 500 && failed(), answer),
      (/** @type {unknown} */ error) => (failed(), Promise.reject(error)),
    );
    return answered.finally(waiting());
  });
  for (const name of ["json", "text", "blob", "arrayBuffer"])
    wrap(Response.prototype, name, (call) => call().finally(waiting()));
  wrap(Navigator.prototype, "sendBeacon", (call, given) => (requested(given[0]), call(...given)));
  wrap(XMLHttpRequest.prototype, "open", (call, given) => (requested(given[1]), call(...given)));
  wrap(XMLHttpRequest.prototype, "send", (call, given, request) => {
    const end = waiting();
    on("readystatechange", () => request.status >= 500 && failed(), request);
    on("error", failed, request);
    on("readystatechange", () => request.readyState === XMLHttpRequest.DONE && end(), request);
    return call(...given);
  });
  // Frameworks schedule their rendering through a channel of their own.
  let postedBy = PAGE;
  wrap(MessagePort.prototype, "postMessage", (call, given) => ((postedBy = cause), call(...given)));
  window.MessageChannel = new Proxy(MessageChannel, {
    construct(original) {
      const channel = new original();
      for (const port of [channel.port1, channel.port2]) on("message", () => enter(postedBy), port);
      return channel;
    },
  });
  let asksScheme = false;
  wrap(window, "matchMedia", (call, given) => ((asksScheme ||= /color-scheme/.test(given[0])), call(...given)));
  Object.defineProperty(window, "__sitegaugeAsksScheme", { get: () => asksScheme });
  /** On whose behalf each channel was opened or, for a socket, last asked something. @type {WeakMap<object, number>} */
  const askedBy = new WeakMap();
  /** @param {WebSocket} socket */
  const handshakeOf = (socket) => socket.url.replace("ws", "http");
  wrap(WebSocket.prototype, "send", (call, given, socket) => {
    // A heartbeat between a click's question and its answer does not take the answer over.
    if (!armed || askedBy.get(socket) !== click) askedBy.set(socket, cause);
    requested(handshakeOf(socket));
    return call(...given);
  });
  for (const name of ["WebSocket", "EventSource", "Worker"]) {
    const scope = /** @type {any} */ (window);
    scope[name] = new Proxy(scope[name], {
      construct(original, given, subclass) {
        const channel = Reflect.construct(original, given, subclass);
        askedBy.set(channel, cause);
        if (name === "WebSocket") requested(handshakeOf(channel));
        else note("request");
        if (name === "Worker" && byClick()) tell({ startedWorker: true });
        on("open message", () => enter(askedBy.get(channel) ?? PAGE), channel);
        return channel;
      },
    });
  }

  /** @type {[any, string][]} */
  const painters = [
    [CanvasRenderingContext2D, "clearRect fillRect strokeRect fill stroke fillText drawImage putImageData"],
    [window.WebGLRenderingContext, "clear drawArrays drawElements"],
    [window.WebGL2RenderingContext, "clear drawArrays drawElements"],
  ];
  for (const [painter, names] of painters) {
    for (const name of names.split(" ")) {
      wrap(painter?.prototype, name, (call, given, { canvas }) => {
        if (canvas.isConnected && cause === PAGE) drewAt = now();
        else if (canvas.isConnected) note("pixels");
        return call(...given);
      });
    }
  }
  // What changes inside a closed shadow root could not be seen.
  wrap(Element.prototype, "attachShadow", (call, [options]) => call({ ...options, mode: "open" }));

  noting(window, "print", "print");
  noting(window.Clipboard?.prototype, "write writeText", "clipboard");
  noting(window.IDBObjectStore?.prototype, "put add delete clear", "storage");
  noting(Storage.prototype, "removeItem clear", "storage");
  noting(Element.prototype, "requestFullscreen requestPointerLock", "browser-feature");
  noting(Navigator.prototype, "share vibrate", "browser-feature");
  noting(window.Clipboard?.prototype, "read readText", "browser-feature");
  noting(window.Geolocation?.prototype, "getCurrentPosition watchPosition", "browser-feature");
  noting(window.MediaDevices?.prototype, "getUserMedia getDisplayMedia", "browser-feature");
  noting(window.Notification, "requestPermission", "browser-feature");
  noting(HTMLInputElement.prototype, "showPicker", "browser-feature");
  noting(window.SpeechSynthesis?.prototype, "speak", "media");
  noting(window.AudioScheduledSourceNode?.prototype, "start", "media");
  noting(HTMLMediaElement.prototype, "pause", "media");
  // The page must stay where it is, whatever its history holds.
  for (const name of ["back", "forward", "go"])
    wrap(History.prototype, name, (call, given) => (armed ? note("url") : call(...given)));
  wrap(
    Document.prototype,
    "execCommand",
    (call, given) => (/^(copy|cut)$/i.test(given[0]) && note("clipboard"), call(...given)),
  );
  wrap(
    Storage.prototype,
    "setItem",
    (call, given) => (ANALYTICS_KEYS.test(given[0]) || note("storage"), call(...given)),
  );
  wrap(HTMLMediaElement.prototype, "play", (call, _given, media) => {
    if (byClick()) {
      const [end, start] = [waiting(), media.currentTime];
      note("media");
      on("timeupdate", () => media.currentTime > start && tell({ playing: true }), media);
      on("timeupdate error", end, media);
    }
    return call();
  });
  const cookie = Object.getOwnPropertyDescriptor(Document.prototype, "cookie");
  if (cookie) {
    wrap(cookie, "set", (call, [text]) => (ANALYTICS_KEYS.test(text) || note("storage"), call(text)));
    Object.defineProperty(Document.prototype, "cookie", cookie);
  }
})();
