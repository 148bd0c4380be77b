"""Claude Code: `~/.claude/projects/<folder>/<session>.jsonl`.

Rows are read in file order. Following `parentUuid` would lose rows, since parallel tool calls branch too.
"""

from collections.abc import Iterator
from dataclasses import replace

from mempalace.ingest.transcripts.source import Source
from mempalace.ingest.transcripts.turns import (
    ASSISTANT,
    USER,
    Conversation,
    Turn,
    dig,
    inside,
    instant,
    objects,
    paragraphs,
    spoken,
    string,
    texts,
)
from mempalace.records import Json

NAME = "claude-code"

_SPEAKERS = {"user": USER, "assistant": ASSISTANT}
_NOT_SPEECH = ("isMeta", "isCompactSummary", "isApiErrorMessage")
_NOTICES = ("<local-command-", "<bash-", "[Request interrupted", "Stop hook feedback:")
# These start work of their own, perhaps days later, so their replies do not join the exchange before.
_TRIGGERS = ("<command-name>", "<command-message>", "<task-notification>", "<teammate-message")


def recognises(source: Source) -> bool:
    return any(
        (row.get("type") in ("user", "assistant") and isinstance(row.get("message"), dict))
        or row.get("type") in ("queue-operation", "file-history-snapshot")
        or "leafUuid" in row
        for row in source.head
    )


def turns(source: Source) -> Iterator[Turn]:
    home = next((string(row, "cwd") for row in source.head if string(row, "cwd")), "")
    blocks: dict[str, list[str]] = {}
    seen: set[str] = set()
    for offset, row in source.rows():
        identity = string(row, "forkedFrom", "messageUuid") or string(row, "uuid")
        if any(row.get(flag) for flag in _NOT_SPEECH) or (
            row.get("isSidechain") and not _is_subagent(source)
        ):
            continue
        speaker = source.speaker(string(row, "type"), _SPEAKERS) if dig(row, "message", "content") else None
        turn = _reply(row, blocks) if speaker == ASSISTANT else _prompt(row)
        if turn is None or (turn.opens and identity in seen):
            continue
        if identity:
            seen.add(identity)
        cwd = string(row, "cwd")
        # The agent's own `cd` does not change the project.
        cwd = home if home and (not cwd or cwd.startswith((f"{home}/", f"{home}\\"))) else cwd
        yield replace(
            turn,
            conversation=Conversation(
                string(row, "sessionId"), cwd=cwd, subagent=bool(row.get("isSidechain"))
            ),
            at=instant(row.get("timestamp")),
            id=identity,
            thread=string(row, "sessionId") + string(row, "timestamp"),
            offset=offset if identity else 0,
        )


def _is_subagent(source: Source) -> bool:
    """Early versions wrote a subagent's rows among its parent's. Later ones give it a file."""
    return all(row["isSidechain"] for row in source.head if "isSidechain" in row)


def _prompt(row: Json) -> Turn | None:
    if dig(row, "attachment", "type") == "queued_command":
        content = dig(row, "attachment", "prompt")
    elif row.get("type") == "user":
        content = dig(row, "message", "content")
    else:
        return None
    kinds = [block.get("type") for block in objects(content)]
    turn = Turn(USER, paragraphs(texts(content)), Conversation(), opens=True)
    text = spoken(turn)
    if "tool_result" in kinds or text.startswith(_NOTICES) or not (text or "image" in kinds):
        return None
    if text.startswith(_TRIGGERS) or row.get("teamName"):
        command = f"{inside(text, 'command-name') or ''} {inside(text, 'command-args') or ''}"
        return replace(turn, text=command.strip(), only_if_answered=True)
    return turn


def _reply(row: Json, blocks: dict[str, list[str]]) -> Turn | None:
    """One reply is several rows with one message id. A row may repeat or extend the blocks before it."""
    if dig(row, "message", "model") == "<synthetic>":
        return None
    message = string(row, "message", "id") or string(row, "uuid")
    earlier = blocks.setdefault(message, []) if message else []
    new = [text for text in texts(dig(row, "message", "content")) if text.strip() and text not in earlier]
    if not new:
        return None
    extends = bool(earlier) and new[0].startswith(earlier[-1])
    earlier += new
    closes = dig(row, "message", "stop_reason") == "end_turn"
    return Turn(ASSISTANT, paragraphs(new), Conversation(), opens=False, closes=closes, extends=extends)
