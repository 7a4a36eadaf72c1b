/** Taking photos, and adding them from the gallery. */
import { chosenField } from "./fields.js";
import { currentFix, FIX_WAIT_MS, recentFix } from "./location.js";
import * as outbox from "./outbox.js";
import { shrink } from "./saver.js";
import { localTime, stopForPhoto } from "./stop.js";
import { keep, recall } from "./storage.js";

const FRESH_MS = 10 * 60_000;
const saver = document.getElementById("saver");

/** `farm` returns the id of the farm in use. */
export async function acceptPhotos(farm) {
  onPicked("camera", (file) => {
    // Some browsers offer the gallery in place of the camera. An old file was not taken here.
    const fresh = Date.now() - file.lastModified < FRESH_MS;
    return fresh ? captured(file, farm()) : add(file, { farm: farm(), field: chosenField() });
  });
  onPicked("gallery", (file) => add(file, { farm: farm(), field: chosenField() }));
  saver.onchange = () => keep("saver", saver.checked);
  saver.checked = await recall("saver");
}

function onPicked(id, handle) {
  const input = document.getElementById(id);
  input.onchange = async () => {
    const files = [...input.files];
    input.value = "";
    navigator.storage?.persist?.(); // asks the browser never to clear the outbox for space
    for (const file of files) await handle(file);
  };
}

/** The photo is stored first. It then waits a moment for a fix that is really from here. */
async function captured(file, farm) {
  const query = {
    farm,
    field: chosenField(),
    name: file.name,
    taken_at: localTime(),
    position_source: "browser",
  };
  const fixing = currentFix();
  const id = await add(file, { ...query, ...recentFix(30_000) }, Date.now() + 2 * FIX_WAIT_MS);
  const fix = await fixing;
  await outbox.update(id, {
    query: { ...query, ...fix, stop: await stopForPhoto(fix) },
    heldUntil: 0,
  });
}

async function add(file, query, heldUntil = 0) {
  const item = {
    kind: "photo",
    name: file.name,
    path: "photos",
    query: { ...query, name: file.name },
    heldUntil,
  };
  return outbox.add(item, saver.checked ? await shrink(file) : file);
}
