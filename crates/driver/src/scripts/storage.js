// Reads and restores what an origin stores, with IndexedDB in the notation of a Playwright storage state.
(() => {
  /**
   * @typedef {{name: string, keyPath?: string, keyPathArray?: string[]}} Keyed
   * @typedef {{key?: unknown, keyEncoded?: unknown, value?: unknown, valueEncoded?: unknown}} Row
   * @typedef {Keyed & {autoIncrement?: boolean, records?: Row[], indexes?: (Keyed & IDBIndexParameters)[]}} Store
   * @typedef {{name: string, version: number, stores?: Store[]}} Database
   * @typedef {{origin: string, local: [string, string][], session: [string, string][], databases: Database[]}} Stored
   */

  /** A database with more text than this is a cache, and too large to give to every page. */
  const LARGEST_DATABASE = 4_000_000;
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

  /** Writes that notation. What cannot leave its browser, such as a key, is left empty. @type {(value: any, ids: Map<unknown, number>) => unknown} */
  const encode = (value, ids) => {
    const base64 = (/** @type {Uint8Array} */ all) =>
      btoa(Array.from(all, (byte) => String.fromCharCode(byte)).join(""));
    if (value === null || value === undefined || (typeof value === "number" && !Number.isFinite(value)))
      return { v: String(value) };
    if (typeof value === "bigint") return { bi: String(value) };
    if (typeof value !== "object") return value;
    if (value instanceof Date) return { d: value.toJSON() };
    if (value instanceof RegExp) return { r: { p: value.source, f: value.flags } };
    if (value instanceof ArrayBuffer) return { ab: { b: base64(new Uint8Array(value)) } };
    const kind = Object.keys(ARRAYS).find((name) => value.constructor === ARRAYS[name]);
    if (kind) return { ta: { k: kind, b: base64(new Uint8Array(value.buffer, value.byteOffset, value.byteLength)) } };
    if (ids.has(value)) return { ref: ids.get(value) };
    const id = ids.size + 1;
    ids.set(value, id);
    if (Array.isArray(value)) return { id, a: value.map((item) => encode(item, ids)) };
    return { id, o: Object.entries(value).map(([k, member]) => ({ k, v: encode(member, ids) })) };
  };

  /** @template T @param {IDBRequest<T>} request @returns {Promise<T>} */
  const answer = (request) =>
    new Promise((resolve, reject) => {
      request.onsuccess = () => resolve(request.result);
      request.onerror = () => reject(request.error);
    });

  /** @param {IDBObjectStore | IDBIndex} keyed @returns {Keyed} */
  const describe = ({ name, keyPath }) =>
    Array.isArray(keyPath) ? { name, keyPathArray: keyPath } : { name, keyPath: keyPath ?? undefined };

  /** @param {IDBObjectStore} store @returns {Promise<Store>} */
  async function readStore(store) {
    const indexes = [...store.indexNames].map((name) => store.index(name));
    const described = indexes.map((index) => ({
      ...describe(index),
      unique: index.unique,
      multiEntry: index.multiEntry,
    }));
    const [keys, values] = await Promise.all([answer(store.getAllKeys()), answer(store.getAll())]);
    const records = values.map((value, place) => ({
      keyEncoded: encode(keys[place], new Map()),
      valueEncoded: encode(value, new Map()),
    }));
    return { ...describe(store), autoIncrement: store.autoIncrement, indexes: described, records };
  }

  /** @param {IDBDatabaseInfo} info @returns {Promise<Database>} */
  async function readDatabase({ name = "" }) {
    const database = await answer(indexedDB.open(name));
    try {
      const stores = [...database.objectStoreNames].map((own) => readStore(database.transaction(own).objectStore(own)));
      return { name, version: database.version, stores: await Promise.all(stores) };
    } finally {
      database.close();
    }
  }

  /** @param {IDBObjectStore} target @param {Store} store */
  function put(target, store) {
    for (const row of store.records ?? []) {
      const key = target.keyPath === null ? either(row.key, row.keyEncoded) : undefined;
      target.put(either(row.value, row.valueEncoded), key);
    }
  }

  /** @param {IDBDatabase} database @param {Store} store */
  function create(database, store) {
    const keyPath = store.keyPathArray ?? store.keyPath ?? null;
    const made = database.createObjectStore(store.name, { keyPath, autoIncrement: !!store.autoIncrement });
    for (const index of store.indexes ?? [])
      made.createIndex(index.name, index.keyPathArray ?? index.keyPath ?? "", index);
    put(made, store);
  }

  return {
    /** @param {boolean} withDatabases @returns {Promise<Stored>} */
    async read(withDatabases) {
      const databases = withDatabases ? await Promise.all((await indexedDB.databases()).map(readDatabase)) : [];
      return {
        origin: location.origin,
        local: Object.entries(localStorage),
        session: Object.entries(sessionStorage),
        databases: databases.filter((database) => JSON.stringify(database).length <= LARGEST_DATABASE),
      };
    },

    /**
     * Runs before a page's scripts, and adds what is not there yet. A browser opens a database in the order asked, so
     * the page's own `open` finds it filled.
     * @param {Stored} stored
     */
    restore(stored) {
      // A sandboxed frame has the site's address, but an origin of its own and no storage.
      if (self.origin !== stored.origin) return;
      for (const [name, value] of stored.local)
        if (localStorage.getItem(name) === null) localStorage.setItem(name, value);
      for (const [name, value] of stored.session)
        if (sessionStorage.getItem(name) === null) sessionStorage.setItem(name, value);
      for (const { name, version, stores } of stored.databases) {
        const opening = indexedDB.open(name, version);
        opening.onupgradeneeded = (event) => {
          try {
            if (event.oldVersion === 0) for (const store of stores ?? []) create(opening.result, store);
          } catch {
            // A fault in the stored state is not the site's, so it must not reach the console.
            opening.transaction?.abort();
          }
        };
        opening.onsuccess = () => opening.result.close();
        opening.onerror = (event) => event.preventDefault();
      }
    },

    /** Puts these in place of what an open page has stored. @param {Stored} stored */
    async replace(stored) {
      if (self.origin !== stored.origin) return;
      for (const [name, value] of stored.local) localStorage.setItem(name, value);
      for (const [name, value] of stored.session) sessionStorage.setItem(name, value);
      for (const { name, stores } of stored.databases) {
        const database = await answer(indexedDB.open(name));
        for (const store of stores?.filter((own) => database.objectStoreNames.contains(own.name)) ?? [])
          put(database.transaction(store.name, "readwrite").objectStore(store.name), store);
        database.close();
      }
    },
  };
})();
