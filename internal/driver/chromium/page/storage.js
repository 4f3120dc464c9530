// Copies what an origin has stored in the browser, and puts it back.

/**
 * The forms are those of Playwright's storage state.
 * @typedef {{name: string, value: string}} Item
 * @typedef {{key?: any, keyEncoded?: any, value?: any, valueEncoded?: any}} StoredRecord
 * @typedef {{name: string, keyPath?: string, keyPathArray?: string[]}} Keyed
 * @typedef {Keyed & {autoIncrement: boolean, records: StoredRecord[], indexes: (Keyed & IDBIndexParameters)[]}} StoredTable
 * @typedef {{name: string, version: number, stores: StoredTable[]}} StoredDatabase
 * @typedef {{localStorage?: Item[], sessionStorage?: Item[], indexedDB?: StoredDatabase[]}} Stored
 */

/**
 * @template T
 * @param {IDBRequest<T>} request
 * @returns {Promise<T>}
 */
function resultOf(request) {
  return new Promise((resolve, reject) => {
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error);
  });
}

/**
 * Writes a value that JSON cannot hold as a tree of tagged values.
 * @param {any} value
 * @returns {any}
 */
function encodeValue(value) {
  if (value === undefined || value === null) return { v: String(value) };
  if (typeof value === "bigint") return { bi: String(value) };
  if (typeof value !== "object") return value;
  if (value instanceof Date) return { d: value.toJSON() };
  if (value instanceof Uint8Array) return { ta: { b: btoa(Array.from(value, (byte) => String.fromCharCode(byte)).join("")), k: "ui8" } };
  if (value instanceof ArrayBuffer) return { ab: encodeValue(new Uint8Array(value)).ta };
  if (Array.isArray(value)) return { a: value.map(encodeValue) };
  return { o: Object.keys(value).map((k) => ({ k, v: encodeValue(value[k]) })) };
}

/**
 * @param {any} tagged
 * @returns {any}
 */
function decodeValue(tagged) {
  if (typeof tagged !== "object" || tagged === null) return tagged;
  if ("v" in tagged) return tagged.v === "null" ? null : tagged.v === "undefined" ? undefined : Number(tagged.v);
  if ("bi" in tagged) return BigInt(tagged.bi);
  if ("d" in tagged) return new Date(tagged.d);
  if ("ta" in tagged) return Uint8Array.from(atob(tagged.ta.b), (c) => c.charCodeAt(0));
  if ("ab" in tagged) return decodeValue({ ta: tagged.ab }).buffer;
  if ("a" in tagged) return tagged.a.map(decodeValue);
  return Object.fromEntries((tagged.o ?? []).map((/** @type {{k: string, v: any}} */ { k, v }) => [k, decodeValue(v)]));
}

/** @param {IDBObjectStore | IDBIndex} keyed */
function keyedOf({ name, keyPath }) {
  return Array.isArray(keyPath) ? { name, keyPathArray: keyPath } : { name, keyPath: keyPath ?? undefined };
}

/** @param {IDBObjectStore} store */
async function saveTable(store) {
  const indexes = Array.from(store.indexNames, (name) => store.index(name)).map((i) => ({ ...keyedOf(i), unique: i.unique, multiEntry: i.multiEntry }));
  const [keys, values] = await Promise.all([resultOf(store.getAllKeys()), resultOf(store.getAll())]);
  const records = values.map((value, i) => ({ keyEncoded: store.keyPath === null ? encodeValue(keys[i]) : undefined, valueEncoded: encodeValue(value) }));
  return { ...keyedOf(store), autoIncrement: store.autoIncrement, indexes, records };
}

/** @param {IDBDatabaseInfo} info */
async function saveDatabase({ name = "" }) {
  const db = await resultOf(indexedDB.open(name));
  const stores = await Promise.all(Array.from(db.objectStoreNames, (store) => saveTable(db.transaction(store).objectStore(store))));
  db.close();
  return { name, version: db.version, stores };
}

/** @param {StoredDatabase} saved */
async function restoreDatabase({ name, version, stores }) {
  const opening = indexedDB.open(name, version);
  opening.onupgradeneeded = () => {
    for (const table of stores) {
      const store = opening.result.createObjectStore(table.name, { autoIncrement: table.autoIncrement, keyPath: table.keyPathArray ?? table.keyPath });
      for (const index of table.indexes) store.createIndex(index.name, index.keyPathArray ?? index.keyPath ?? "", index);
      for (const record of table.records) store.put(record.value ?? decodeValue(record.valueEncoded), record.key ?? decodeValue(record.keyEncoded));
    }
  };
  (await resultOf(opening)).close();
}

/** @param {Storage} storage */
function itemsOf(storage) {
  return Object.keys(storage).sort().map((name) => ({ name, value: storage.getItem(name) ?? "" }));
}

export async function saveStorage() {
  const databases = await Promise.all((await indexedDB.databases()).map(saveDatabase));
  return { origin: location.origin, localStorage: itemsOf(localStorage), sessionStorage: itemsOf(sessionStorage), indexedDB: databases };
}

/**
 * Fills the emptied stores of this origin, and empties those that belong to the tab.
 * @param {Stored} stored
 */
export async function restoreStorage(stored) {
  window.name = "";
  sessionStorage.clear();
  localStorage.clear();
  for (const { name, value } of stored.localStorage ?? []) localStorage.setItem(name, value);
  for (const { name, value } of stored.sessionStorage ?? []) sessionStorage.setItem(name, value);
  await Promise.all((stored.indexedDB ?? []).map(restoreDatabase));
}
