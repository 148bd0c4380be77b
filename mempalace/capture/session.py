"""One host session, as capture follows it: what is new in its transcript, and its checkpoints."""

import datetime as dt
import time
from dataclasses import replace
from functools import cached_property, partial
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ConfigDict

from mempalace.context import Context
from mempalace.drawers import filing, wings
from mempalace.drawers.diaries import diary_draft
from mempalace.inbox import Inbox, read_record, session_key
from mempalace.ingest.skips import Skipped
from mempalace.ingest.transcripts.live import Tail, lone_exchange, read_since
from mempalace.ingest.transcripts.turns import Conversation
from mempalace.language.record import extent
from mempalace.records import Draft, Json, name_key
from mempalace.store import host_databases

_BATCH = 12  # a drawer is 1 MB at most, and a request to a team server 16
_TEAM_SERVER_SECONDS = 30
_POINTERS_IN_A_CHECKPOINT = 8
_FRESH_SECONDS = 10


class Entry(BaseModel):
    """What a hook queued: a pointer to a transcript, or a turn that has none."""

    model_config = ConfigDict(defer_build=True)

    id: str
    event: Literal["stop", "precompact", "session-end"]
    host: str
    at: float
    session: str = ""
    cwd: str = ""
    transcript: str = ""
    size: int = 0
    prompt: str = ""
    reply: str = ""


class Progress(BaseModel):
    """How far a session has been filed. Losing this costs a second reading, and doubles nothing."""

    model_config = ConfigDict(defer_build=True)

    offset: int = 0
    read_at: float = 0
    lengths: dict[str, float] = {}
    """How far each exchange from `offset` on had come, by origin."""
    problems: list[str] = []
    """What could not be read, and has been reported."""
    drawers: list[str] = []
    """The latest since the last checkpoint."""
    wing: str = ""


class Session:
    def __init__(self, ctx: Context, latest: Entry) -> None:
        self._ctx, self._latest = ctx, latest
        self._inbox = Inbox(ctx.settings.palace)
        self._key = session_key(vars(latest))
        self._wing_of = wings.finder(ctx, claim=True, excluded=ctx.settings.hooks.exclude)

    @cached_property
    def transcript(self) -> Path | None:
        """A host may not say where it is, or may have moved it to an archive."""
        entry = self._latest
        given = Path(entry.transcript) if entry.transcript else None
        exists = given and (given.is_file() or given.parent.is_file())
        if exists or entry.prompt or len(entry.session) < 8:
            return given
        from mempalace import hosts

        kept = (path for host in hosts.known() if host.name == entry.host for path in host.sessions())
        return max(
            (path for path in kept if entry.session in f"{path.parent.name}/{path.name}"), default=given
        )

    @cached_property
    def _progress(self) -> Progress:
        return Progress.model_validate(self._inbox.read_state(f"filed-{self._key}"))

    def size(self) -> object:
        """Differs once there is more to read."""
        if self.transcript and self.transcript.parent.is_file():
            return host_databases.changed(self.transcript.parent)
        return self.transcript.stat().st_size if self.transcript and self.transcript.is_file() else None

    def file(self, entries: list[Entry]) -> int:
        """File what is new. Gives the number of drawers added."""
        progress, added = self._progress, 0
        progress.read_at = time.time()
        if self.transcript:
            drafts, progress.offset, problems = self._read(self.transcript, entries)
            self._report(problems)
        else:
            drafts = [draft for entry in entries for draft in self._lone(entry)]
        known = progress.lengths
        excluded = {name_key(rule) for rule in self._ctx.settings.hooks.exclude}
        # A turn that has not grown is not filed again, which would undo its deletion or correction.
        grown = [draft for draft in drafts if _length(draft) > known.get(str(draft.origin), 0)]
        wanted = [draft for draft in grown if name_key(draft.wing) not in excluded]
        for batch in (wanted[at : at + _BATCH] for at in range(0, len(wanted), _BATCH)):
            for draft, (drawer_id, outcome) in zip(batch, self._deliver(batch), strict=True):
                added += outcome == "added"
                if outcome != "forgotten" and draft.origin not in known:
                    progress.wing = draft.wing
                    progress.drawers = [*progress.drawers, drawer_id][-_POINTERS_IN_A_CHECKPOINT:]
        progress.lengths = {str(d.origin): max(_length(d), known.get(str(d.origin), 0)) for d in drafts}
        self._inbox.write_state(f"filed-{self._key}", progress.model_dump())
        if added:
            unreported = self._inbox.read_state("unreported").get("count", 0)
            self._inbox.write_state("unreported", {"count": unreported + added, "at": time.time()})
        return added

    def checkpoint(self) -> None:
        """One diary entry for the turns since the last. It quotes none, so forgetting one leaves no copy."""
        progress, host = self._progress, self._latest.host
        drawers = progress.drawers
        if not drawers:
            return
        # No count: a figure here would read as a value that changes from one session to the next.
        text = f"Checkpoint of the {host} session in {progress.wing}. Its latest turns are in {', '.join(drawers)}."
        draft = diary_draft(host.removesuffix("-code"), text, "checkpoint", progress.wing)
        self._deliver([replace(draft, origin=f"checkpoint/{drawers[-1]}")])
        progress.drawers = []
        self._inbox.write_state(f"filed-{self._key}", progress.model_dump())

    def _read(self, path: Path, entries: list[Entry]) -> Tail:
        offset, hooks = self._progress.offset, self._ctx.settings.hooks
        read = partial(
            read_since,
            path,
            offset,
            cwd=self._latest.cwd,
            added_by=self._latest.host,
            actions=hooks.actions,
            wing_of=self._wing_of,
        )
        # Once capture is paused, what the transcript gains is no longer ours to read.
        drafts, last, problems = read(end=None if hooks.enabled and hooks.auto_save else self._latest.size)
        stop = next((entry for entry in reversed(entries) if entry.reply), None)
        # The hook's copy of the reply belongs to an exchange that was open then, and is new to us.
        if stop and drafts and last < stop.size and drafts[-1].origin not in self._progress.lengths:
            drafts = _longest([*drafts, *read(end=stop.size, reply=stop.reply).drafts])
        for start, end in self._inbox.read_state(f"turns-{self._key}").get("gaps", []):
            if end > offset:
                before = {draft.origin for draft in read(end=start).drafts} if start > offset else set()
                unwanted = {draft.origin for draft in read(end=end).drafts} - before
                drafts = [draft for draft in drafts if draft.origin not in unwanted]
        return Tail(drafts, last, problems)

    def _lone(self, entry: Entry) -> list[Draft]:
        if entry.event != "stop":
            return []
        if not entry.prompt:
            raise Skipped("the host sent neither a transcript nor the prompt")
        at = dt.datetime.fromtimestamp(entry.at, dt.UTC)
        wing = self._wing_of(Conversation(cwd=entry.cwd)) or entry.host
        return lone_exchange(
            entry.host, entry.id, entry.prompt, entry.reply, at=at, wing=wing, session=entry.session
        )

    def _report(self, problems: list[str]) -> None:
        """Once each, where `status` and `doctor` show it."""
        for problem in problems:
            if problem not in self._progress.problems:
                self._inbox.note_failure(self._latest.host, f"{self.transcript}: {problem}")
                self._progress.problems.append(problem)

    def _deliver(self, drafts: list[Draft]) -> list[tuple[str, str]]:
        """Each draft's drawer and outcome."""
        if self._ctx.url:
            filed = self._ctx.server(_TEAM_SERVER_SECONDS).file_all(drafts)
            return [(one["drawer_id"], one["outcome"]) for one in filed]
        return [(one.drawer.drawer_id, one.outcome) for one in filing.file_all(self._ctx, drafts)]


def is_waiting(inbox: Inbox, entry: Json) -> bool:
    """Whether the inbox has something of this entry's session that the worker has not read yet."""
    own = (one for one in map(read_record, inbox.waiting()) if one.get("session") == entry["session"])
    return any(_is_unread(inbox, one) for one in own)


def has_fresh_turn(inbox: Inbox, folder: str) -> bool:
    """Whether a turn that has just ended in this folder is still unread. An older one is held up by something."""
    turns = (one for one in map(read_record, inbox.waiting()) if one.get("event") == "stop")
    fresh = (one for one in turns if 0 <= time.time() - one.get("at", 0) < _FRESH_SECONDS)
    return any(one.get("cwd") == folder and _is_unread(inbox, one) for one in fresh)


def _is_unread(inbox: Inbox, entry: Json) -> bool:
    return bool(entry.get("at", 0) > inbox.read_state(f"filed-{session_key(entry)}").get("read_at", 0))


def _longest(drafts: list[Draft]) -> list[Draft]:
    kept: dict[str | None, Draft] = {}
    for draft in drafts:
        kept[draft.origin] = max(kept.get(draft.origin, draft), draft, key=_length)
    return list(kept.values())


def _length(draft: Draft) -> float:
    """Of its words, with that of its record as a fraction: a record is capped, and may shrink as words are added."""
    speech, record = extent(draft.content)
    return speech + record / 100_000
