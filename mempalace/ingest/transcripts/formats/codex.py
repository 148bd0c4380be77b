"""Codex: `~/.codex/sessions/YYYY/MM/DD/rollout-*.jsonl`, or `.jsonl.zst`.

A message is written twice: as an event, which holds just what was said, and as a response item, which is
what the model saw. Items are used only for a turn that has no events.
"""

import re
from collections.abc import Iterator

from mempalace.ingest.transcripts.source import Source
from mempalace.ingest.transcripts.turns import (
    ASSISTANT,
    USER,
    Conversation,
    Turn,
    dig,
    instant,
    paragraphs,
    string,
    texts,
)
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


def recognises(source: Source) -> bool:
    kinds = ("session_meta", "response_item", "event_msg")
    return any(row.get("type") in kinds and "payload" in row for row in source.head)


def turns(source: Source) -> Iterator[Turn]:
    meta = next((row.get("payload") for row in source.head if row.get("type") == "session_meta"), None)
    subagent = dig(meta, "source", "subagent") is not None
    conversation = Conversation(string(meta, "id"), cwd=string(meta, "cwd"), subagent=subagent)
    said: list[Turn] = []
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
    yield from said + _one_copy(copies)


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
