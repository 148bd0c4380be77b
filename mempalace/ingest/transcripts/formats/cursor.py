"""Cursor: `~/.cursor/projects/<folder>/agent-transcripts/**/<conversation>.jsonl`, with no ids or results."""

import datetime as dt
import re
from collections.abc import Iterator
from pathlib import Path

from mempalace.ingest.projects import undashed
from mempalace.ingest.source import Source
from mempalace.ingest.transcripts.actions import action_of
from mempalace.ingest.transcripts.fields import dig, objects, string
from mempalace.ingest.transcripts.turns import (
    ASSISTANT,
    USER,
    Conversation,
    Turn,
    acting,
    inside,
    paragraphs,
    texts,
)

NAME = "cursor"

_SPEAKERS = {"user": USER, "assistant": ASSISTANT, "tool": None, "": None}
_REDACTED = re.compile(r"^\[REDACTED\]$\n*", re.MULTILINE)
_UUID = re.compile(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}")
# Newer versions open a prompt with it: Monday, Aug 24, 2026, 1:05 PM (UTC-4)
_TIMESTAMP = re.compile(
    r"<timestamp>\w+, (?P<month>\w{3})\w* (?P<day>\d+), (?P<year>\d{4}),? (?:at )?(?P<hour>\d+):(?P<minute>\d+)"
    r"(?::\d+)?\s?(?P<half>[AP]M)? \((?:UTC|GMT)(?:(?P<sign>[+−-])(?P<hours>\d+)(?::(?P<minutes>\d+))?)?\)</timestamp>"
)
_MONTHS = ("Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec")


def recognises(source: Source) -> bool:
    return any(
        string(row, "role") in _SPEAKERS and "type" not in row and dig(row, "message", "content") is not None
        for row in source.head
    )


def turns(source: Source) -> Iterator[Turn]:
    parts = source.name.parts
    # Only the file's name tells two chats that open alike apart. Without it, their opening has to do.
    named = _UUID.search(source.name.name)
    thread = named[0] if named else str([row.get("message") for row in source.head[:2]])
    encoded = parts[parts.index("agent-transcripts") - 1] if "agent-transcripts" in parts else None
    conversation = Conversation(
        session=named[0] if named else source.name.stem,
        cwd=encoded and _decode(Path(source.path.anchor), encoded),
        subagent=source.name.parent.name == "subagents",
        cwd_is_guess=True,
    )
    for row in source.records():
        if speaker := source.speaker(string(row, "role"), _SPEAKERS):
            text = paragraphs(texts(dig(row, "message", "content")))
            stamp = _TIMESTAMP.search(text.partition("<user_query>")[0]) if speaker == USER else None
            if speaker == USER:
                text = inside(text, "user_query") or text.removeprefix(stamp[0] if stamp else "")
            else:
                text = _REDACTED.sub("", text)
            yield Turn(speaker, text, conversation, speaker == USER, _moment(stamp), thread=thread)
            for block in objects(row, "message", "content"):
                if block.get("type") == "tool_use":
                    yield acting(action_of(string(block, "name"), block.get("input")), conversation)


def _moment(stamp: re.Match[str] | None) -> dt.datetime | None:
    if not stamp:
        return None
    try:
        hour = int(stamp["hour"]) % 12 + 12 * (stamp["half"] == "PM") if stamp["half"] else int(stamp["hour"])
        ahead = dt.timedelta(hours=int(stamp["hours"] or 0), minutes=int(stamp["minutes"] or 0))
        zone = dt.timezone(ahead if stamp["sign"] == "+" else -ahead)
        day = int(stamp["year"]), _MONTHS.index(stamp["month"]) + 1, int(stamp["day"])
        return dt.datetime(*day, hour, int(stamp["minute"]), tzinfo=zone).astimezone()
    except (ValueError, OverflowError):
        return None


def _decode(root: Path, encoded: str) -> str:
    """The project's path, whose runs of punctuation became dashes."""
    rest = re.sub(r"^[A-Za-z]-", "", encoded) if root.drive else encoded
    return undashed(root, rest, lambda name: re.sub(r"[\W_]+", "-", name).strip("-"))
