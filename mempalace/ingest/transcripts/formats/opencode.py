"""OpenCode: a session in `~/.local/share/opencode/opencode.db`, or the JSON of `opencode export`."""

from collections.abc import Iterator

from mempalace.ingest.source import Source
from mempalace.ingest.transcripts.actions import Action, action_of, reminders
from mempalace.ingest.transcripts.fields import dig, objects, string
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
from mempalace.records import Json

NAME = "opencode"

_SPEAKERS = {"user": USER, "assistant": ASSISTANT}


def recognises(source: Source) -> bool:
    return any(string(row, "info", "id").startswith("ses_") for row in source.head)


def turns(source: Source) -> Iterator[Turn]:
    header = source.head[0].get("info")
    conversation = Conversation(
        string(header, "id"),
        string(header, "title"),
        string(header, "directory"),
        subagent=bool(dig(header, "parentID")),
    )
    for row in source.records():
        for message in objects(row, "messages") or [row]:
            # The summary is what a compaction wrote.
            if "parts" in message and dig(message, "info", "summary") is not True:
                yield from _turns(message, conversation, source)


def _turns(message: Json, conversation: Conversation, source: Source) -> Iterator[Turn]:
    speaker = source.speaker(string(message, "info", "role"), _SPEAKERS)
    created, parts = dig(message, "info", "time", "created"), objects(message, "parts")
    text = paragraphs(texts([part for part in parts if not (part.get("synthetic") or part.get("ignored"))]))
    if speaker and text:
        # A fork gives its copies new ids, and keeps their times.
        yield Turn(speaker, text, conversation, speaker == USER, instant(created), thread=str(created))
    added = reminders(texts([part for part in parts if part.get("synthetic")]))
    for action in (*added, *(_action(part) for part in parts if part.get("type") == "tool")):
        yield acting(action, conversation)


def _action(part: Json) -> Action:
    state = part.get("state")
    action, error = action_of(string(part, "tool"), dig(state, "input")), string(state, "error")
    if error.startswith("The user rejected"):
        action.outcome = "declined"
    if dig(state, "status") in ("completed", "error"):
        action.finish(error or string(state, "output"), failed=bool(error or dig(state, "metadata", "exit")))
    return action
