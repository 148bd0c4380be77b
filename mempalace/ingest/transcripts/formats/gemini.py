"""Gemini CLI: `~/.gemini/tmp/<project>/chats/session-*.jsonl`, a log of changes, or one older `.json`."""

import re
from collections.abc import Iterator

from mempalace.ingest.source import Source
from mempalace.ingest.transcripts.actions import action_of
from mempalace.ingest.transcripts.fields import dig, objects, string
from mempalace.ingest.transcripts.turns import (
    ASSISTANT,
    USER,
    Conversation,
    Turn,
    acting,
    instant,
    paragraphs,
    spoken,
    texts,
)
from mempalace.markup import OUR_TAG
from mempalace.records import Json

NAME = "gemini"

_SPEAKERS = {"user": USER, "gemini": ASSISTANT, "info": None, "warning": None, "error": None, "": None}


def recognises(source: Source) -> bool:
    return any(
        "projectHash" in row or (_SPEAKERS.get(string(row, "type")) and {"id", "content"} <= row.keys())
        for row in source.head
    )


def turns(source: Source) -> Iterator[Turn]:
    header = source.head[0]
    conversation = Conversation(
        string(header, "sessionId"),
        cwd=_project(source),
        subagent=header.get("kind") == "subagent",
        cwd_is_guess=True,
    )
    said: dict[str, list[Turn]] = {}
    for row in source.records():
        if (undone := string(row, "$rewindTo")) in said:
            while said.popitem()[0] != undone:
                pass
        for message in objects(row, "messages") or [row]:
            if identity := string(message, "id"):
                said[identity] = _turns(message, conversation, source)
        # Compression replaces the history. The turns that it drops were still said, so they stay.
        after_summary = False
        for message in objects(row, "$set", "messages"):
            is_summary = "<state_snapshot>" in paragraphs(texts(message.get("content")))
            if not is_summary and not (after_summary and message.get("type") == "gemini"):
                said.setdefault(string(message, "id"), _turns(message, conversation, source))
            after_summary = is_summary
    yield from (turn for turns in said.values() for turn in turns)


def _turns(message: Json, conversation: Conversation, source: Source) -> list[Turn]:
    turns = list(filter(None, [_turn(message, conversation, source)]))
    for call in objects(message, "toolCalls"):
        action = action_of(string(call, "name"), call.get("args"))
        if call.get("status") == "cancelled":
            action.outcome = "declined"
        for part in objects(call, "result"):
            response = dig(part, "functionResponse", "response")
            failed = call.get("status") == "error" or bool(dig(response, "exitCode"))
            action.finish(string(response, "output") or string(response, "error"), failed=failed)
        turns.append(acting(action, conversation))
    return turns


def _turn(message: Json, conversation: Conversation, source: Source) -> Turn | None:
    speaker = source.speaker(string(message, "type"), _SPEAKERS)
    content = message.get("displayContent") or message.get("content")
    if not speaker or any("functionResponse" in part for part in objects(content)):
        return None
    # When a hook asks for another turn, the row shows the user's prompt again in place of its request.
    sent = paragraphs(texts(message.get("content")))
    if sent.startswith(f"<{OUR_TAG}>") and sent.endswith(f"</{OUR_TAG}>"):
        return None
    identity = string(message, "id")
    identity = identity if len(identity) >= 32 else f"{conversation.session}:{identity}"
    said, at = paragraphs(texts(content)), instant(message.get("timestamp"))
    turn = Turn(speaker, said, conversation, speaker == USER, at, id=identity)
    return turn if spoken(turn) else None


def _project(source: Source) -> str | None:
    folders = source.name.parent.parts
    if "chats" not in folders[1:]:
        return None
    depth = folders[::-1].index("chats")
    short = folders[-depth - 2]
    known = dig(source.relative(depth + 3, "projects.json"), "projects")
    paths = [path for path, name in known.items() if name == short] if isinstance(known, dict) else []
    if paths:
        return str(paths[0])
    # Early versions named the folder by a hash of the project's path.
    return None if re.fullmatch("[0-9a-f]{64}", short) else short
