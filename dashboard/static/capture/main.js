/** The capture page. It starts from what it kept, so it never waits for the network. */
import { make } from "../dom.js";
import { address, send } from "../send.js";
import { awaitAnswer } from "./answers.js";
import { showFields, showPosition } from "./fields.js";
import { watch } from "./location.js";
import * as outbox from "./outbox.js";
import { acceptPhotos } from "./photos.js";
import { showConnection, showOutbox } from "./status.js";
import { showStopForm } from "./stop.js";
import { keep, recall } from "./storage.js";

const byId = (id) => document.getElementById(id);
let scouting = await recall("scouting");

async function show() {
  const { farm, farms } = scouting;
  byId("farm").replaceChildren(
    ...farms.map(({ id, name }) => make("option", { value: id, selected: id === farm.id }, name)),
  );
  byId("farm-name").textContent = `on ${farm.name}`;
  byId("farm-choice").hidden = farms.length < 2;
  byId("read-only").hidden = farm.role !== "grower";
  await Promise.all([showFields(scouting), showStopForm(scouting)]);
}

async function refresh(farm = scouting?.farm.id) {
  const { status, answer } = await send("GET", address("scouting", { farm }));
  showConnection(status);
  if (status === 404 && farm) return refresh(null); // no longer a member of that one
  if (status === 200) await adopt(answer);
}

async function adopt(fetched) {
  scouting = fetched;
  await Promise.all([
    keep("scouting", scouting),
    keep(`farm ${scouting.farm.id}`, scouting),
    show(),
  ]);
}

byId("farm").onchange = async ({ target }) => {
  const farm = Number(target.value);
  // With no signal and nothing kept, photos still go to the right farm, by position.
  const bare = {
    ...scouting,
    farm: scouting.farms.find(({ id }) => id === farm),
    fields: [],
    rechecks: [],
  };
  await adopt((await recall(`farm ${farm}`)) ?? bare);
  refresh(farm);
};

let settling;
outbox.events.addEventListener("sent", () => {
  // What was sent may have closed a recheck. Ask once the sending pauses.
  clearTimeout(settling);
  settling = setTimeout(refresh, 4000);
});
outbox.events.addEventListener("change", showOutbox);
outbox.events.addEventListener("status", ({ detail }) => showConnection(detail));
outbox.events.addEventListener("sent", ({ detail: { item, answer } }) => {
  if (item.kind === "photo") awaitAnswer(item.query.farm, answer.receipts[0].photo_id);
});
addEventListener("online", () => Promise.all([outbox.flush(), refresh()]));
document.addEventListener(
  "visibilitychange",
  () => document.hidden || Promise.all([showOutbox(), outbox.flush(), refresh()]),
);
addEventListener("beforeunload", (event) => outbox.atRisk() && event.preventDefault());

byId("insecure").hidden = isSecureContext;
navigator.serviceWorker?.register("/capture/worker.js").catch(() => {
  if (!navigator.serviceWorker.controller) byId("not-kept").hidden = false;
});
watch((fix, denied) => {
  showPosition(fix);
  const without = denied
    ? "No GPS: location is not allowed for this page. Choose the field yourself."
    : "No GPS fix yet. Choose the field, or wait under open sky.";
  byId("gps").textContent = fix ? `GPS: within ${Math.round(fix.accuracy_m ?? 0)} m` : without;
});

await acceptPhotos(() => scouting?.farm.id);
if (scouting) await show();
const refreshing = refresh(new URLSearchParams(location.search).get("farm") ?? undefined);
if (!scouting) await refreshing;
showOutbox();
outbox.flush();
