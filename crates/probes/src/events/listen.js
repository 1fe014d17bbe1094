// Runs in the page's own world before its scripts. It notes console lines, dataLayer pushes and requests, each with
// the time of what caused it, and keeps links from taking the page away.
(() => {
  const { apply, defineProperty, getOwnPropertyDescriptor } = Reflect;
  const { stringify, parse } = JSON;
  const { setTimeout, URL } = window;
  // Events are tied to clicks by their times, across frames and documents, so no clock may run ahead.
  globalThis.__sitegaugeClock?.keepRealTime();
  const { now } = Date;
  const MOST_NOTES = 5000;
  const LONGEST_NOTE = 20000;
  const LONGEST_WAIT_MS = 2000;
  const LAYER_NAME = /data_?layer|(gtm|tag|event|track(ing)?|analytics)_?layer/i;
  const scope = /** @type {any} */ (window);

  /** @type {[kind: string, at: number, content: unknown][]} */
  const notes = [];
  /** When the chain of timers that is running was started. @type {number | undefined} */
  let origin;
  /** When the last short timer that a click started is due. */
  let due = 0;
  let clicking = false;
  let pressed = 0;
  /** A router may follow the next link. */
  let letsRoute = false;
  let scripted = { gotoslide: "", navigateDisabled: "" };

  /** A journey follows links, so the notes that are not yet taken wait in the tab's storage for the next document. */
  const STORED_NOTES = "__sitegaugeNotes";
  let followsLinks = false;
  /** @param {(storage: Storage) => void} use */
  function withStorage(use) {
    try {
      if (window === top) use(sessionStorage);
    } catch {
      // It is full, or this document may not have any.
    }
  }
  const storeNotes = () => followsLinks && withStorage((storage) => storage.setItem(STORED_NOTES, stringify(notes)));
  withStorage((storage) => {
    followsLinks = storage.getItem(STORED_NOTES) !== null;
    notes.push(...parse(storage.getItem(STORED_NOTES) ?? "[]"));
  });

  /** @param {string} kind @param {unknown} content */
  function note(kind, content) {
    if (notes.length < MOST_NOTES) notes.push([kind, origin ?? now(), content]);
    storeNotes();
  }

  /** @param {any} owner @param {string} name @param {(given: any[]) => any[] | void} before may change the arguments */
  function tap(owner, name, before) {
    owner[name] = new Proxy(owner[name], {
      apply: (original, self, given) => apply(original, self, before(given) ?? given),
    });
  }

  /**
   * JSON of anything, cut down to its simple fields where it is circular or huge.
   * @param {any} value @param {string | null} absent What stands for a parameter that is `undefined`.
   */
  function json(value, absent = null) {
    /** @type {(key: string, inner: any) => unknown} */
    const plain = (key, inner) => {
      if (inner === undefined) return /^(event|\d+)$/.test(key) ? null : absent;
      return inner instanceof Node || inner instanceof Event || typeof inner === "bigint" ? String(inner) : inner;
    };
    /** @type {typeof plain} */
    const shallow = (key, inner) => (key && typeof inner === "object" ? undefined : plain(key, inner));
    for (const replacer of [plain, shallow]) {
      try {
        const text = stringify(value, replacer);
        if (text.length <= LONGEST_NOTE) return text;
      } catch {
        continue;
      }
    }
    return "null";
  }

  for (const level of ["debug", "log", "info", "warn", "error", "group", "groupCollapsed"]) {
    tap(console, level, (given) => {
      const [first = "", ...rest] = given.map((part) => (typeof part === "string" ? part : json(part)));
      const line = first.replace(/%[sdifoOc]/g, (mark) =>
        mark === "%c" ? (rest.shift(), "") : (rest.shift() ?? mark),
      );
      note("console", [line, ...rest].join(" ").slice(0, LONGEST_NOTE));
    });
  }

  const layers = new WeakSet();
  const pushed = new WeakSet();
  /** @param {any} entry */
  function notePush(entry) {
    if (!entry || typeof entry !== "object") return;
    pushed.add(entry);
    note("data-layer", parse(json(Symbol.iterator in entry ? [...entry] : entry, "undefined")));
  }
  /** @param {any[]} list */
  function listenTo(list) {
    if (!layers.has(list)) {
      layers.add(list);
      // A tag manager puts its own `push` in place of this one, and calls it.
      defineProperty(list, "push", { configurable: true, writable: true, value: list.push });
      tap(list, "push", (entries) => entries.forEach(notePush));
    }
    for (const entry of list) if (!pushed.has(entry)) notePush(entry);
  }
  /** Notes what got into a list without its `push`, and finds the lists that a site has named otherwise. */
  function sweep() {
    for (const name of Object.keys(window)) {
      const list = getOwnPropertyDescriptor(window, name)?.value;
      if (!Array.isArray(list)) continue;
      const isStart = (/** @type {any} */ entry) => entry?.["gtm.start"] || (entry?.[0] === "js" && entry[1]?.getTime);
      if (LAYER_NAME.test(name) || list.slice(0, 20).some(isStart)) listenTo(list);
    }
    if (Array.isArray(scope.dataLayer)) listenTo(scope.dataLayer);
  }
  /** @type {unknown} */
  let dataLayer;
  defineProperty(window, "dataLayer", {
    configurable: true,
    get: () => dataLayer,
    set(list) {
      dataLayer = list;
      if (Array.isArray(list)) listenTo(list);
    },
  });

  for (const name of ["pushState", "replaceState"]) tap(History.prototype, name, () => void note("route", null));
  addEventListener("popstate", () => note("route", null), true);

  /** @param {any} address */
  const requested = (address) =>
    void note("request", URL.parse(String(address?.url ?? address), document.baseURI)?.href);
  tap(window, "fetch", (given) => requested(given[0]));
  tap(Navigator.prototype, "sendBeacon", (given) => requested(given[0]));
  tap(XMLHttpRequest.prototype, "open", (given) => requested(given[1]));
  const source = getOwnPropertyDescriptor(HTMLImageElement.prototype, "src") ?? {};
  tap(source, "set", (given) => requested(given[0]));
  defineProperty(HTMLImageElement.prototype, "src", source);

  tap(window, "setTimeout", ([callback, wait, ...rest]) => {
    if (typeof callback !== "function") return undefined;
    const started = origin ?? now();
    const end = now() + Number(wait ?? 0);
    if (clicking && started >= pressed && end <= started + LONGEST_WAIT_MS) due = Math.max(due, end);
    const run = (/** @type {unknown[]} */ ...given) => {
      origin = started;
      // Promises that the timer settles run before this, and keep its origin.
      forget.postMessage(null);
      return apply(callback, window, given);
    };
    return [run, wait, ...rest];
  });
  const { port1, port2: forget } = new MessageChannel();
  port1.onmessage = () => (origin = undefined);

  for (const type of ["pointerdown", "pointerup", "click"]) {
    addEventListener(
      type,
      (event) => {
        if (!event.isTrusted) return;
        origin = undefined;
        clicking = true;
        if (type !== "pointerdown") return;
        pressed = now();
        note("press", null);
      },
      true,
    );
  }

  /** Until the page is prepared, the only link that is clicked is one that gives consent. */
  let awaitsConsent = window === top;
  // A router follows a link by script unless the click was cancelled. The engine stops every other way of leaving.
  addEventListener(
    "click",
    (event) => {
      if (followsLinks || awaitsConsent) return;
      const path = event.composedPath().filter((node) => node instanceof Element);
      for (const marked of path.filter((node) => scripted.gotoslide && node.hasAttribute(scripted.gotoslide))) {
        marked.setAttribute(scripted.navigateDisabled, "true");
      }
      const link = path.find((node) => node instanceof HTMLAnchorElement);
      if (!link?.href || link.origin !== location.origin) return;
      const staysHere =
        link.href.includes("#") && link.href.split("#")[0] === location.href.split("#")[0] && !/^#!?\//.test(link.hash);
      if (staysHere) return;
      // Added now, it is the last to see the click, and keeps a link that no router took from leaving.
      if (letsRoute && !link.hash) addEventListener("click", () => event.preventDefault(), { once: true });
      else if (!letsRoute) event.preventDefault();
    },
    true,
  );

  // Analytics clients keep quiet in a browser that is automated or offline. Their requests are held, so they may speak.
  const agent = navigator.userAgent.replace("HeadlessChrome", "Chrome");
  for (const [name, value] of Object.entries({
    onLine: true,
    webdriver: false,
    userAgent: agent,
    userAgentData: undefined,
  })) {
    defineProperty(Navigator.prototype, name, { configurable: true, get: () => value });
  }

  defineProperty(scope, "__sitegaugeEvents", {
    value: {
      /** @param {{attributes: typeof scripted, devTools: string[]}} given */
      prepare({ attributes, devTools }) {
        scripted = attributes;
        awaitsConsent = false;
        for (const marked of document.querySelectorAll(`[${attributes.gotoslide}]`))
          marked.setAttribute(attributes.navigateDisabled, "true");
        // These stay hidden even when they show an error, which would cover the controls.
        const sheet = new CSSStyleSheet();
        sheet.replaceSync(`${devTools} { display: none !important }`);
        document.adoptedStyleSheets.push(sheet);
        return null;
      },

      letRoute() {
        letsRoute = true;
        return null;
      },

      followLinks() {
        followsLinks = true;
        storeNotes();
        return null;
      },

      take() {
        clicking = letsRoute = false;
        sweep();
        const taken = notes.splice(0);
        storeNotes();
        return { now: now(), notes: taken };
      },

      /** Waits for late timers, then plays the page's end, at which clients send what they have batched. */
      async leave() {
        await new Promise((resolve) => setTimeout(resolve, Math.max(0, due - now()) + 10));
        for (const [name, value] of Object.entries({ visibilityState: "hidden", hidden: true })) {
          defineProperty(document, name, { configurable: true, value });
        }
        document.dispatchEvent(new Event("visibilitychange", { bubbles: true }));
        dispatchEvent(new PageTransitionEvent("pagehide"));
        await new Promise((resolve) => setTimeout(resolve, 50));
        return null;
      },
    },
  });
})();
