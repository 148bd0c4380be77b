"""VS Code's Copilot agent: `transcripts/<session>.jsonl` in the extension's workspace storage.

A lost file is rebuilt with new row ids, so a prompt is known by its session and text.
"""

from collections.abc import Iterator
from urllib.parse import unquote

from mempalace.files import plain_path
from mempalace.ingest.source import Source
from mempalace.ingest.transcripts.actions import Calls
from mempalace.ingest.transcripts.fields import dig, string
from mempalace.ingest.transcripts.turns import ASSISTANT, USER, Conversation, Turn, acting, instant

NAME = "vscode"

_SPEAKERS = {"user.message": USER, "assistant.message": ASSISTANT}


def recognises(source: Source) -> bool:
    return any(row.get("type") in ("session.start", *_SPEAKERS) and "data" in row for row in source.head)


def turns(source: Source) -> Iterator[Turn]:
    header = dig(source.head[0], "data")
    session = string(header, "sessionId") or source.name.stem
    workspace = unquote(string(source.relative(2, "workspace.json"), "folder")).removeprefix("file://")
    conversation = Conversation(session, cwd=string(header, "context", "cwd") or plain_path(workspace))
    calls = Calls()
    for row in source.records():
        data = row.get("data")
        if speaker := _SPEAKERS.get(string(row, "type")):
            text, at = string(data, "content"), instant(row.get("timestamp"))
            yield Turn(speaker, text, conversation, speaker == USER, at, thread=session)
        elif row.get("type") == "tool.execution_start":
            if action := calls.start(
                string(data, "toolCallId"), string(data, "toolName"), dig(data, "arguments")
            ):
                yield acting(action, conversation)
        elif row.get("type") == "tool.execution_complete":
            output = string(data, "result", "content") or string(data, "error", "message")
            calls.get(string(data, "toolCallId")).finish(output, failed=dig(data, "success") is False)
