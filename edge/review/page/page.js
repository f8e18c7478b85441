import { $, ask } from "./api.js";
import { calibrate } from "./calibrate.js";
import { add } from "./court.js";
import { games } from "./games.js";
import { live } from "./live.js";

const views = { live, calibrate, games };
const site = await (await ask("site")).json();
let leaving = new AbortController();

function show() {
  const wanted = location.hash.slice(1);
  const name = Object.hasOwn(views, wanted) ? wanted : "live";
  const feed = site.feeds[$("feed").selectedIndex];
  leaving.abort();
  leaving = new AbortController();
  for (const main of document.querySelectorAll("main")) main.hidden = main.id !== name;
  for (const link of document.querySelectorAll("nav a")) link.toggleAttribute("aria-current", link.hash === `#${name}`);
  document.querySelector('nav a[href="#calibrate"]').hidden = !feed.camera;
  views[name](site, feed, leaving.signal);
}

for (const feed of site.feeds) add($("feed"), "option", {}, feed.name);
$("feed").hidden = site.feeds.length < 2;
$("feed").onchange = window.onhashchange = show;
show();
