// The mempalace plugin for OpenCode. It tells the hook when a session starts and when a turn ends.
// The turns themselves are read from OpenCode's database.
import { homedir } from "node:os";
import { join, resolve } from "node:path";

import { hook } from "./mempalace-hook.mjs";

const DATA = join(process.env.XDG_DATA_HOME || join(homedir(), ".local", "share"), "opencode");
const DATABASE = resolve(DATA, process.env.OPENCODE_DB || "opencode.db");

export const Mempalace = async ({ directory }) => {
  const created = new Set();
  const subagents = new Set();
  const woken = new Set();
  const afterCompaction = new Map();
  let queued = Promise.resolve();

  const fire = (event, id, more) =>
    hook("opencode", event, { session_id: id, transcript_path: join(DATABASE, id), cwd: directory, ...more });
  const capture = (event, id) => {
    if (woken.has(id)) queued = queued.then(() => fire(event, id));
    return queued;
  };

  return {
    async "chat.message"({ sessionID: id }, { parts }) {
      if (subagents.has(id) || !parts.length) return;
      const start = !woken.has(id) && fire("session-start", id, { source: created.has(id) ? "startup" : "resume" });
      woken.add(id);
      const typed = parts.filter((part) => part.type === "text" && !part.synthetic);
      const prompt = typed.map((part) => part.text).join("\n");
      const text = [await start, await fire("prompt", id, { prompt })].filter(Boolean).join("\n\n");
      const { id: last, messageID } = parts.at(-1);
      // A synthetic part goes to the model, and not to the screen. Parts are ordered by their ids.
      if (text) parts.push({ id: `${last}m`, sessionID: id, messageID, type: "text", synthetic: true, text });
    },

    // A compaction drops the wake-up, and the agent may go on with no new message to carry another.
    async "experimental.chat.system.transform"({ sessionID: id }, { system }) {
      const text = await afterCompaction.get(id);
      if (text) system.push(text);
    },

    async event({ event: { type, properties } }) {
      const id = properties?.sessionID;
      if (type === "session.created") {
        (properties.info.parentID ? subagents : created).add(properties.info.id);
      } else if (type === "session.status" && properties.status.type === "idle") {
        capture("stop", id);
      } else if (type === "session.compacted" && woken.has(id)) {
        const filed = capture("precompact", id);
        afterCompaction.set(id, filed.then(() => fire("session-start", id, { source: "compact" })));
      }
    },

    // OpenCode waits for this, and for no event.
    async dispose() {
      await Promise.all([...woken].map((id) => capture("session-end", id)));
    },
  };
};
