import { $, ask } from "./api.js";
import { add } from "./court.js";

const FILES = { report: "Report", csv: "CSV", kinexon: "Kinexon", metrica: "Metrica" };
const PATIENCE_MS = 600000;

export async function games(site, feed, signal) {
  const say = (text) => ($("shelf-state").textContent = text);
  say("Looking through the recordings…");
  $("shelf").replaceChildren();
  try {
    const found = await (await ask("games", null, PATIENCE_MS)).json();
    if (signal.aborted) return;
    say(found.length ? "A long game's files take a minute or two to make." : "No game has been recorded yet.");
    for (const [index, game] of [...found.entries()].reverse()) {
      const row = add($("shelf"), "li"), links = document.createElement("div");
      const when = game.began && new Date(1000 * game.began).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });
      add(row, "b", {}, `${when || `Game ${index + 1}`} · ${Math.max(Math.round(game.seconds / 60), 1)} min`);
      row.append(links);
      for (const [kind, name] of Object.entries(FILES)) add(links, "a", { href: `/api/games/${game.key}/${kind}` }, name);
    }
  } catch (error) {
    say(error.message);
  }
}
