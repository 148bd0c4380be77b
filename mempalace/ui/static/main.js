// Shows the page that the address names. Each is a module of pages/, whose default export builds it.

import { fill, href } from "./dom.js";
import { refreshStatus, status, takeToken } from "./palace.js";
import { empty, problem } from "./parts.js";

const PAGES = [
  "calendar",
  "day",
  "drawer",
  "search",
  "history",
  "facts",
  "map",
  "tasks",
  "capture",
  "forget",
];
const main = document.querySelector("main");
let latest = 0;

async function build(name, parameters) {
  if (!PAGES.includes(name)) return empty("There is no such page", "Choose one from the menu.");
  const [page] = await Promise.all([import(`./pages/${name}.js`), refreshStatus()]);
  document.querySelector("#read-only").hidden = !status.read_only;
  return page.default(parameters);
}

async function show() {
  takeToken();
  const turn = ++latest;
  const [, named, query] = location.hash.match(/^#?\/?([^?]*)\??(.*)/);
  const name = named || "calendar";
  main.ariaBusy = "true";
  const content = await build(name, Object.fromEntries(new URLSearchParams(query))).catch(problem);
  if (turn !== latest) return;
  fill(main, content).ariaBusy = "false";
  // Not the heading, which may be stored text: the browser's history outlives `forget`.
  document.title = `${PAGES.includes(name) ? `${name[0].toUpperCase()}${name.slice(1)} · ` : ""}mempalace`;
  for (const item of document.querySelectorAll("#side nav a")) {
    item.ariaCurrent = item.hash === href(name === "day" ? "calendar" : name) ? "page" : null;
  }
  scrollTo(0, 0);
  (main.querySelector("input[type=search]") ?? main).focus({ preventScroll: true });
  main.querySelector(".sought")?.scrollIntoView({ block: "center" });
}

function goToSearch(event) {
  if (event.key !== "/" || event.ctrlKey || event.metaKey || event.target.closest("input, textarea, dialog"))
    return;
  event.preventDefault();
  if (location.hash.startsWith(href("search"))) main.querySelector("input[type=search]")?.select();
  else location.hash = href("search");
}

function switchTheme() {
  const isDark = (localStorage.getItem("theme") ?? systemTheme()) === "dark";
  localStorage.setItem("theme", isDark ? "light" : "dark");
  applyTheme();
}

const systemTheme = () => (matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light");
const applyTheme = () => (document.documentElement.style.colorScheme = localStorage.getItem("theme") ?? "");

document.querySelector("#skip").addEventListener("click", () => main.focus());
document.querySelector("#theme").addEventListener("click", switchTheme);
addEventListener("keydown", goToSearch);
addEventListener("hashchange", show);
applyTheme();
show();
