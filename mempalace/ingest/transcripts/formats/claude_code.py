"""Claude Code: `~/.claude/projects/<folder>/<session>.jsonl`.

Rows are read in file order. Following `parentUuid` would lose rows, since parallel tool calls branch too.
"""

from collections.abc import Iterator
from dataclasses import replace

from mempalace.ingest.source import Source
from mempalace.ingest.transcripts.actions import Action, Calls, reminders
from mempalace.ingest.transcripts.fields import dig, objects, string
from mempalace.ingest.transcripts.turns import (
    ASSISTANT,
    USER,
    Conversation,
    Turn,
    acting,
    inside,
    instant,
    paragraphs,
    spoken,
    texts,
)
from mempalace.markup import PRIVATE_MARK
from mempalace.records import Json

NAME = "claude-code"

# A blob is a copy of part of a request to the model.
_SPEAKERS = {"user": USER, "assistant": ASSISTANT, "api-request-blob": None}
_NOT_SPEECH = ("isMeta", "isCompactSummary", "isApiErrorMessage")
_NOTICES = ("<local-command-", "<bash-", "[Request interrupted", "Stop hook feedback:")
# These start work of their own, perhaps days later, so their replies do not join the exchange before.
_TRIGGERS = ("<command-name>", "<command-message>", "<task-notification>", "<teammate-message")
_DECLINED = "The user doesn't want to proceed with this tool use."


def recognises(source: Source) -> bool:
    return any(
        (row.get("type") in ("user", "assistant") and isinstance(row.get("message"), dict))
        or row.get("type") in ("queue-operation", "file-history-snapshot")
        or "leafUuid" in row
        for row in source.head
    )


def turns(source: Source) -> Iterator[Turn]:
    home = next((string(row, "cwd") for row in source.head if string(row, "cwd")), "")
    title = _title(source)
    if source.start:
        yield from (acting(one, Conversation()) for row in source.head for one in _reminders(row))
    blocks: dict[str, list[str]] = {}
    seen: set[str] = set()
    calls, is_at_work = Calls(), False
    for offset, row in source.rows():
        identity = string(row, "forkedFrom", "messageUuid") or string(row, "uuid")
        if any(row.get(flag) for flag in _NOT_SPEECH) or (
            row.get("isSidechain") and not _is_subagent(source)
        ):
            continue
        speaker = source.speaker(string(row, "type"), _SPEAKERS) if dig(row, "message", "content") else None
        said = _reply(row, blocks) if speaker == ASSISTANT else _prompt(row)
        if said and said.opens and identity in seen:
            continue
        if said and identity:
            seen.add(identity)
        if said and is_at_work and row.get("type") == "attachment" and not said.only_if_answered:
            # Typed while the agent worked, and answered together with the prompt before.
            said = replace(said, opens=False)
        for turn in filter(None, [said, *_tool_turns(row, calls)]):
            if not (turn.action and turn.action.kind == "reminder"):
                is_at_work = turn.speaker != ASSISTANT and not turn.only_if_answered
            yield replace(
                turn,
                conversation=_conversation(row, home, title),
                at=instant(row.get("timestamp")),
                id=identity if turn is said else None,
                thread=string(row, "sessionId") + string(row, "timestamp"),
                offset=offset if identity else 0,
            )


def _conversation(row: Json, home: str, title: str) -> Conversation:
    cwd = string(row, "cwd")
    # The agent's own `cd` does not change the project.
    cwd = home if home and (not cwd or cwd.startswith((f"{home}/", f"{home}\\"))) else cwd
    session, branch = string(row, "sessionId"), string(row, "gitBranch")
    return Conversation(session, title, cwd, bool(row.get("isSidechain")), branch=branch)


def _title(source: Source) -> str:
    """The host writes it after the first prompt, and from that prompt, private parts included."""
    prompts = filter(None, map(_prompt, source.head))
    if any(PRIVATE_MARK in spoken(prompt) for prompt in prompts):
        return ""
    titles = (string(row, key) for key in ("customTitle", "aiTitle") for row in reversed(source.head))
    return next(filter(None, titles), "")[:200]


def _tool_turns(row: Json, calls: Calls) -> Iterator[Turn]:
    nowhere = Conversation()
    yield from (acting(reminder, nowhere) for reminder in _reminders(row))
    for block in objects(row, "message", "content"):
        if block.get("type") == "tool_use":
            if action := calls.start(string(block, "id"), string(block, "name"), block.get("input")):
                yield acting(action, nowhere)
        elif block.get("type") == "tool_result":
            action, output = calls.get(string(block, "tool_use_id")), "\n".join(texts(block.get("content")))
            # Another server's tool could print the same words, and so speak as the user.
            if block.get("is_error") and output.startswith(_DECLINED) and action.kind != "other":
                action.outcome = "declined"
                yield Turn(USER, output.partition("the user said:")[2], nowhere, opens=False)
            elif dig(row, "toolUseResult", "status") != "async_launched":
                action.finish(output, failed=bool(block.get("is_error")))
    notice = paragraphs(texts(dig(row, "message", "content") or dig(row, "attachment", "prompt")))
    if notice.startswith("<task-notification>") and (conclusion := inside(notice, "result")):
        action = Action("subagent")
        action.finish(conclusion)
        yield acting(action, nowhere)


def _reminders(row: Json) -> list[Action]:
    """What our own hooks put before the model."""
    is_context = dig(row, "attachment", "type") == "hook_additional_context"
    return reminders(texts(dig(row, "attachment", "content"))) if is_context else []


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
