"""DeepSeek Harness: `~/.dsh/sessions/<folder>/<session>/session[.vN].jsonl.zstd`."""

import re
from collections.abc import Iterator

from mempalace.ingest.skips import Skipped
from mempalace.ingest.source import Source
from mempalace.ingest.transcripts.actions import Calls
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

NAME = "dsh"


def recognises(source: Source) -> bool:
    return any(
        row.get("type") in ("user/message", "assistant/message")
        or (row.get("type") == "session" and "createdAt" in row)
        for row in source.head
    )


def turns(source: Source) -> Iterator[Turn]:
    # An upgrade writes a new generation of the file and leaves the old one.
    own = _generation(source.path.name)
    if own is not None and any((_generation(path.name) or 0) > own for path in source.path.parent.iterdir()):
        raise Skipped("a newer copy of this session lies beside it")
    header = source.head[0]
    subagent = header.get("origin") == "subagent"
    conversation = Conversation(string(header, "id"), cwd=string(header, "cwd"), subagent=subagent)
    calls = Calls()
    for row in source.records():
        data = row.get("data")
        if dig(row, "surfaceOp", "op") == "replace":  # a summary that stands in for earlier rows
            continue
        if row.get("type") == "tool/call":
            if action := calls.start(string(data, "callId"), string(data, "name"), dig(data, "arguments")):
                yield acting(action, conversation)
        elif row.get("type") == "tool/result":
            _finish(dig(data, "message"), calls)
        if row.get("type") == "user/message" and dig(data, "source", "kind") == "user":
            speaker, message = USER, data
        elif row.get("type") == "assistant/message":
            speaker, message = ASSISTANT, dig(data, "message")
        else:
            continue
        text, at = paragraphs(texts(dig(message, "content"))), instant(row.get("time"))
        # A fork copies its parent's rows with their times.
        yield Turn(speaker, text, conversation, speaker == USER, at, thread=str(row.get("time")))


def _finish(message: object, calls: Calls) -> None:
    """Early versions put the result in a block of the message. In later ones it is the message."""
    blocks = [block for block in objects(message, "content") if block.get("type") == "tool-result"]
    results: list[object] = [*blocks] or [message]
    for result in results:
        action = calls.get(string(result, "toolCallId") or string(message, "source", "callId"))
        action.finish("\n".join(texts(dig(result, "content"))), failed=bool(dig(result, "isError")))


def _generation(name: str) -> int | None:
    match = re.fullmatch(r"session(?:\.v(\d+))?\.jsonl(?:\.zstd)?", name)
    return int(match[1] or 0) if match else None
