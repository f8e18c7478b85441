const [svg, button, slider, time] = document.querySelectorAll("#replay :is(svg, button, input, output)");
const rows = new Int16Array(Uint8Array.from(atob(replay.rows), (letter) => letter.charCodeAt(0)).buffer);
const { layer, unit } = drawCourt(svg, replay.court);
let playedMs = null;

function places(frame) {
  const found = new Map();
  for (let row = replay.starts[frame]; row < replay.starts[frame + 1]; row++) {
    found.set(rows[3 * row] & 0xffff, [rows[3 * row + 1] / 100, rows[3 * row + 2] / 100]);
  }
  return found;
}

function draw() {
  const at = slider.valueAsNumber, next = places(Math.floor(at) + 1), seconds = Math.floor(at * replay.step);
  layer.replaceChildren();
  for (const [player, here] of places(Math.floor(at))) {
    const [label, colour, name] = replay.players[player], there = next.get(player) ?? here;
    const between = here.map((value, axis) => value + (there[axis] - value) * (at % 1));
    add(drawPlayer(layer, unit, between, label, colour), "title", {}, name ?? label);
  }
  time.textContent = `${Math.floor(seconds / 60)}:${String(seconds % 60).padStart(2, "0")}`;
}

function play(nowMs) {
  if (playedMs === null) return;
  slider.valueAsNumber += Math.max(nowMs - playedMs, 0) / 1000 / replay.step;
  playedMs = nowMs;
  draw();
  if (slider.valueAsNumber >= slider.max) button.click();
  else requestAnimationFrame(play);
}

button.onclick = () => {
  playedMs = playedMs === null ? performance.now() : null;
  button.textContent = playedMs === null ? "Play" : "Pause";
  if (playedMs !== null && slider.valueAsNumber >= slider.max) slider.value = 0;
  requestAnimationFrame(play);
};
slider.max = Math.max(replay.starts.length - 2, 0);
const usual = replay.starts.at(-1) / replay.starts.length;
slider.value = replay.starts.findIndex((start, frame) => replay.starts[frame + 1] - start > usual / 2);
slider.oninput = draw;
draw();
