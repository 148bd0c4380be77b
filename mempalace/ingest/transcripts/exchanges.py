"""Turns become exchanges, and each exchange a draft with a lasting identity."""

import datetime as dt
import hashlib
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import groupby

from mempalace.ingest.parts import in_parts
from mempalace.ingest.skips import Skipped
from mempalace.ingest.transcripts.turns import ASSISTANT, Turn, paragraphs, spoken
from mempalace.markup import without_private
from mempalace.masking import mask
from mempalace.records import Draft


@dataclass
class Exchange:
    """A prompt and all that answered it."""

    host: str
    origin: str
    turns: list[Turn]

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

    def add(self, turn: Turn) -> None:
        if turn.extends and len(self.turns) > 1 and turn.text.startswith(self.turns[-1].text):
            self.turns.pop()
        if turn.text:
            self.turns.append(turn)

    def complete(self, reply: str) -> None:
        """Add the final reply as a hook reports it, unless the transcript has caught up."""
        final = Turn(ASSISTANT, reply, self.opening.conversation, opens=False)
        final = replace(final, text=spoken(final))
        known = [_bare(turn.text) for turn in self.turns if turn.speaker == ASSISTANT]
        if self.turns[-1].closes or "".join(known).endswith(_bare(final.text)):
            return
        if known and len(self.turns) > 1 and _bare(final.text).startswith(known[-1]):
            self.turns.pop()
        self.turns.append(final)

    def drafts(self, wing: str, source_file: str | None, added_by: str, now: dt.datetime) -> Iterator[Draft]:
        """One draft, unless it is empty or too long. `now` dates an exchange that has no time."""
        opening, conversation = self.opening, self.opening.conversation
        at = opening.at or now
        title = without_private(conversation.title or "")
        details = {"host": self.host, "session": conversation.session, "title": title}
        yield from in_parts(
            Draft(
                wing=wing,
                content=self.text,
                date=at.astimezone().date(),
                date_source=opening.date_source if opening.at else "mtime",
                kind="exchange",
                source_file=source_file,
                added_by=added_by,
                said_at=at,
                origin=self.origin,
                details={key: value for key, value in details.items() if value},
            )
        )


def group(host: str, turns: Iterable[Turn]) -> Iterator[Exchange]:
    seen: Counter[str] = Counter()
    current: Exchange | None = None
    try:
        for raw in turns:
            turn = replace(raw, text=spoken(raw))
            if current and not turn.opens:
                current.add(turn)
                continue
            if current:
                yield current
            current = Exchange(host, f"{host}:{turn.id or _by_content(turn, seen)}", [turn])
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


def _labelled(speaker: str, text: str) -> str:
    """Code that opens a turn keeps its own line, and so its indentation or its fence."""
    return f"{speaker}:\n{text}" if text.startswith((" ", "\t", "```")) else f"{speaker}: {text}"


def _bare(text: str) -> str:
    """For comparing: a hook masks its copy of a reply, and joins the blocks in its own way."""
    return "".join(mask(text)[0].split())
