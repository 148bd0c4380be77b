"""Cursor: `~/.cursor/projects/<folder>/agent-transcripts/**/<conversation>.jsonl`, with no ids or times."""

import re
from collections.abc import Iterator
from pathlib import Path

from mempalace.ingest.transcripts.source import Source
from mempalace.ingest.transcripts.turns import (
    ASSISTANT,
    USER,
    Conversation,
    Turn,
    dig,
    inside,
    paragraphs,
    string,
    texts,
)

NAME = "cursor"

_SPEAKERS = {"user": USER, "assistant": ASSISTANT, "tool": None}
_REDACTED = re.compile(r"^\[REDACTED\]$\n*", re.MULTILINE)
_UUID = re.compile(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}")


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
            text = (inside(text, "user_query") or text) if speaker == USER else _REDACTED.sub("", text)
            yield Turn(speaker, text, conversation, speaker == USER, thread=thread)


def _decode(folder: Path, encoded: str) -> str:
    """The project's path. Its punctuation became dashes, so follow the folders that exist."""
    rest = re.sub(r"^[A-Za-z]-", "", encoded) if folder.drive else encoded
    while rest:
        try:
            children = {re.sub(r"[\W_]+", "-", child.name).strip("-"): child for child in folder.iterdir()}
        except OSError:
            break
        name = max((name for name in children if f"{rest}-".startswith(f"{name}-")), key=len, default=None)
        if not name:
            break
        folder, rest = children[name], rest[len(name) + 1 :]
    return str(folder / rest)
