// Keeping the reader's place when a page is drawn again, or returned to.
// It is held here and not in the browser's history, which outlives `forget`.

const main = document.querySelector("main");
const places = new Map();
let current = { memo: new Map() };

/** What the page wants to find again: how much of a list was shown, or which step was chosen. */
export const memo = () => current.memo;

export function leave() {
  if (main.ariaBusy !== "true") current.spot = whereNow();
}

/** Gives the spot at which this entry of the history was left, if it was. */
export function enter(position, isNew) {
  if (isNew || !places.has(position)) places.set(position, { memo: new Map() });
  current = places.get(position);
  return current.spot;
}

export function whereNow() {
  const focused = main.contains(document.activeElement) && document.activeElement !== main;
  return {
    top: scrollY,
    sideways: [...main.querySelectorAll(".scroll")].map((one) => one.scrollLeft),
    unfolded: [...main.querySelectorAll("details[open] > summary")].map(describe),
    focused: focused && describe(document.activeElement),
  };
}

export function returnTo({ top, sideways, unfolded, focused }) {
  for (const summary of unfolded.map((one) => find(one, true))) summary?.parentNode.setAttribute("open", "");
  if (focused) (find(focused) ?? main).focus({ preventScroll: true });
  main.querySelectorAll(".scroll").forEach((one, at) => (one.scrollLeft = sideways[at] ?? 0));
  scrollTo(0, top);
}

// A link is known by where it leads, since its words may hold a count.
const look = (node) => node.getAttribute("href") ?? node.ariaLabel ?? node.textContent.slice(0, 80);
const rowOf = (node) => node.closest("[data-id]")?.dataset.id;
const alike = (tag, looks) => [...main.getElementsByTagName(tag)].filter((one) => look(one) === looks);

function describe(node) {
  const [tag, looks, row] = [node.localName, look(node), rowOf(node)];
  const all = alike(tag, looks);
  const inRow = all.filter((one) => rowOf(one) === row);
  return { tag, looks, row, at: all.indexOf(node), atInRow: inRow.indexOf(node) };
}

/** If its row has gone, as a finished to-do does, the same control of the next row stands in. */
function find({ tag, looks, row, at, atInRow }, exactly = false) {
  const all = alike(tag, looks);
  const same = all.filter((one) => rowOf(one) === row)[atInRow];
  return same ?? (exactly ? undefined : (all[at] ?? all.at(-1)));
}
