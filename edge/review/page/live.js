import { $, ask, showImage } from "./api.js";
import { add, drawCourt, drawPlayer, teamColour } from "./court.js";

const TRAIL_S = 2;
const STALE_MS = 3000;
const HEALTH = {
  fps: ["Frames a second", ""],
  latency_ms: ["Delay", " ms"],
  dropped_frames: ["Frames skipped", ""],
  dropped_messages: ["Messages lost", ""],
  temperature_c: ["Temperature", " °C"],
  memory_mb: ["Memory", " MB"],
};

/** Asks again only when the last answer is in, and not while the tab is hidden. */
async function repeat(signal, pauseMs, step) {
  while (!signal.aborted) {
    let wait = pauseMs;
    try {
      if (!document.hidden) await step();
    } catch {
      say("The box does not answer. Trying again…", true);
      wait = 1000;
    }
    await new Promise((resolve) => setTimeout(resolve, wait));
  }
}

function say(text, trouble) {
  if ($("state").textContent !== text) $("state").textContent = text;
  $("state").classList.toggle("trouble", trouble);
}

const TROUBLES = {
  "no-signal": "The camera gives no picture. Check its cable and power.",
  "no-broker": "The broker cannot be reached, so nothing is being published.",
  "not-recording": "Recording has stopped. The disk may be full.",
  "under-voltage": "The power supply is too weak.",
  hot: "The box is too hot, and has slowed down.",
};

function describe(people, placed, stale, feed, health) {
  const troubles = [...(health?.troubles ?? []), ...(health?.throttled ?? [])].map((name) => TROUBLES[name]).filter(Boolean);
  if (troubles.length) say(troubles.join(" "), true);
  else if (stale) say(feed.camera ? "No pictures are arriving from the camera." : "No camera is being heard.", true);
  else if (people && !placed) say(`${people} in view, but the court's position is not known. A fixed camera can be calibrated.`, true);
  else say(people ? `${placed} tracked` : "Nobody is in view.", false);
}

function showHealth(health) {
  $("health").replaceChildren();
  for (const [key, [name, unit]] of Object.entries(HEALTH)) {
    if (health?.[key] == null) continue;
    const tile = add($("health"), "div");
    add(tile, "dt", {}, name);
    add(tile, "dd", {}, `${Math.round(health[key])}${unit}`);
  }
}

export function live(site, feed, signal) {
  let court, drawing, seq, trails = new Map(), changedMs = performance.now();

  function draw(info, message, placed) {
    const wanted = site.courts[info?.court] ?? site.courts.fiba;
    if (wanted !== court) drawing = drawCourt($("map"), (court = wanted));
    const { layer, unit } = drawing, [cx, cy] = info?.court_centre ?? [0, 0];
    layer.replaceChildren();
    const below = add(layer, "g", { fill: "none", "stroke-width": unit / 3, "stroke-opacity": 0.6, "stroke-linejoin": "round" });
    trails = new Map(placed.map(({ id, xy, team }) => {
      const at = [xy[0] - cx, xy[1] - cy], colour = teamColour(team, info?.team_colours);
      const trail = [...(trails.get(id) ?? []).filter(({ t }) => Math.abs(message.t - t) < TRAIL_S), { t: message.t, at }];
      add(below, "polyline", { points: trail.map((step) => step.at).join(" "), stroke: colour });
      drawPlayer(layer, unit, at, String(id), colour);
      return [id, trail];
    }));
  }

  repeat(signal, 50, async () => {
    const { info, tracks: message, health } = await (await ask(`${feed.name}/live`)).json();
    if (signal.aborted) return;
    const fresh = message?.seq !== seq;
    if (fresh) [seq, changedMs] = [message?.seq, performance.now()];
    const stale = performance.now() - changedMs > STALE_MS;
    const people = stale ? [] : message?.tracks ?? [], placed = people.filter((track) => track.xy);
    if (fresh || stale || !court) draw(info, message, placed);
    describe(people.length, placed.length, stale, feed, health);
    showHealth(health);
  });

  $("picture").hidden = true;
  if (feed.camera) repeat(signal, 80, async () => {
    const response = await ask(`${feed.name}/picture`);
    if (response.status !== 200 || signal.aborted) return;
    await showImage($("picture"), response);
    $("picture").hidden = false;
  });
}
