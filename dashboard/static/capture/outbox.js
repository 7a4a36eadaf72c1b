/**
 * Photos and stops that wait to be sent, oldest first and one at a time.
 * An item leaves only when the server has confirmed it, or when the scout discards it.
 */
import { address, isRefusal, send } from "../send.js";
import { newKey, transact } from "./storage.js";

const RETRY_MS = 3000;

/** Events: `change`, `sent` (with the item and the answer) and `status` (of the last request). */
export const events = new EventTarget();
/** What did not fit in the phone's storage. It is lost if the page closes before it is sent. */
const inMemory = new Map();
let flushing = false;
let timer;

export async function items() {
  const stored = await transact("readonly", ({ outbox }) => outbox.getAll()).catch(() => []);
  const unsaved = [...inMemory.values()].map(({ item }) => ({ ...item, unsaved: true }));
  return [...stored, ...unsaved].sort((a, b) => (a.id < b.id ? -1 : 1));
}

/** `item` has a kind, a path and a query. With `heldUntil`, it waits that long for `update`. */
export async function add(item, body) {
  const entry = { ...item, id: newKey(), type: body.type };
  try {
    // Bytes, not the File: that is only a reference, which the phone may take back.
    const bytes = await body.arrayBuffer();
    await transact("readwrite", ({ outbox, files }) => {
      files.put(bytes, entry.id);
      outbox.put(entry);
    });
  } catch {
    inMemory.set(entry.id, { item: entry, body });
  }
  changed();
  return entry.id;
}

export async function update(id, changes) {
  if (inMemory.has(id)) Object.assign(inMemory.get(id).item, changes);
  else {
    await transact("readwrite", ({ outbox }) => {
      outbox.get(id).onsuccess = ({ target }) =>
        target.result && outbox.put({ ...target.result, ...changes });
    });
  }
  changed();
}

export async function remove(id) {
  if (!inMemory.delete(id)) {
    await transact("readwrite", ({ outbox, files }) => {
      outbox.delete(id);
      files.delete(id);
    });
  }
  changed();
}

export async function bodyOf({ id, type }) {
  if (inMemory.has(id)) return inMemory.get(id).body;
  const bytes = await transact("readonly", ({ files }) => files.get(id));
  return bytes && new Blob([bytes], { type });
}

export function atRisk() {
  return inMemory.size > 0;
}

/** Two tabs may send the same item. That is safe: the server keeps it once. */
export async function flush() {
  if (flushing) return;
  flushing = true;
  clearTimeout(timer);
  try {
    while (await sendNext());
  } finally {
    flushing = false;
    timer = setTimeout(flush, RETRY_MS);
  }
}

async function sendNext() {
  const item = (await items()).find(
    ({ refused, heldUntil }) => !refused && !(heldUntil > Date.now()),
  );
  const body = item && (await bodyOf(item));
  if (!body) return false;
  const { status, answer } = await send(
    item.kind === "stop" ? "PUT" : "POST",
    address(item.path, item.query),
    body,
  );
  events.dispatchEvent(new CustomEvent("status", { detail: status }));
  if (status === 200 && (answer.key || answer.receipts?.every((receipt) => receipt.photo_id))) {
    await remove(item.id);
    events.dispatchEvent(new CustomEvent("sent", { detail: { item, answer } }));
  } else if (isRefusal(status) || answer.receipts) {
    await update(item.id, { refused: answer.detail ?? "Some files in it were refused." });
  } else return false;
  return true;
}

function changed() {
  events.dispatchEvent(new Event("change"));
  flush();
}
