"""Copilot: `transcripts/<session>.jsonl` in VS Code's workspace storage, or the CLI's `events.jsonl`.

VS Code rebuilds a lost file with new row ids, so a prompt is known by its session and text.
"""

from collections.abc import Iterator
from urllib.parse import unquote

from mempalace.files import plain_path
from mempalace.ingest.source import Source
from mempalace.ingest.transcripts.actions import Calls, reminders
from mempalace.ingest.transcripts.fields import dig, string
from mempalace.ingest.transcripts.turns import ASSISTANT, USER, Conversation, Turn, acting, instant
from mempalace.records import Json

NAME = "vscode"

_SPEAKERS = {"user.message": USER, "assistant.message": ASSISTANT}


def recognises(source: Source) -> bool:
    return any(row.get("type") in ("session.start", *_SPEAKERS) and "data" in row for row in source.head)


def turns(source: Source) -> Iterator[Turn]:
    conversation, calls, forked_at = _conversation(source), Calls(), _forked_at(source)
    for row in source.records():
        kind, data, at = string(row, "type"), row.get("data"), instant(row.get("timestamp"))
        if _is_aside(row) or string(row, "timestamp") < forked_at:
            continue
        if speaker := _SPEAKERS.get(kind):
            text, thread = string(data, "content"), conversation.session or ""
            yield Turn(speaker, text, conversation, speaker == USER, at, thread=thread)
        elif kind == "session.task_complete":
            yield Turn(ASSISTANT, string(data, "summary"), conversation, False, at)
        elif kind == "hook.end":
            for action in reminders([string(data, "output", "additionalContext")]):
                yield acting(action, conversation)
        elif kind == "tool.execution_start":
            if started := calls.start(
                string(data, "toolCallId"), string(data, "toolName"), dig(data, "arguments")
            ):
                yield acting(started, conversation)
        elif kind == "tool.execution_complete":
            output = string(data, "result", "content") or string(data, "error", "message")
            failed = dig(data, "success") is False or bool(dig(data, "shellExecution", "exitCode"))
            calls.get(string(data, "toolCallId")).finish(output, failed=failed)


def _conversation(source: Source) -> Conversation:
    header = dig(source.head[0], "data")
    workspace = unquote(string(source.relative(2, "workspace.json"), "folder")).removeprefix("file://")
    return Conversation(
        string(header, "sessionId") or source.name.stem,
        cwd=string(header, "context", "cwd") or plain_path(workspace),
        branch=string(header, "context", "branch"),
        host="copilot" if dig(header, "copilotVersion") and not dig(header, "vscodeVersion") else None,
    )


def _is_aside(row: Json) -> bool:
    """A subagent's row, or a prompt that the CLI wrote itself."""
    data = row.get("data")
    if row.get("agentId") or dig(data, "parentToolCallId"):
        return True
    is_typed = string(data, "source") in ("", "user") and not dig(data, "isAutopilotContinuation")
    return row.get("type") == "user.message" and not is_typed


def _forked_at(source: Source) -> str:
    """A fork begins with its parent's rows, which are older than itself and are filed as the parent's."""
    start = string(source.head[0], "data", "startTime")
    has_older_rows = any("" < string(row, "timestamp") < start for row in source.head)
    is_fork = has_older_rows and any(dig(row, "data", "infoType") == "fork" for row in source.records())
    return start if is_fork else ""
