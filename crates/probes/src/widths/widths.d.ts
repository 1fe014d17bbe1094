interface Box {
  left: number;
  top: number;
  right: number;
  bottom: number;
}

/** What an element's ancestors and its own styles do to the text in it. */
interface Context {
  /** All that can show without scrolling a box. */
  clip: Box;
  /** What can show, scrolling or not. */
  cut: Box;
  /** The innermost box that cuts. */
  cutter: Element | null;
  /** The nearest box that draws a background or a border, if the text is in its flow. */
  surface: Element | null;
  layer: Element | null;
  isMeant: boolean;
  /** It ends in an ellipsis or fades out. */
  isShortened: boolean;
  isOpaque: boolean;
}

/** A box, with the part of it that shows. */
interface Placed {
  element: Element;
  context: Context;
  ink: Box;
}

/** One line of one text, or something that has no words. */
interface Run extends Placed {
  node: Text | Element;
  line: Box;
  /** Its ink, cut off or not. */
  whole: Box;
  /** Its text has no other line. */
  isAll: boolean;
}

/** A text, a part of one, or an element. */
type Drawn = Text | StaticRange | Element;

/** A place where boxes say that a layout is broken. */
interface Doubt {
  key: string;
  kind: string;
  amount: number;
  /** What is lost, and what it is lost to. */
  drawn: Drawn[];
  elements: Element[];
  area: Box;
}
