"""Exchanges as hooks meet them: at the end of a transcript that is still growing, or with no transcript."""

import datetime as dt
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from mempalace.ingest.skips import Skipped, cannot_read
from mempalace.ingest.source import Source
from mempalace.ingest.transcripts import exchanges_in
from mempalace.ingest.transcripts.exchanges import Exchange, group
from mempalace.ingest.transcripts.turns import ASSISTANT, USER, Conversation, Turn
from mempalace.records import Draft


class Tail(NamedTuple):
    """What a transcript holds from some offset on."""

    drafts: list[Draft]
    offset: int
    """To pass next time: where the last exchange starts."""
    problems: list[str]
    """What could not be read."""


def usual_wing(conversation: Conversation) -> str | None:
    project = conversation.project()
    return project.name if project else None


def read_since(
    path: Path,
    offset: int = 0,
    *,
    end: int | None = None,
    reply: str | None = None,
    cwd: str | None = None,
    added_by: str = "hook",
    actions: bool = False,
    wing_of: Callable[[Conversation], str | None] = usual_wing,
) -> Tail:
    """`end` is where the transcript stood when the hook fired, and `reply` the final reply as the hook reported it.

    Together they complete a lagging transcript without giving the reply to a later prompt. `cwd`, as the
    hook reported it, names the project where the transcript does not.
    """
    source = Source(path, start=offset if offset and _starts_a_line(path, offset) else 0, end=end, until=end)
    exchanges = [] if source.is_empty() else _readable(source)
    if exchanges and reply:
        exchanges[-1].complete(reply)
    drafts: list[Draft] = []
    for exchange in exchanges:
        conversation = exchange.opening.conversation
        if cwd and (conversation.cwd_is_guess or not conversation.cwd):
            conversation = replace(conversation, cwd=cwd)
            exchange.turns[0] = replace(exchange.opening, conversation=conversation)
        wing = wing_of(conversation) or exchange.host
        drafts += exchange.drafts(wing, str(path), added_by, source.modified, actions=actions)
    return Tail(drafts, exchanges[-1].opening.offset if exchanges else source.start, sorted(source.warnings))


def _readable(source: Source) -> list[Exchange]:
    exchanges = []
    try:
        for exchange in exchanges_in(source):
            # Replies at the very start of a resumed read belong to an exchange that was read before.
            if not exchange.opening.conversation.subagent and (exchange.opening.opens or not source.start):
                exchanges.append(exchange)
    except Skipped as skipped:
        if not exchanges:
            raise
        source.warnings.add(f"the rest of it was left out: {skipped.message}")
    return exchanges


def lone_exchange(
    host: str, turn_id: str, prompt: str, reply: str, *, at: dt.datetime, wing: str, session: str | None
) -> list[Draft]:
    """The drafts of a turn that came with no transcript. `turn_id` must be the same on every retry."""
    conversation = Conversation(session)
    turns = [
        Turn(USER, prompt, conversation, opens=True, at=at, id=turn_id),
        Turn(ASSISTANT, reply, conversation, opens=False),
    ]
    return [draft for exchange in group(host, turns) for draft in exchange.drafts(wing, None, host, at)]


def _starts_a_line(path: Path, offset: int) -> bool:
    """False when the file was cut or rewritten since the offset was taken."""
    try:
        with path.open("rb") as file:
            file.seek(max(offset - 1, 0))
            return file.read(2) == b"\n{"
    except OSError as error:
        raise Skipped(cannot_read(error)) from None
