// Whether capture and backups are well, each as a tone and a sentence.

import { status } from "./palace.js";
import { ago, counted } from "./words.js";

export function captureState() {
  const { failed, waiting, blocked, last_heard } = status.capture;
  const heard = Object.values(last_heard).sort().at(-1);
  if (failed) return ["bad", `${counted(failed, "turn")} could not be captured.`];
  if (blocked) return ["warn", `Capture is held up, with ${counted(waiting, "turn")} waiting.`];
  if (!status.capturing) return ["warn", "Capture is paused."];
  if (heard) return ["good", `Capture is well. An agent was last heard ${ago(heard)}.`];
  return [
    "muted",
    status.only_wings ? "No capture has failed in these wings." : "No agent has been heard from yet.",
  ];
}

export function backupState() {
  if (!status.backups)
    return [
      "muted",
      status.url ? "Backups are up to the team server." : "Backups are of all wings, and not shown.",
    ];
  const { on, newest, problem } = status.backups;
  if (!on) return ["muted", "This palace has no automatic backups."];
  if (problem) return ["bad", "The last backup failed."];
  return newest ? ["good", `Backed up ${ago(newest)}.`] : ["muted", "No backup has been made yet."];
}
