// Runs before the page's scripts: restores the IndexedDB databases of a Playwright storage state.
// A browser opens a database in the order asked, so the page's own `open` finds it filled.
/**
 * @typedef {{name: string, keyPath?: string, keyPathArray?: string[]}} Keyed
 * @typedef {{key?: unknown, keyEncoded?: unknown, value?: unknown, valueEncoded?: unknown}} Row
 * @typedef {Keyed & {autoIncrement?: boolean, records?: Row[], indexes?: (Keyed & IDBIndexParameters)[]}} Store
 * @param {{origin: string, databases: {name: string, version: number, stores?: Store[]}[]}} stored
 */
(stored) => {
  // A sandboxed frame has the site's address, but an origin of its own and no storage.
  if (self.origin !== stored.origin) return;

  /** @type {Record<string, unknown>} */
  const CONSTANTS = { null: null, NaN, Infinity, "-Infinity": -Infinity, "-0": -0 };
  /** @type {Record<string, new (buffer: ArrayBuffer) => unknown>} */
  const ARRAYS = {
    i8: Int8Array,
    ui8: Uint8Array,
    ui8c: Uint8ClampedArray,
    i16: Int16Array,
    ui16: Uint16Array,
    i32: Int32Array,
    ui32: Uint32Array,
    f32: Float32Array,
    f64: Float64Array,
    bi64: BigInt64Array,
    bui64: BigUint64Array,
  };
  const bytes = (/** @type {string} */ base64) => Uint8Array.from(atob(base64), (byte) => byte.charCodeAt(0)).buffer;

  /**
   * Reads Playwright's notation for what JSON cannot hold.
   * @type {(coded: any, known: Map<number, unknown>) => any}
   */
  const decode = (coded, known) => {
    if (typeof coded !== "object" || coded === null) return coded;
    if ("ref" in coded) return known.get(coded.ref);
    if ("v" in coded) return CONSTANTS[coded.v];
    if ("d" in coded) return new Date(coded.d);
    if ("bi" in coded) return BigInt(coded.bi);
    if ("r" in coded) return new RegExp(coded.r.p, coded.r.f);
    if ("ab" in coded) return bytes(coded.ab.b);
    if ("ta" in coded) return new (ARRAYS[coded.ta.k] ?? Uint8Array)(bytes(coded.ta.b));
    /** @type {any} */
    const made = "a" in coded ? [] : {};
    known.set(coded.id, made);
    for (const item of coded.a ?? []) made.push(decode(item, known));
    for (const member of coded.o ?? []) made[member.k] = decode(member.v, known);
    return made;
  };
  /** @type {(plain: unknown, coded: unknown) => any} */
  const either = (plain, coded) => (coded === undefined ? plain : decode(coded, new Map()));

  /** @type {(database: IDBDatabase, store: Store) => void} */
  const fill = (database, store) => {
    const keyPath = store.keyPathArray ?? store.keyPath ?? null;
    const made = database.createObjectStore(store.name, { keyPath, autoIncrement: !!store.autoIncrement });
    for (const index of store.indexes ?? [])
      made.createIndex(index.name, index.keyPathArray ?? index.keyPath ?? "", index);
    for (const row of store.records ?? []) {
      made.put(either(row.value, row.valueEncoded), keyPath === null ? either(row.key, row.keyEncoded) : undefined);
    }
  };

  for (const { name, version, stores } of stored.databases) {
    const opening = indexedDB.open(name, version);
    opening.onupgradeneeded = (event) => {
      try {
        if (event.oldVersion === 0) for (const store of stores ?? []) fill(opening.result, store);
      } catch {
        // A fault in the stored state is not the site's, so it must not reach the console.
        opening.transaction?.abort();
      }
    };
    opening.onsuccess = () => opening.result.close();
    opening.onerror = (event) => event.preventDefault();
  }
};
