"""Codex: `~/.codex/sessions/YYYY/MM/DD/rollout-*.jsonl`, or `.jsonl.zst`.

A message is written twice: as an event, which holds just what was said, and as a response item, which is
what the model saw. Items are used only for a turn that has no events.
"""

import re
from collections.abc import Iterator

from mempalace.ingest.source import Source
from mempalace.ingest.transcripts.actions import Action, Calls, parsed
from mempalace.ingest.transcripts.fields import dig, string
from mempalace.ingest.transcripts.turns import (
    ASSISTANT,
    USER,
    Conversation,
    Turn,
    acting,
    instant,
    paragraphs,
    texts,
)
from mempalace.markup import OUR_TAG
from mempalace.records import Json

NAME = "codex"

_SPEAKERS = {
    **dict.fromkeys(("user", "user_message", "UserMessage"), USER),
    **dict.fromkeys(("assistant", "agent_message", "AgentMessage"), ASSISTANT),
}
_INJECTED = re.compile(
    r"\s*(?:# AGENTS\.md|</?(?:environment_context|user_instructions|skill|turn_aborted|hook_prompt"
    r"|user_shell_command|subagent_notification|image)\b)"
)
_REQUEST = "## My request for Codex:"
# The events that end a call, in both generations, and the tool that each stands for.
_ENDINGS = {
    **dict.fromkeys(("exec_command_end", "CommandExecution"), "shell"),
    **dict.fromkeys(("patch_apply_end", "FileChange"), "apply_patch"),
}


def recognises(source: Source) -> bool:
    kinds = ("session_meta", "response_item", "event_msg")
    return any(row.get("type") in kinds and "payload" in row for row in source.head)


def turns(source: Source) -> Iterator[Turn]:
    meta = next((row.get("payload") for row in source.head if row.get("type") == "session_meta"), None)
    subagent = dig(meta, "source", "subagent") is not None
    conversation = Conversation(
        string(meta, "id"),
        cwd=string(meta, "cwd"),
        subagent=subagent,
        branch=string(meta, "git", "branch"),
        remote=string(meta, "git", "repository_url"),
    )
    calls, reminders = Calls(), filter(None, map(_reminder, source.head if source.start else ()))
    said = [acting(reminder, conversation) for reminder in reminders]
    copies: list[tuple[bool, Turn]] = []
    thread, start = conversation.session or "", 0
    for offset, row in source.rows():
        payload = row.get("payload")
        opens_turn = row.get("type") == "turn_context" or dig(payload, "type") == "task_started"
        if opens_turn and string(payload, "turn_id") not in ("", thread):
            said += _one_copy(copies)
            thread, start = string(payload, "turn_id"), offset
        elif dig(payload, "type") == "thread_rolled_back":
            said += _one_copy(copies)
            _roll_back(said, dig(payload, "num_turns"))
        elif message := _message(row):
            speaker, text = message
            turn = Turn(
                speaker,
                text,
                conversation,
                opens=speaker == USER,
                at=instant(row.get("timestamp")),
                # A turn id is a UUID, which a fork keeps. Anything shorter is unique only in its session.
                thread=thread if len(thread) >= 32 else f"{conversation.session}:{thread}",
                offset=start,
                closes=dig(payload, "phase") == "final_answer",
            )
            copies.append((row["type"] == "event_msg", turn))
        elif action := _reminder(row) or _action(payload, calls):
            copies.append((True, acting(action, conversation)))
    yield from said + _one_copy(copies)


def _reminder(row: Json) -> Action | None:
    """What our own hooks put before the model."""
    added = texts(dig(row, "payload", "content")) if dig(row, "payload", "role") == "developer" else []
    return next((Action("reminder", text) for text in added if text.startswith(f"<{OUR_TAG}>")), None)


def _action(payload: object, calls: Calls) -> Action | None:
    """The call that a row starts, if it starts one. A result goes to its call."""
    item = dig(payload, "item") if dig(payload, "type") == "item_completed" else payload
    kind, call_id = string(item, "type"), string(item, "call_id") or string(item, "id")
    if kind in ("function_call", "custom_tool_call"):
        return calls.start(call_id, string(item, "name"), dig(item, "arguments") or dig(item, "input"))
    if kind == "local_shell_call":
        return calls.start(call_id, "shell", dig(item, "action"))
    if kind == "Plan":
        return calls.start(call_id, "create_plan", {"plan": string(item, "text")})
    if kind == "McpToolCall":
        new = calls.start(call_id, string(item, "tool"), dig(item, "arguments"))
        calls.get(call_id).finish("\n".join(texts(dig(item, "result", "content"))))
        return new
    if kind in _ENDINGS:
        # A script that the model runs makes calls of its own, and only their endings are written.
        new = calls.start(call_id, _ENDINGS[kind], item)
        failed = dig(item, "exit_code") or dig(item, "success") is False or dig(item, "status") == "failed"
        output = string(item, "aggregated_output") or f"{string(item, 'stdout')}\n{string(item, 'stderr')}"
        if dig(item, "status") == "declined":
            calls.get(call_id).outcome = "declined"
        calls.get(call_id).finish(output, failed=bool(failed))
        return new
    if kind.endswith("_call_output"):
        _finish(calls.get(call_id), "\n".join(texts(dig(item, "output"))))
    return None


def _finish(action: Action, output: str) -> None:
    result = parsed(output)
    if "Process running with session ID" in output[:200]:
        return  # An event ends it.
    if action.kind == "subagent":
        agents = dig(result, "status")
        states = agents.values() if isinstance(agents, dict) else ()
        output = "\n".join(string(state, "completed") for state in states)
    action.finish(string(result, "output") or output, failed=bool(dig(result, "metadata", "exit_code")))


def _message(row: Json) -> tuple[str, str] | None:
    payload = row.get("payload")
    if row.get("type") == "response_item" and dig(payload, "type") == "message":
        kind, content = string(payload, "role"), dig(payload, "content")
    elif row.get("type") == "event_msg" and dig(payload, "type") == "item_completed":
        kind, content = string(payload, "item", "type"), dig(payload, "item", "content")
    elif row.get("type") == "event_msg":
        kind, content = string(payload, "type"), dig(payload, "message")
    else:
        return None
    parts = texts(content)
    if _SPEAKERS.get(kind) == USER:
        parts = [part.split(_REQUEST, 1)[-1] for part in parts if not _INJECTED.match(part)]
    return (_SPEAKERS[kind], paragraphs(parts)) if kind in _SPEAKERS and parts else None


def _one_copy(copies: list[tuple[bool, Turn]]) -> list[Turn]:
    """Takes a turn's messages out of `copies`: each speaker's events, or else their items."""
    has_events = {turn.speaker for is_event, turn in copies if is_event}
    kept = [turn for is_event, turn in copies if is_event or turn.speaker not in has_events]
    copies.clear()
    return kept


def _roll_back(said: list[Turn], count: object) -> None:
    prompts = count if isinstance(count, int) else 0
    while prompts > 0 and said:
        if said.pop().opens:
            prompts -= 1
