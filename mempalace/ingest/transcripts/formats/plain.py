"""Plain logs, where a turn begins `Name: text`, perhaps with a time, or under a line that gives the day."""

import datetime as dt
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import chain, islice, pairwise
from typing import NamedTuple

from mempalace.ingest.dating import ambiguous, readings, stated_day
from mempalace.ingest.source import Source
from mempalace.ingest.transcripts import whatsapp
from mempalace.ingest.transcripts.turns import (
    ASSISTANT,
    USER,
    Conversation,
    Turn,
    inside,
    instant,
    paragraphs,
)
from mempalace.language.dates.spans import Order
from mempalace.records import DateSource

NAME = "log"

_ROLES = {
    **dict.fromkeys(("user", "human", "you", "me", "you said"), USER),
    **dict.fromkeys(("assistant", "ai", "bot", "chatgpt", "claude", "gemini", "copilot"), ASSISTANT),
    "chatgpt said": ASSISTANT,
}
_TIME = r"(\d\d?):(\d\d)(?::(\d\d))?(?:\s?([AaPp])\.?[Mm]\.?)?"
_LABEL = re.compile(
    rf"\u200e?(?:\[(?P<before>[^\]]{{4,40}})\]|(?P<bare>(?:\d[\d./-]{{5,9}}[, T]{{1,2}})?{_TIME}[\d.:+Z-]*))?"
    r"(?: -)?[ \t]*(?:\*\*)?(?P<name>[^\W\d_][\w.'’-]{0,30}(?: [^\W\d_][\w.'’-]{0,30}){0,2})(?:\*\*)?"
    r"(?: [(\[](?P<after>[^)\]]{0,30}\d[^)\]]{0,10})[)\]])?(?:\*\*)?(?: ?:(?:\*\*)?(?:\s|$)|：)"
)
_DAY_AND_MONTH = re.compile(r"(\d\d?)[./-](\d\d?)[./-]\d")
_TITLE_LINES = 8


class _Label(NamedTuple):
    name: str
    stamp: str
    end: int


def recognises(source: Source) -> bool:
    if source.shape != "text" or source.name.suffix.lower() not in ("", ".txt", ".md", ".log"):
        return False
    if whatsapp.is_export(source):
        return True
    opening = list(islice(source.lines(), 400))
    speakers = _speakers(opening)
    labels = (label for line, label in _labelled(opening) if line.strip())
    return len(speakers) > 1 and any(_key(label) in speakers for label in islice(labels, _TITLE_LINES))


def turns(source: Source) -> Iterator[Turn]:
    speakers = _speakers(source.lines())
    source.date_order = (
        _own_order(source.lines()) or source.date_order or whatsapp.likely_order(source.lines())
    )
    blocks = _blocks(source.lines(), speakers)
    title = paragraphs(next(blocks)[1])
    if len(title) > 200:
        source.warnings.add("the text above its first turn was left out: --mode projects files all of it")
    day, how = _first_day(source, title)
    conversation = Conversation(title=title[:200], cwd=str(source.name.parent), cwd_is_guess=True)
    spoke: set[str] = set()
    seed, previous, last_speaker, last_day = "", "", "", day
    for (label, lines), (following, _) in pairwise(chain(blocks, [(None, [])])):
        assert label
        heading = _take_heading(lines, source) if following else None
        at = _moment(label.stamp, day, source)
        if at and at.date() != day:
            day, how = at.date(), "timestamp"
        speaker, text = speakers[_key(label)], "\n".join(lines)
        text = inside(text, "user_query") or text
        returns = speaker in spoke and speaker != last_speaker and ASSISTANT not in speakers.values()
        opens = speaker == USER or returns or not spoke or day != last_day
        spoke = {speaker} if opens else spoke | {speaker}
        # Nothing names a turn here, so it is known by its day, the log's first words and the turn before.
        seed = seed or text.strip()[:200]
        yield Turn(speaker, text, conversation, opens, at, how, thread=f"{day}:{seed}:{previous}")
        previous, last_speaker, last_day = text.strip()[:200], speaker, day
        if heading:
            day, how = heading, "timestamp"


def _labelled(lines: Iterable[str]) -> Iterator[tuple[str, _Label | None]]:
    """Each line after any front matter, with its label unless it is code. WhatsApp's notices are left out."""
    fenced = in_front_matter = is_whatsapp = False
    for number, line in enumerate(lines):
        is_whatsapp |= number < _TITLE_LINES and not fenced and bool(whatsapp.opening_of(line))
        if line.strip() == "---" and (number == 0 or in_front_matter):
            in_front_matter = number == 0
        elif not in_front_matter:
            label = _label(line, fenced, is_whatsapp)
            if not label or label.name:
                yield line, label
            rest = line[label.end :] if label else line
            fenced = (fenced and not label) ^ (rest.lstrip().startswith("```") and rest.count("```") == 1)


def _label(line: str, fenced: bool, is_whatsapp: bool) -> _Label | None:
    # In WhatsApp, a message that leaves its fence open does not hide the next.
    if is_whatsapp and (opening := whatsapp.opening_of(line)):
        return _Label(*opening)
    found = None if fenced or line.startswith(("  ", "\t")) else _LABEL.match(line)
    if not found:
        return None
    return _Label(found["name"], found["before"] or found["bare"] or found["after"] or "", found.end())


def _key(label: _Label | None) -> str:
    return label.name.casefold() if label else ""


def _own_order(lines: Iterable[str]) -> Order | None:
    """One program wrote all the stamps, so 14/03/2026 shows how to read 01/04/2026."""
    for _, label in _labelled(lines):
        if label and (numbers := _DAY_AND_MONTH.match(label.stamp)):
            if int(numbers[1]) > 12:
                return "day-first"
            if int(numbers[2]) > 12:
                return "month-first"
    return None


def _speakers(lines: Iterable[str]) -> dict[str, str]:
    """The labels that are speakers, unlike the `Note:` in a reply, and the name to show for each."""
    counts: Counter[str] = Counter()
    names: dict[str, str] = {}
    only_labels, has_contacts = True, False
    for line, label in _labelled(lines):
        only_labels &= not line.strip() or bool(label and not label.stamp)
        if label:
            has_contacts |= _key(label) not in _ROLES and bool(whatsapp.opening_of(line))
            names.setdefault(_key(label), label.name)
            # A time marks a speaker as surely as speaking twice does.
            counts[_key(label)] += 2 if label.stamp else 1
    roles = {key: _ROLES[key] for key in names if key in _ROLES}
    if {USER, ASSISTANT} <= set(roles.values()) and not has_contacts:
        return roles
    # Where every line is `Name: text`, one line is enough, unless they read like settings.
    all_names = only_labels and all(not name.islower() for name in names.values())
    return {key: name for key, name in names.items() if counts[key] > 1 or (all_names and key != "date")}


def _blocks(lines: Iterable[str], speakers: dict[str, str]) -> Iterator[tuple[_Label | None, list[str]]]:
    """What stands before the first turn, and then each turn's label and lines."""
    current: _Label | None = None
    body: list[str] = []
    for line, label in _labelled(lines):
        if label and _key(label) in speakers:
            yield current, body
            current, body = label, [line[label.end :]]
        else:
            body.append(line)
    yield current, body


def _first_day(source: Source, title: str) -> tuple[dt.date | None, DateSource]:
    if day := next(filter(None, (_day(line, source) for line in reversed(title.splitlines()))), None):
        return day, "timestamp"
    opening = "\n".join(islice(source.lines(), 100))
    return stated_day(source.name, opening, source.date_order, source.warnings) or (None, "mtime")


def _take_heading(lines: list[str], source: Source) -> dt.date | None:
    """Removes a turn's last line if it is set apart and gives the day of the turns that follow."""
    while len(lines) > 1 and not lines[-1].strip():
        lines.pop()
    words = lines[-1].strip("#=-*[]() \t")
    # After "It is due on:", a date is the answer.
    alone = len(lines) > 2 and not lines[-2].strip() and not lines[-3].rstrip().endswith(":")
    set_apart = alone or (len(lines) > 1 and lines[-1].startswith(("#", "==", "--", "[")))
    other_words = re.sub(
        r"(?i)\b(?:\w+day|date|jan|feb|ma[ry]|apr|ju[nl]|aug|sep|oct|nov|dec|\d)\w*|\W", "", words[:60]
    )
    day = _day(words, source) if set_apart and len(words) < 40 and not other_words else None
    if day:
        lines.pop()
    return day


def _day(words: str, source: Source) -> dt.date | None:
    days = readings(words, source.date_order)
    if len(days) > 1:
        raise ambiguous(words, days)
    return days[0] if days else None


def _moment(stamp: str, day: dt.date | None, source: Source) -> dt.datetime | None:
    if ":" in stamp and (exact := instant(stamp)):
        return exact
    if not (day := _day(stamp, source) or day):
        return None
    time = re.search(_TIME, stamp)
    hour, minute, second = (int(part or 0) for part in time.groups()[:3]) if time else (0, 0, 0)
    if time and time[4]:
        hour = hour % 12 + 12 * (time[4] in "Pp")
    return instant(f"{day}T{hour:02}:{minute:02}:{second:02}") or instant(f"{day}T00:00")
