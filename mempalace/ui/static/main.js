// Shows the page that the address names. Each is a module of pages/, whose default export builds it.

import { dismissNotice } from "./actions.js";
import { closeDialogs, mayLeave } from "./dialogs.js";
import { showFrame } from "./frame.js";
import { draw, watch } from "./live.js";
import { refreshStatus, takeToken } from "./palace.js";
import { empty } from "./parts.js";
import { enter, leave, returnTo } from "./place.js";

// Each page, with the item of the menu that it belongs under.
const PAGES = new Map([
  ...["today", "search", "calendar", "sessions", "history", "facts"].map((name) => [name, name]),
  ...["map", "tasks", "review", "capture", "forget"].map((name) => [name, name]),
  ...Object.entries({ day: "calendar", drawer: "calendar", session: "sessions", link: "map" }),
]);
const main = document.querySelector("main");
let position = -1;

async function build(name, parameters) {
  if (!PAGES.has(name)) return empty("There is no such page", "Choose one from the menu.");
  const [page] = await Promise.all([import(`./pages/${name}.js`), refreshStatus()]);
  return page.default(parameters);
}

async function navigate() {
  // The entries of the browser's history are numbered, to tell Back from a new visit and to undo either.
  const arrived = history.state?.position ?? position + 1;
  const isNew = !history.state;
  if (arrived === position) return;
  history.replaceState({ position: arrived }, "");
  if (!(await mayLeave())) return history.go(position - arrived);
  takeToken();
  leave();
  closeDialogs();
  dismissNotice();
  const spot = enter((position = arrived), isNew);
  const [, named, query] = location.hash.match(/^#?\/?([^?]*)\??(.*)/);
  const name = named || "today";
  if (!(await draw(main, () => build(name, Object.fromEntries(new URLSearchParams(query)))))) return;
  showFrame(PAGES.get(name));
  (main.querySelector("input[type=search]") ?? main).focus({ preventScroll: true });
  scrollTo(0, 0);
  if (spot) returnTo(spot);
  else main.querySelector(".sought")?.scrollIntoView({ block: "center" });
}

history.scrollRestoration = "manual";
addEventListener("hashchange", navigate);
navigate().then(watch);
