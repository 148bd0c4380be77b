// Runs mempalace's hook for the OpenCode and OpenClaw plugins, beside which `mempalace init` puts this file.
import { execFile } from "node:child_process";

// `init` writes the full path here.
const COMMAND = ["mempalace-hook"];
const TIMEOUT_MS = 10_000;

/** Gives the text to put before the model, if any. It never fails: nothing may reach the host. */
export function hook(harness, event, message) {
  return new Promise((resolve) => {
    const [program, ...flags] = [...COMMAND, "--hook", event, "--harness", harness];
    const child = execFile(program, flags, { timeout: TIMEOUT_MS, windowsHide: true }, (_, printed) => {
      resolve(printed);
    });
    child.stdin.on("error", () => {});
    child.stdin.end(JSON.stringify(message));
  })
    .then((printed) => JSON.parse(printed).hookSpecificOutput?.additionalContext)
    .catch(() => undefined);
}
