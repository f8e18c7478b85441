// The court from above, in metres, for the page and the report.

export const COLOURS = { a: "#00c8ff", b: "#f0286e", referee: "#ffd60a" };

export function add(parent, tag, attributes = {}, text = "") {
  const space = parent.namespaceURI;
  const child = parent.appendChild(document.createElementNS(space, tag));
  for (const [name, value] of Object.entries(attributes)) child.setAttribute(name, value);
  child.textContent = text;
  return child;
}

/** Returns an empty layer, and a length that looks the same on any court. */
export function drawCourt(svg, court) {
  const [length, width] = court.size;
  const unit = Math.max(length, 1.6 * width) / 60;
  const [x, y] = [length / 2 + 3 * unit, width / 2 + 3 * unit];
  const grass = court.name === "football";
  svg.replaceChildren();
  svg.setAttribute("viewBox", `${-x} ${-y} ${2 * x} ${2 * y}`);
  add(svg, "rect", { x: -x, y: -y, width: 2 * x, height: 2 * y, rx: unit, fill: grass ? "#2a6b3f" : "#a97c4f" });
  const lines = add(svg, "g", { fill: "none", stroke: "#fff", "stroke-opacity": 0.75, "stroke-width": unit / 7 });
  for (const line of court.lines) add(lines, "polyline", { points: line.join(" ") });
  return { layer: add(svg, "g"), unit };
}

export function teamColour(team, kits = {}) {
  const side = team?.replace("keeper-", "");
  return kits[side] ?? COLOURS[side] ?? "#9aa4b5";
}

export function drawPlayer(layer, unit, [x, y], label, colour) {
  const [r, g, b] = [1, 3, 5].map((at) => parseInt(colour.slice(at, at + 2), 16));
  const ink = 3 * r + 6 * g + b > 1300 ? "#111" : "#fff";
  const player = add(layer, "g", { class: "player", transform: `translate(${x} ${y}) scale(${unit / 10})` });
  add(player, "circle", { r: 11.5, fill: colour, stroke: ink, "stroke-width": 1 });
  add(player, "text", { y: 4, fill: ink, "font-size": label.length > 2 ? 9 : 12, "font-weight": 600, "text-anchor": "middle" }, label);
  return player;
}
