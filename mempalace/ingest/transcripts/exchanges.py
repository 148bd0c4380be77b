"""Turns become exchanges, and each exchange a draft with a lasting identity."""

import datetime as dt
import hashlib
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from itertools import groupby

from mempalace.ingest.parts import in_parts
from mempalace.ingest.skips import Skipped
from mempalace.ingest.transcripts.actions import Action
from mempalace.ingest.transcripts.echoes import echoes_in
from mempalace.ingest.transcripts.outputs import shortened
from mempalace.ingest.transcripts.recording import record_of
from mempalace.ingest.transcripts.turns import ASSISTANT, USER, Turn, paragraphs, spoken
from mempalace.language.voices import fingerprint
from mempalace.markup import PRIVATE_MARK, private_words, without_private
from mempalace.masking import mask
from mempalace.records import Draft, Json, timestamp

# How many of a session's earlier lookups an agent may still be repeating.
_LOOKUPS_KEPT = 6
_MOST_ECHOES, _MOST_JOINED = 2000, 100
_TITLE_CHARACTERS = 500


@dataclass
class Exchange:
    """A prompt and all that answered it."""

    host: str
    origin: str
    turns: list[Turn]
    recalled: list[Action] = field(default_factory=list)
    """What its session had read from memory before."""
    private: set[str] = field(default_factory=set)
    """Words that its prompt marked private, which a command may repeat."""

    @property
    def opening(self) -> Turn:
        return self.turns[0]

    @property
    def text(self) -> str:
        said = [turn for turn in self.turns if turn.text]
        if self.opening.only_if_answered and all(turn is self.opening for turn in said):
            return ""
        return "\n\n".join(
            _labelled(speaker, paragraphs(turn.text for turn in run))
            for speaker, run in groupby(said, lambda turn: turn.speaker)
        )

    @property
    def actions(self) -> list[Action]:
        return [turn.action for turn in self.turns if turn.action]

    def add(self, turn: Turn) -> None:
        last = self.turns[-1]
        if turn.extends and last.speaker == ASSISTANT and self.turns[1:] and turn.text.startswith(last.text):
            self.turns.pop()
        if turn.text or turn.action:
            self.turns.append(turn)

    def complete(self, reply: str) -> None:
        """Add the final reply as a hook reports it, unless the transcript has caught up."""
        final = Turn(ASSISTANT, reply, self.opening.conversation, opens=False)
        final = replace(final, text=spoken(final))
        known = [_bare(turn.text) for turn in self.turns if turn.speaker == ASSISTANT]
        last = next(turn for turn in reversed(self.turns) if not turn.action)
        if last.closes or "".join(known).endswith(_bare(final.text)):
            return
        self.add(final)
        if last.speaker == ASSISTANT and last is not self.opening and _bare(final.text).startswith(known[-1]):
            self.turns = [turn for turn in self.turns if turn is not last]

    def drafts(
        self, wing: str, source_file: str | None, added_by: str, now: dt.datetime, *, actions: bool = False
    ) -> Iterator[Draft]:
        """One draft, unless it is empty or too long. `now` dates an exchange that has no time."""
        opening, text = self.opening, self.text
        at = opening.at or now
        if text and actions and (record := self._record()):
            text += f"\n\n{record}"
        yield from in_parts(
            Draft(
                wing=wing,
                content=text,
                date=at.astimezone().date(),
                date_source=opening.date_source if opening.at else "mtime",
                kind="exchange",
                source_file=source_file,
                added_by=added_by,
                said_at=at,
                origin=self.origin,
                details={key: value for key, value in self._details().items() if value},
            )
        )

    def _record(self) -> str:
        record = record_of(self.actions, self.opening.conversation.cwd)
        for word in sorted(self.private, key=len, reverse=True):
            record = record.replace(word, PRIVATE_MARK)
        return record

    def _details(self) -> Json:
        conversation = self.turns[-1].conversation
        ended = max(filter(None, (turn.at for turn in self.turns[1:])), default=None)
        speakers = [speaker for speaker, _ in groupby(turn.speaker for turn in self.turns if turn.text)]
        echoes = dict.fromkeys(map(fingerprint, echoes_in(self.turns, self.recalled)))
        joined = [turn.id for turn in self.turns[1:] if turn.speaker == USER and turn.id]
        replies = [turn.text for turn in self.turns if turn.speaker == ASSISTANT and turn.text]
        return {
            "host": self.host,
            "session": self.opening.conversation.session,
            "title": _title(conversation.title or ""),
            "branch": conversation.branch,
            "ended": ended and timestamp(ended),
            # How many paragraphs its last message has.
            "ending": replies[-1].count("\n\n") + 1 if len(replies) > 1 else None,
            "prompts": speakers.count(USER) if speakers.count(USER) > 1 else None,
            "joined": " ".join(f"{self.host}:{one}" for one in joined[:_MOST_JOINED]),
            "echoes": " ".join(list(echoes)[:_MOST_ECHOES]),
        }


def group(host: str, turns: Iterable[Turn]) -> Iterator[Exchange]:
    seen: Counter[str] = Counter()
    current: Exchange | None = None
    recalled: list[Action] = []
    try:
        for raw in turns:
            turn = replace(raw, text=spoken(raw)) if raw.text else raw
            if turn.action and turn.action.kind in ("memory", "reminder"):
                recalled = [*recalled[-_LOOKUPS_KEPT:], turn.action]
            if current and not turn.opens:
                current.add(turn)
            elif not turn.action:
                if current:
                    yield current
                origin = f"{host}:{turn.id or _by_content(turn, seen)}"
                current = Exchange(turn.conversation.host or host, origin, [turn], recalled)
            if current and PRIVATE_MARK in turn.text:
                current.private |= private_words(raw.text)
    except Skipped:
        # What came before the damage is still good.
        if current:
            yield current
        raise
    if current:
        yield current


def _by_content(turn: Turn, seen: Counter[str]) -> str:
    # Masked first: an origin is stored, and must not help anyone to guess a secret.
    key = mask(f"{without_private(turn.thread)}\0{turn.text}")[0].encode(errors="surrogatepass")
    digest = hashlib.sha256(key).hexdigest()[:24]
    seen[digest] += 1
    return f"{digest}.{seen[digest]}"


def _title(written: str) -> str:
    """An app may take a whole prompt for a title, and a drawer's details have a limit."""
    title = without_private(written)
    return shortened(title, _TITLE_CHARACTERS) if len(title) > _TITLE_CHARACTERS else title


def _labelled(speaker: str, text: str) -> str:
    """Code that opens a turn keeps its own line, and so its indentation or its fence."""
    return f"{speaker}:\n{text}" if text.startswith((" ", "\t", "```")) else f"{speaker}: {text}"


def _bare(text: str) -> str:
    """For comparing: a hook masks its copy of a reply, and joins the blocks in its own way."""
    return "".join(mask(text)[0].split())
