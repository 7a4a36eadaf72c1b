/** Which field the scout is in, which are due, and their rechecks. */
import { make } from "../dom.js";
import { isInside, way } from "./location.js";
import { keep, recall } from "./storage.js";

const MOST_DUE = 12;
const CHOICE_LASTS_MS = 4 * 3600_000;
const select = document.getElementById("field");
const automatic = make("option", { value: "" });
let fields = [];
let rechecks = [];
let fix = null;
/** The scout's own choice of field: its id, when it was made, and the field that they stood in. */
let choice = (await recall("field")) ?? null;
let here;

select.onchange = () => choose({ id: Number(select.value), at: Date.now(), madeIn: here?.id });

function choose(made) {
  choice = made;
  keep("field", choice);
}

export function showFields(scouting) {
  ({ fields, rechecks } = scouting);
  const byName = fields.toSorted((a, b) =>
    a.name.localeCompare(b.name, undefined, { numeric: true }),
  );
  select.replaceChildren(
    automatic,
    ...byName.map(({ id, name }) => make("option", { value: id }, name)),
  );
  showPosition(fix);
}

export function showPosition(newFix) {
  fix = newFix;
  here = fix && fields.find(({ boundary }) => boundary && isInside(fix, boundary));
  // A choice made in one field must not follow the scout into the next.
  if (choice && here && ![choice.id, choice.madeIn].includes(here.id)) choose(null);
  select.value = chosenField() ?? "";
  automatic.textContent = here
    ? `${here.name} (you are here)`
    : fix
      ? "In no field: by position"
      : "Choose a field";

  const own = document.getElementById("rechecks");
  own.replaceChildren(...rechecks.map(recheckRow));
  own.parentElement.hidden = !rechecks.length;

  const due = fields.filter((field) => field.due);
  const rows = due
    .slice(0, MOST_DUE)
    .map((field) =>
      row(
        `${field.name}: ${field.priority.toLowerCase()}`,
        field === here ? "here" : directions(field),
      ),
    );
  if (due.length > MOST_DUE) rows.push(row(`and ${due.length - MOST_DUE} more`, ""));
  document
    .getElementById("due")
    .replaceChildren(...(rows.length ? rows : [row("None is due.", "")]));
}

/** The id of the field that the scout chose, or null to let the position decide. */
export function chosenField() {
  const holds =
    Date.now() - choice?.at < CHOICE_LASTS_MS && fields.some(({ id }) => id === choice.id);
  return holds ? choice.id : null;
}

function recheckRow({ field_id, due, note, spot }) {
  const field = fields.find(({ id }) => id === field_id);
  const day = new Date(`${due}T12:00`).toLocaleDateString("en-GB", {
    day: "numeric",
    month: "short",
  });
  return row(
    `${field.name}${spot ? " hotspot" : ""}, by ${day}${note && `: ${note}`}`,
    directions(spot ?? field),
  );
}

function directions(place) {
  if (!fix || place.latitude === null) return "";
  const { metres, direction } = way(fix, place);
  return `${metres < 995 ? `${10 * Math.round(metres / 10)} m` : `${(metres / 1000).toFixed(1)} km`} ${direction}`;
}

function row(left, right) {
  return make("li", {}, make("span", {}, left), make("b", {}, right));
}
