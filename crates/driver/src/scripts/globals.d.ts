/** The scripts that are installed in this world, by name. */
declare var __sitegauge: { dom: Dom } & Record<string, any>;

/** Helpers that page scripts share. */
interface Dom {
  /** Whether the document has so many elements that looking at all of them is slow. */
  isLarge(): boolean;
  /** Closed shadow roots that an element inside has given away. */
  closedRoots: Set<ShadowRoot>;
  /** The document and every shadow root in it that can be reached. */
  roots(): (Document | ShadowRoot)[];
  /** Every element that a selector matches, in the document and its open shadow roots. */
  all(selector: string): Element[];
  /** The parent element in the flat tree. */
  parent(node: Node): Element | null;
  /** The node if it is an element, then its ancestors in the flat tree. */
  lineage(node: Node): Element[];
  /** Whether `inner` is `outer` or lies inside it in the flat tree. */
  holds(outer: Element, inner: Node): boolean;
  /** The innermost element that takes a click at a point of the viewport. */
  hit(x: number, y: number, from?: Element): Element | null;
  /** Whether it is rendered, visible and not wholly transparent. */
  shown(element: Element): boolean;
  /** The nearest element, itself included, that stays in place when the page scrolls. */
  pinned(element: Element): Element | undefined;
  /** The tag with its id or first classes, such as `a.nav-link`. */
  describe(element: Element): string;
  /** Resolves after the next frame, or soon where frames are not drawn. */
  nextFrame(): Promise<void>;
  /** Resolves once the page has no task waiting, such as the next slice of a framework's rendering. */
  idle(): Promise<void>;
  pause(ms: number): Promise<void>;
  /** Skips short running animations to their end, and says whether there were any. */
  finishAnimations(): boolean;
}

/** What preload.js leaves in the page's own world. */
declare var __sitegaugePreload: { holdSockets(): void };
/** What ceilings.js leaves there: the number of elements, and how deep the last one lies. */
declare var __sitegaugeSize: () => [number, number];
/** What hooks.js leaves there: whether a script has asked for the preferred colour scheme. */
declare var __sitegaugeAsksScheme: boolean | undefined;
/** What hooks.js also leaves there: how many letters the page showed when its first request failed. */
declare var __sitegaugeLettersAtFailure: number | null | undefined;
/** What clock.js leaves there. */
declare var __sitegaugeClock: { keepRealTime(): void } | undefined;
/** What a backend with no proxy puts there, to hear of each WebSocket message that the page keeps back. */
declare var __sitegaugeHeld: ((socket: string) => void) | undefined;
