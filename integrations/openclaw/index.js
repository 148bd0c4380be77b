// The mempalace plugin for OpenClaw. It tells the hook when a session starts and when a turn ends.
// The turns themselves are read from OpenClaw's database.
import { basename, join } from "node:path";

import { hook } from "./mempalace-hook.mjs";

const UNATTENDED = /:(subagent|cron|hook):/;
const SHARED = /:(group|channel|room):/;

/** Whether only the owner will read the answer. Anyone else could ask the agent to repeat the wake-up. */
function isPrivate({ sessionKey, channel, senderId }, config) {
  if (SHARED.test(sessionKey)) return false;
  if (!senderId || channel === "webchat") return true;
  const owners = (config.commands?.ownerAllowFrom ?? []).map(String);
  return owners.includes(senderId) || owners.includes(`${channel}:${senderId}`);
}

export default {
  id: "mempalace",
  name: "mempalace",
  register(api) {
    // By session id: what the hook is told of it, and its wake-up.
    const sessions = new Map();

    function follow({ sessionId, sessionKey, agentId, workspaceDir = "", trigger }) {
      if (!sessionId || trigger !== "user" || UNATTENDED.test(sessionKey)) return undefined;
      if (!sessions.has(sessionId)) {
        const agent = join(api.runtime.state.resolveStateDir(), "agents", agentId ?? "main", "agent");
        const message = {
          session_id: sessionId,
          transcript_path: join(agent, "openclaw-agent.sqlite", sessionId),
          // An agent's own folder is no project.
          cwd: /^workspace(-|$)/.test(basename(workspaceDir)) ? "" : workspaceDir,
        };
        sessions.set(sessionId, { fire: (event, more) => hook("openclaw", event, { ...message, ...more }) });
      }
      return sessions.get(sessionId);
    }

    api.on("before_prompt_build", async (event, context) => {
      const session = follow(context);
      if (!session || !isPrivate(context, api.config)) return undefined;
      // A session can last for weeks. Within a day its wake-up stays the same, and so stays cached.
      const today = new Date().toDateString();
      if (session.wokenOn !== today) {
        session.wakeUp = await session.fire("session-start", { source: session.source ?? "startup" });
        // If the hook gave nothing in time, the next turn asks again.
        if (session.wakeUp) Object.assign(session, { wokenOn: today, source: undefined });
      }
      const recalled = await session.fire("prompt", { prompt: event.currentUserMessage ?? event.prompt });
      return { appendSystemContext: session.wakeUp, prependContext: recalled };
    });

    api.on("agent_end", async (_, context) => {
      await follow(context)?.fire("stop");
    });

    api.on("before_compaction", async (_, { sessionId }) => {
      const session = sessions.get(sessionId);
      if (session) await Object.assign(session, { wokenOn: undefined, source: "compact" }).fire("precompact");
    });

    api.on("session_end", async ({ sessionId }) => {
      const session = sessions.get(sessionId);
      sessions.delete(sessionId);
      await session?.fire("session-end");
    });
  },
};
