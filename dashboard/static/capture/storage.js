/** The phone's IndexedDB: the outbox, its files, and what is kept for offline use. */

const LOW_BYTES = 40 * 2 ** 20;
let opening;

function open() {
  opening ??= new Promise((resolve, reject) => {
    const request = indexedDB.open("earleaf", 1);
    request.onupgradeneeded = () => {
      request.result.createObjectStore("outbox", { keyPath: "id" });
      request.result.createObjectStore("files"); // apart, so that counting the outbox is cheap
      request.result.createObjectStore("kept");
    };
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error);
  });
  return opening;
}

/** Runs `work` on the stores, and resolves to its request's result once that is on disk. */
export function transact(mode, work) {
  // Phones close the database while the camera is in front. The second try opens it again.
  return attempt(mode, work).catch(() => attempt(mode, work));
}

async function attempt(mode, work) {
  try {
    const names = ["outbox", "files", "kept"];
    const transaction = (await open()).transaction(names, mode, { durability: "strict" });
    const done = new Promise((resolve, reject) => {
      transaction.oncomplete = resolve;
      transaction.onabort = () => reject(transaction.error);
    });
    const request = work(
      Object.fromEntries(names.map((name) => [name, transaction.objectStore(name)])),
    );
    await done;
    return request?.result;
  } catch (error) {
    opening = undefined;
    throw error;
  }
}

/** Conveniences only: failing to keep or recall one loses no scouting. */
export const keep = (key, value) =>
  transact("readwrite", ({ kept }) => kept.put(value, key)).catch(() => {});
export const recall = (key) => transact("readonly", ({ kept }) => kept.get(key)).catch(() => {});

export async function nearlyFull() {
  const { quota, usage } = (await navigator.storage?.estimate()) ?? {};
  return quota - usage < LOW_BYTES;
}

/** Unique, and in order of making. `crypto.randomUUID` would need HTTPS. */
export function newKey() {
  const random = crypto.getRandomValues(new Uint32Array(2));
  newKey.last = Math.max(Date.now(), (newKey.last ?? 0) + 1);
  return [newKey.last, ...random].map((number) => number.toString(36)).join("-");
}
