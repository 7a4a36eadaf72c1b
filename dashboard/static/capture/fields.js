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
let here;

select.onchange = () => keep("field", { id: select.value, at: Date.now() });

export async function showFields(scouting) {
  ({ fields, rechecks } = scouting);
  const choice = select.length ? { id: select.value, at: Date.now() } : await recall("field");
  const byName = fields.toSorted((a, b) =>
    a.name.localeCompare(b.name, undefined, { numeric: true }),
  );
  select.replaceChildren(
    automatic,
    ...byName.map(({ id, name }) => make("option", { value: id }, name)),
  );
  if (Date.now() - choice?.at < CHOICE_LASTS_MS) select.value = choice.id;
  select.selectedIndex = Math.max(0, select.selectedIndex);
  showPosition(fix);
}

export function showPosition(newFix) {
  fix = newFix;
  const found = fix && fields.find(({ boundary }) => boundary && isInside(fix, boundary));
  // A choice made in one field must not follow the scout deep into the next.
  if (found && here && found.id !== here.id && select.value) {
    select.value = "";
    select.onchange();
  }
  here = found || here;
  automatic.textContent = found
    ? `${found.name} (you are here)`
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
        field === found ? "here" : directions(field),
      ),
    );
  if (due.length > MOST_DUE) rows.push(row(`and ${due.length - MOST_DUE} more`, ""));
  document
    .getElementById("due")
    .replaceChildren(...(rows.length ? rows : [row("None is due.", "")]));
}

/** The id of the field that the scout chose, or null to let the position decide. */
export function chosenField() {
  return Number(select.value) || null;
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
