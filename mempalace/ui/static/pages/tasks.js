// What agents have asked of each other, by how far it has come.

import { el } from "../dom.js";
import { call } from "../palace.js";
import { empty, heading, stored } from "../parts.js";
import { ago, instant } from "../words.js";

const UNDER_WAY = ["claimed", "ready", "blocked"];
const TONES = { applied: ".good", blocked: ".warn", failed: ".bad" };

export default async function () {
  const title = heading("Tasks", "What your agents have asked of each other.");
  const { tasks, hint } = await call("task_list");
  if (!tasks.length) {
    return [
      title,
      empty("No tasks yet", "One agent hands work to another with `mempalace task create`, or its tool."),
    ];
  }
  const stageOf = ({ status }) =>
    status === "open" ? "Open" : UNDER_WAY.includes(status) ? "Under way" : "Closed";
  const columns = ["Open", "Under way", "Closed"].map((stage) => {
    const own = tasks.filter((task) => stageOf(task) === stage).reverse();
    return el("section.stack", el("h2", stage), own.length ? own.map(card) : el("p.empty.muted", "None"));
  });
  return [title, el("div.tiles", columns), hint && el("p.muted.small", hint)];
}

function card(task) {
  const updated = el("time.end.muted.small", { title: instant(task.updated_at) }, ago(task.updated_at));
  const details = [
    task.done && ["Done when: ", task.done],
    task.branch && ["Branch: ", task.branch],
    task.lease_until && `The claim runs out ${ago(task.lease_until)}.`,
    el("code", task.task_id),
  ];
  return el(
    "article.card",
    { "data-id": task.task_id },
    el(
      "header.row",
      el(`span.badge${TONES[task.status] ?? ""}`, task.status),
      el("bdi.muted", task.project),
      updated,
    ),
    stored(task.goal),
    task.reason && stored(task.reason, `p.reason.small${TONES[task.status]}`),
    el(
      "p.muted.small",
      el("bdi", task.from_agent),
      " → ",
      el("bdi", task.claimed_by ?? task.to_agent ?? "anyone"),
    ),
    el(
      "details",
      el("summary", "Details"),
      details.map((detail) => detail && el("p.small", detail)),
    ),
  );
}
