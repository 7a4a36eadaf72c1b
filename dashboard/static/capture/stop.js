/** The stop that the scout is at: its form, and the photos that belong to it. */
import { make } from "../dom.js";
import { chosenField } from "./fields.js";
import { currentFix, way } from "./location.js";
import * as outbox from "./outbox.js";
import { keep, newKey, recall } from "./storage.js";

const SAME_STOP_M = 25;
const SAME_STOP_MS = 20 * 60_000;
const DRAFT_LASTS_MS = 12 * 3600_000;
const REMEMBERED = ["stage", "leaf_position", "wet_weather"];
const form = document.getElementById("stop");
const inputs = form.elements;
let farm;
let pests = [];
let current = null;

/** The phone's clock with its offset, so that the server knows the local date. */
export function localTime() {
  const now = new Date();
  const east = -now.getTimezoneOffset();
  const offset = new Date(Math.abs(east) * 60_000).toISOString().slice(11, 16);
  return `${new Date(now.getTime() + east * 60_000).toISOString().slice(0, 19)}${east < 0 ? "-" : "+"}${offset}`;
}

export async function showStopForm(scouting) {
  farm = scouting.farm.id;
  document.getElementById("not-looked-for").textContent = scouting.not_looked_for
    ? `Photos are not checked for: ${scouting.not_looked_for}. Record what you see here.`
    : "";
  if (pests.length) return;
  const options = (pairs) =>
    [["", "Not noted"], ...pairs].map(([value, words]) => make("option", { value }, words));
  inputs.stage.append(...options(scouting.stages.map((stage) => [stage, stage])));
  inputs.leaf_position.append(...options(Object.entries(scouting.leaf_positions)));
  inputs.finding.append(...options(Object.entries(scouting.findings)));
  pests = Object.keys(scouting.pests);
  for (const [name, words] of Object.entries(scouting.pests)) {
    const input = make("input", {
      name,
      type: "number",
      inputMode: "numeric",
      min: 0,
      max: 100_000,
    });
    document
      .getElementById("pests")
      .append(make("label", {}, words[0].toUpperCase() + words.slice(1), input));
  }
  // A phone short of memory reloads the page while its camera is open.
  const draft = await recall("draft");
  if (Date.now() - draft?.at < DRAFT_LASTS_MS) {
    for (const [name, value] of Object.entries(draft.values))
      if (inputs[name]) inputs[name].value = value;
    current = draft.current;
  }
}

/** The key of the stop for a photo taken now. The stop carries the stage and the leaf position. */
export async function stopForPhoto(fix) {
  const notes = rememberedNotes();
  const setting = JSON.stringify(notes);
  if (!stillAtStop(fix) || current.setting !== setting) {
    begin(fix, setting);
    if (setting !== "{}") await queue(notes);
  }
  return current.key;
}

form.oninput = () => {
  inputs.plants_examined.required = inputs.plants_affected.value !== "";
  inputs.plants_affected.max = inputs.plants_examined.value;
  keepDraft();
};

form.onsubmit = async (event) => {
  event.preventDefault();
  const count = (name) => (inputs[name].value === "" ? undefined : inputs[name].valueAsNumber);
  const notes = {
    ...rememberedNotes(),
    plants_examined: count("plants_examined"),
    plants_affected: count("plants_affected"),
    pests: Object.fromEntries(pests.map((pest) => [pest, count(pest)])),
    finding: inputs.finding.value || undefined,
    note: inputs.note.value,
    clean: event.submitter?.name === "clean",
  };
  const said = document.getElementById("stop-saved");
  if (
    notes.clean &&
    (notes.plants_affected || notes.finding || Object.values(notes.pests).some(Boolean))
  ) {
    said.value = "You counted affected plants or pests here. Tap Save stop.";
    return;
  }
  form.inert = true; // a second tap while the GPS answers would count the stop twice
  const fix = await currentFix();
  // Photos that were taken of one leaf position must not be relabelled as of another.
  const pictured = JSON.parse(current?.setting ?? "{}").leaf_position;
  if (!stillAtStop(fix) || (pictured && pictured !== notes.leaf_position)) begin(fix);
  await queue(notes);
  current = null;
  for (const input of inputs) if (!REMEMBERED.includes(input.name)) input.value = "";
  form.oninput();
  form.inert = false;
  said.value = `${notes.clean ? "Clean stop" : "Stop"} saved at ${localTime().slice(11, 16)}.`;
};

function rememberedNotes() {
  const given = REMEMBERED.filter((name) => inputs[name].value);
  return Object.fromEntries(
    given.map((name) => [
      name,
      name === "wet_weather" ? inputs[name].value === "true" : inputs[name].value,
    ]),
  );
}

function stillAtStop(fix) {
  if (!current || current.farm !== farm || current.field !== chosenField()) return false;
  const moved =
    fix && current.fix
      ? way(fix, current.fix).metres > SAME_STOP_M
      : Boolean(fix) !== Boolean(current.fix);
  return !moved && Date.now() - Date.parse(current.taken_at) < SAME_STOP_MS;
}

function begin(fix, setting) {
  current = { key: newKey(), farm, field: chosenField(), fix, taken_at: localTime(), setting };
  keepDraft();
}

function queue(notes) {
  const { key, field, fix, taken_at } = current;
  const body = new Blob([JSON.stringify({ taken_at, field, ...fix, notes })], {
    type: "application/json",
  });
  return outbox.add(
    { kind: "stop", name: `stop-${key}.json`, path: `stops/${key}`, query: { farm } },
    body,
  );
}

function keepDraft() {
  keep("draft", { values: Object.fromEntries(new FormData(form)), current, at: Date.now() });
}
