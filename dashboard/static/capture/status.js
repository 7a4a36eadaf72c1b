/** What is waiting, and what went wrong. */
import { counted, make } from "../dom.js";
import * as outbox from "./outbox.js";
import { nearlyFull } from "./storage.js";

const byId = (id) => document.getElementById(id);
let drawing = 0;

export function showConnection(status) {
  if (status) byId("signed-out").hidden = status !== 401;
}

export async function showOutbox() {
  const turn = ++drawing;
  const [items, full] = await Promise.all([outbox.items(), nearlyFull()]);
  if (turn !== drawing) return;
  const counts = ["photo", "stop"].map((kind) => [
    items.filter((item) => item.kind === kind).length,
    kind,
  ]);
  const waiting = counts.filter(([count]) => count).map((pair) => counted(...pair));
  byId("waiting").value = items.length ? `${waiting.join(", ")} waiting` : "✓ All sent";
  byId("waiting").classList.toggle("some", items.length > 0);
  byId("storage").hidden = !full;
  byId("problems").replaceChildren(
    ...items.filter((item) => item.refused || item.unsaved).map(problem),
  );
}

function problem(item) {
  const words = item.refused
    ? `${item.name} could not be sent. ${item.refused}`
    : `This phone's storage is full, so ${item.name} is not saved. Keep this page open until it is sent, or save a copy.`;
  const button = (label, onclick) => make("button", { className: "button", onclick }, label);
  return make(
    "div",
    { className: "notice bad stack" },
    make("p", {}, words),
    button("Save a copy", async () => {
      make("a", {
        href: URL.createObjectURL(await outbox.bodyOf(item)),
        download: item.name,
      }).click();
    }),
    item.refused && button("Try again", () => outbox.update(item.id, { refused: null })),
    button("Discard", () => confirm(`Discard ${item.name} for good?`) && outbox.remove(item.id)),
  );
}
