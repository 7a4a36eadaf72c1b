/** The phone's position, and the little geometry that the page needs with no signal. */

const EARTH_M = 6_371_000;
const OPTIONS = { enableHighAccuracy: true, maximumAge: 0 };
const COMPASS = ["N", "NE", "E", "SE", "S", "SW", "W", "NW"];
export const FIX_WAIT_MS = 8000;

let latest = null;
let denied = false;

export function watch(onChange) {
  const failed = (error) => {
    denied = error.code === error.PERMISSION_DENIED;
    if (denied) latest = null;
    onChange(recentFix(60_000), denied);
  };
  if (isSecureContext)
    navigator.geolocation.watchPosition(
      (position) => onChange(note(position), false),
      failed,
      OPTIONS,
    );
  else onChange(null, true);
}

/** `{latitude, longitude, accuracy_m}`, or null. An old fix is worse than none. */
export function recentFix(oldestMs) {
  return latest && Date.now() - latest.at <= oldestMs ? latest.fix : null;
}

export async function currentFix() {
  if (denied || !isSecureContext) return null;
  const asked = new Promise((resolve) => {
    navigator.geolocation.getCurrentPosition(
      (position) => resolve(note(position)),
      () => resolve(null),
      { ...OPTIONS, maximumAge: 2000 },
    );
    setTimeout(resolve, FIX_WAIT_MS); // the browser's own timeout stands still while it asks for leave
  });
  return recentFix(2000) ?? (await asked) ?? recentFix(30_000);
}

function note({ coords: { latitude, longitude, accuracy } }) {
  denied = false;
  const fix = latitude || longitude ? { latitude, longitude, accuracy_m: accuracy || null } : null;
  latest = { fix, at: Date.now() };
  return fix;
}

/** Flat-earth distance and compass direction: right at the scale of a farm. */
export function way(from, to) {
  const radians = Math.PI / 180;
  const north = (to.latitude - from.latitude) * radians * EARTH_M;
  const east =
    (to.longitude - from.longitude) * radians * EARTH_M * Math.cos(from.latitude * radians);
  return {
    metres: Math.hypot(north, east),
    direction: COMPASS.at(Math.round(Math.atan2(east, north) / (Math.PI / 4))),
  };
}

/** Only to propose a field. The server decides, from the position that is sent. */
export function isInside({ longitude: x, latitude: y }, boundary) {
  let inside = false;
  for (const ring of boundary.coordinates.flat(boundary.type === "MultiPolygon" ? 1 : 0)) {
    ring.slice(1).forEach(([x2, y2], index) => {
      const [x1, y1] = ring[index];
      if (y1 > y !== y2 > y && x < x1 + ((y - y1) * (x2 - x1)) / (y2 - y1)) inside = !inside;
    });
  }
  return inside;
}
