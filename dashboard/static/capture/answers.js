/** The server's answer to each photo that was sent. */
import { make } from "../dom.js";
import { address, isRefusal, send } from "../send.js";

const MOST_EARLIER = 30;
const latest = make("div");
const earlier = make("div", { className: "stack" });
const history = make("details", { hidden: true }, make("summary", {}, "Earlier photos"), earlier);

export async function awaitAnswer(farm, id) {
  const card = make(
    "article",
    { className: "card stack answer" },
    make("h2", {}, "Sent. Assessing…"),
  );
  document.getElementById("answers").append(latest, history);
  // A photo that needs a retake stays in view when the next one comes.
  for (const older of [...latest.children].reverse()) {
    if (!older.matches(".retake") || older !== latest.firstChild) earlier.prepend(older);
  }
  latest.className = "stack";
  latest.prepend(card);
  earlier.children[MOST_EARLIER]?.remove();
  history.hidden = !earlier.firstChild;

  for (let pause = 120; card.isConnected; pause = Math.min(5000, 1.15 * pause)) {
    await new Promise((resolve) => setTimeout(resolve, pause));
    const { status, answer } = await send("GET", address(`photos/${id}`, { farm }));
    if (isRefusal(status)) return card.remove();
    if (status === 200 && answer.status !== "waiting") return show(card, farm, answer);
  }
}

function show(card, farm, photo) {
  const retake = photo.status !== "assessed";
  card.classList.toggle("retake", retake);
  const where = photo.field_in_doubt
    ? `${photo.field ?? "Between fields"}, but the GPS error reaches another field`
    : (photo.field ?? "In no field");
  const parts = [
    make("h2", {}, retake ? "Retake this photo" : photo.headline),
    photo.status !== "error" &&
      make("img", {
        src: address(`photos/${photo.id}/overlay`, { farm }),
        alt: photo.file,
        loading: "lazy",
      }),
    photo.message && make("p", {}, photo.message),
    photo.status !== "unassessable" && make("p", {}, photo.next_step),
    make("p", { className: "quiet" }, `${where} · ${photo.taken_at?.slice(11, 16) ?? photo.file}`),
  ];
  card.replaceChildren(...parts.filter(Boolean));
  if (retake) navigator.vibrate?.(200);
}
