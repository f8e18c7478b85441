import { $, ask, showImage } from "./api.js";
import { add, drawCourt } from "./court.js";

const NAMES = { fiba: "FIBA", nba: "NBA", ncaa: "NCAA", "high-school": "US high school", "3x3": "3x3", football: "Football" };
const LEAST_POINTS = 4, LENS_POINTS = 8, ZOOM = 4, MAGNIFIER_PX = 140;

export async function calibrate(site, feed, signal) {
  let frozen, chosen, points = {}, fit = null, asked = 0;
  const court = () => site.courts[$("layout").value];
  const tell = (text) => ($("result").textContent = text);

  function draw() {
    const { layer, unit } = drawCourt($("diagram"), court());
    const look = (name) => `landmark ${fit?.misclicks.includes(name) ? "wrong" : name === chosen ? "chosen" : name in points ? "placed" : ""}`;
    for (const [name, [cx, cy]] of Object.entries(court().landmarks)) {
      const dot = add(layer, "circle", { cx, cy, r: 0.75 * unit, "stroke-width": unit / 8, class: look(name), "data-name": name });
      add(dot, "title", {}, name);
    }
    const { naturalWidth: width, naturalHeight: height } = $("frozen"), overlay = $("overlay");
    overlay.replaceChildren();
    overlay.setAttribute("viewBox", `0 0 ${width} ${height}`);
    for (const line of fit?.lines ?? []) add(overlay, "polyline", { points: line.map(([x, y]) => [x * width, y * height]).join(" ") });
    for (const [name, [x, y]] of Object.entries(points)) add(overlay, "circle", { cx: x * width, cy: y * height, r: width / 200, class: look(name) });
    const count = Object.keys(points).length;
    $("step").textContent = chosen
      ? `Now press on the ${chosen} in the picture. Slide to adjust, then let go.`
      : `Choose a landmark on the diagram that you can see in the picture. ${count} placed${count < LENS_POINTS ? `; ${LENS_POINTS} or more, far apart, are best` : ""}.`;
    $("save").disabled = !fit;
    $("undo").disabled = !count;
  }

  async function send(action) {
    const turn = ++asked;
    fit = null;
    tell("");
    draw();
    if (Object.keys(points).length < LEAST_POINTS) return;
    try {
      const answer = await (await ask(`${feed.name}/${action}`, { frozen, court: court().name, points })).json();
      if (turn !== asked || signal.aborted) return;
      fit = answer;
      tell([
        action === "save" ? "Saved, and in use." : "Check that the green lines lie on the painted ones.",
        fit.error === null ? "Add a point to see the error." : `Error ${fit.error.toFixed(2)} m.`,
        fit.lens ? "The lens's curve is corrected." : "",
        ...fit.misclicks.map((name) => `The ${name} looks mis-clicked, and is left out.`),
      ].join(" "));
      draw();
    } catch (error) {
      if (turn === asked) tell(error.message);
    }
  }

  async function freeze() {
    try {
      const response = await ask(`${feed.name}/freeze`, {});
      frozen = response.headers.get("Frozen");
      await showImage($("frozen"), response);
      await send("fit");
    } catch (error) {
      tell(error.message);
    }
  }

  function shareOfPicture(event) {
    const box = $("frozen").getBoundingClientRect(), within = (share) => Math.min(Math.max(share, 0), 1);
    return [within((event.clientX - box.left) / box.width), within((event.clientY - box.top) / box.height)];
  }

  function magnify(event) {
    const image = $("frozen"), glass = $("magnifier"), pen = glass.getContext("2d"), [x, y] = shareOfPicture(event);
    glass.hidden = !chosen;
    const span = (MAGNIFIER_PX / ZOOM) * (image.naturalWidth / image.clientWidth), side = glass.width;
    pen.clearRect(0, 0, side, side);
    pen.drawImage(image, x * image.naturalWidth - span / 2, y * image.naturalHeight - span / 2, span, span, 0, 0, side, side);
    pen.fillStyle = "#f48024";
    pen.fillRect(side / 2 - 1, 0, 2, side);
    pen.fillRect(0, side / 2 - 1, side, 2);
    // Above the finger, which would hide it.
    glass.style.left = `${Math.min(Math.max(x * image.clientWidth - MAGNIFIER_PX / 2, 0), image.clientWidth - MAGNIFIER_PX)}px`;
    glass.style.top = `${y * image.clientHeight - MAGNIFIER_PX - 30}px`;
  }

  // The nearest landmark wins, since on a phone the dots are smaller than a finger.
  $("diagram").onclick = (event) => {
    const at = new DOMPoint(event.clientX, event.clientY).matrixTransform($("diagram").getScreenCTM().inverse());
    const away = ([, [x, y]]) => Math.hypot(x - at.x, y - at.y);
    [[chosen]] = Object.entries(court().landmarks).sort((a, b) => away(a) - away(b));
    draw();
  };
  $("stage").onpointerdown = $("stage").onpointermove = magnify;
  $("stage").onpointerleave = () => ($("magnifier").hidden = true);
  $("stage").onpointerup = (event) => {
    $("magnifier").hidden = true;
    if (!chosen) return;
    [points[chosen], chosen] = [shareOfPicture(event), null];
    send("fit");
  };
  $("undo").onclick = () => {
    delete points[chosen in points ? chosen : Object.keys(points).at(-1)];
    chosen = null;
    send("fit");
  };
  $("layout").onchange = () => {
    points = Object.fromEntries(Object.entries(points).filter(([name]) => name in court().landmarks));
    chosen = null;
    send("fit");
  };
  $("save").onclick = () => send("save");
  $("freeze").onclick = freeze;
  $("forget").onclick = () => {
    if (!confirm("Stop using the saved calibration?")) return;
    ask(`${feed.name}/forget`, {}).then(() => tell("The saved calibration is no longer in use."), (error) => tell(error.message));
  };

  const { info } = await (await ask(`${feed.name}/live`)).json();
  $("layout").replaceChildren();
  for (const name of feed.court in site.courts ? [feed.court] : Object.keys(site.courts)) add($("layout"), "option", { value: name }, NAMES[name]);
  if (info?.court in site.courts) $("layout").value = info.court;
  await freeze();
}
