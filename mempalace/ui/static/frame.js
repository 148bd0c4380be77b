// What stands around every page: the menu, the colours and the keys.

import { undoLast } from "./actions.js";
import { href } from "./dom.js";
import { addNote } from "./note.js";
import { proposals, status } from "./palace.js";

const part = (id) => document.getElementById(id);
const main = document.querySelector("main");
const KEYS = { "/": goToSearch, n: () => part("add").hidden || addNote(), u: undoLast };

/** `page` is the item of the menu to mark. */
export function showFrame(page) {
  const items = [...part("pages").children];
  const current = items.find((item) => item.hash === href(page));
  for (const item of items) item.ariaCurrent = item === current ? "page" : null;
  // Not the heading, which may be stored text: the browser's history outlives `forget`.
  document.title = current ? `${current.firstChild.data.trim()} · mempalace` : "mempalace";
  part("menu").ariaExpanded = "false";
  showStatus();
}

function showStatus() {
  part("read-only").hidden = !status?.read_only;
  part("add").hidden = !status || status.read_only;
  part("proposals").textContent = proposals ? proposals.toLocaleString("en") : "";
}

function onKey(event) {
  const isTyping = event.target.closest("input, textarea, select") || document.querySelector("dialog[open]");
  if (!KEYS[event.key] || event.ctrlKey || event.metaKey || event.altKey || isTyping) return;
  event.preventDefault();
  KEYS[event.key]();
}

function goToSearch() {
  if (location.hash.startsWith(href("search"))) main.querySelector("input[type=search]")?.select();
  else location.hash = href("search");
}

function switchTheme() {
  const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  localStorage.setItem("theme", (localStorage.getItem("theme") ?? system) === "dark" ? "light" : "dark");
  applyTheme();
}

function applyTheme() {
  document.documentElement.style.colorScheme = localStorage.getItem("theme") ?? "";
}

part("skip").onclick = () => main.focus();
part("add").onclick = () => addNote();
part("menu").onclick = () => (part("menu").ariaExpanded = part("menu").ariaExpanded !== "true");
part("theme").onclick = switchTheme;
addEventListener("keydown", onKey);
addEventListener("statuschange", showStatus);
applyTheme();
