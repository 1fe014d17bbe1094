// Reads what a framework's development build notes on an element about where it was written. It runs among the page's
// own scripts, since those notes are their properties.
(() => {
  /** How far owners are followed, and how many elements are looked at for a sign of such notes. */
  const MOST_OWNERS = 40;
  const SAMPLE = 300;

  /**
   * A file, perhaps with a position; or a position in a served script. Both count from 1.
   * @typedef {{file?: string, url?: string, line?: number, column?: number, compiled?: boolean, instance?: object}} Note
   */

  /**
   * @param {any} first
   * @param {(item: any) => any} next
   */
  function chain(first, next) {
    const items = [];
    for (let item = first; item && items.length < MOST_OWNERS; item = next(item)) items.push(item);
    return items;
  }

  /**
   * React 19 keeps an error made inside the JSX call. Its second frame is the caller's.
   * @param {string} stack
   * @returns {Note}
   */
  function caller(stack) {
    const frames = stack.split("\n").filter((line) => line.trimStart().startsWith("at "));
    // Past a limit, React hands out one shared stack, which says nothing about this element.
    const place = stack.includes("UnknownOwner") ? null : frames[1]?.match(/([^\s(]+:\/\/\S+):(\d+):(\d+)\)?$/);
    return place ? { url: place[1], line: Number(place[2]), column: Number(place[3]) } : {};
  }

  /**
   * Which of its owner's components of that kind a Vue component is.
   * @param {any} component
   * @param {any} owner
   */
  function among(component, owner) {
    const name = component?.type.name ?? component?.type.__name;
    if (!name) return undefined;
    /** @type {(node: any) => any[]} */
    const drawn = (node) => {
      const inner = node?.component?.subTree ?? node?.suspense?.activeBranch;
      const below = (inner ? [inner] : Array.isArray(node?.children) ? node.children : []).flatMap(drawn);
      return node?.type === component.type && node.ctx === owner ? [node.component, ...below] : below;
    };
    const all = drawn(owner.subTree);
    return all.includes(component) ? { name, nth: all.indexOf(component), count: all.length } : undefined;
  }

  /**
   * For each framework: the notes on an element and on the components that rendered it, the innermost first.
   * @type {Record<string, (element: any) => Note[]>}
   */
  const FRAMEWORKS = {
    react(element) {
      const key = Object.keys(element).find((name) => name.startsWith("__reactFiber$"));
      return chain(key && element[key], (fiber) => fiber._debugOwner ?? fiber.owner).flatMap((fiber) => {
        const source = fiber._debugSource;
        if (source)
          return { file: source.fileName, line: source.lineNumber, column: source.columnNumber, compiled: true };
        // A server component has no fiber, only a record with these plainer names.
        const stack = (fiber._debugStack ?? fiber.debugStack)?.stack;
        return stack ? caller(stack) : [];
      });
    },
    vue(element) {
      // Static content is inserted as one piece, and only its holder has a node.
      const node = chain(element, (inner) => inner.parentElement).find((holder) => holder.__vnode)?.__vnode;
      const owners = chain(node?.ctx, (instance) => instance.vnode?.ctx);
      // A bare name is that of a package's file.
      return owners.flatMap((owner, place) =>
        /[/\\]/.test(owner.type.__file ?? "")
          ? { file: owner.type.__file, instance: among(owners[place - 1], owner) }
          : [],
      );
    },
    svelte(element) {
      const meta = element.__svelte_meta;
      if (!meta?.loc) return [];
      // Svelte 4, which notes `char` too, counts lines from 0.
      const own = { file: meta.loc.file, line: meta.loc.line + Number("char" in meta.loc) };
      const owners = chain(meta.parent, (block) => block.parent).filter((block) => block.type === "component");
      return [own, ...owners.map(({ file, line }) => ({ file, line }))];
    },
  };

  /** @param {Element | null} element */
  const notesOn = (element) => (element ? Object.values(FRAMEWORKS).flatMap((read) => read(element)) : []);

  return {
    hasNotes: () => [...document.querySelectorAll("body *")].slice(0, SAMPLE).some((one) => notesOn(one).length > 0),

    /**
     * @param {null} _argument
     * @param {(Element | null)[]} elements
     */
    notes: (_argument, elements) => elements.map(notesOn),
  };
})();
