/**
 * Photos and stops that wait to be sent, oldest first and one at a time.
 * An item leaves only when the server has confirmed it, or when the scout discards it.
 */
import { address, isRefusal, send } from "../send.js";
import { newKey, transact } from "./storage.js";

const RETRY_MS = 3000;
const TRIES_IN_A_ROW = 3;

/** Events: `change`, `sent` (with the item and the answer) and `status` (of the last request). */
export const events = new EventTarget();
/** What did not fit in the phone's storage. It is lost if the page closes before it is sent. */
const inMemory = new Map();
/** By id. A photo that keeps failing steps aside for the others. Stops must keep their order. */
const failures = new Map();
let stored = [];
let flushing = false;
let timer;

export async function items() {
  stored = await transact("readonly", ({ outbox }) => outbox.getAll()).catch(() => stored);
  const unsaved = [...inMemory.values()].map(({ item }) => ({ ...item, unsaved: true }));
  return [...stored.filter(({ id }) => !inMemory.has(id)), ...unsaved].sort((a, b) =>
    a.id < b.id ? -1 : 1,
  );
}

/** `item` has a kind, a path and a query. With `heldUntil`, it waits that long for `update`. */
export async function add(item, body) {
  const entry = { ...item, id: newKey(), type: body.type };
  await save(entry, body).catch(() => inMemory.set(entry.id, { item: entry, body }));
  changed();
  return entry.id;
}

async function save(item, body) {
  // Bytes, not the File: that is only a reference, which the phone may take back.
  const bytes = await body.arrayBuffer();
  await transact("readwrite", ({ outbox, files }) => {
    files.put(bytes, item.id);
    outbox.put(item);
  });
}

/** The scout may have freed some space since. */
async function saveWhatIsInMemory() {
  for (const { item, body } of inMemory.values()) {
    if (item.heldUntil > Date.now()) continue;
    if (
      !(await save(item, body).then(
        () => true,
        () => false,
      ))
    )
      return;
    inMemory.delete(item.id);
    changed();
  }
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
    await saveWhatIsInMemory();
    while (await sendNext());
  } finally {
    flushing = false;
    timer = setTimeout(flush, RETRY_MS);
  }
}

async function sendNext() {
  const turn = ({ id, kind }) =>
    kind === "photo" ? Math.floor((failures.get(id) ?? 0) / TRIES_IN_A_ROW) : 0;
  const ready = (await items()).filter(
    ({ refused, heldUntil }) => !refused && !(heldUntil > Date.now()),
  );
  const [item] = ready.sort((a, b) => turn(a) - turn(b));
  if (!item) return false;
  const body = await bodyOf(item);
  if (!body) {
    await update(item.id, { refused: "The phone has lost its copy." }); // unless another tab sent it
    return true;
  }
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
  } else {
    if (navigator.onLine && status !== 401) failures.set(item.id, (failures.get(item.id) ?? 0) + 1);
    return false;
  }
  return true;
}

function changed() {
  events.dispatchEvent(new Event("change"));
  flush();
}
