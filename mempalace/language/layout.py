"""The shape of a text: its sections, turns and sentences, as offsets into it."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

from mempalace.language.languages import ENGLISH, Languages
from mempalace.language.words import en, roles

LIST_MARKER = re.compile(r"^(?:[-*•>]|\d+[.)])\s+")
_HEADING = re.compile(r"(#{1,6})[ \t]+(\S.{0,200})")
_FENCE = re.compile(r" {0,3}(```|~~~)")
_FRONT_MATTER = re.compile(r"\ufeff?---[ \t]*\r?\n(?:.*\n){0,50}?---[ \t]*\r?\n")
_LINE = re.compile(r"[^\r\n]+(?:\r\n?|\n)?|\r\n?|\n")
_SPEAKER = re.compile(
    r"(?:\[[\d:/ .,APMapm-]{4,24}\] ?)?\**(?P<name>[^\W\d_][\w.'’-]{0,30}(?: [^\W\d_a-z][\w.'’-]{0,30}){0,2})"
    r"\**(?::\**[ \t]+|：\**[ \t]*)(?=\S)"
)
# A phone's contacts: "Mum ❤️", "tom from work", "+44 7700 900123".
_SENDER = re.compile(r"((?:[^\s:]{1,30} ){0,4}[^\s:]{1,30}):\s")
_ROLES = {"user", "assistant", "human", "ai"}
_TRIMMED_LINE = re.compile(r"\S(?:.*\S)?")
_SENTENCE_END = re.compile(r"([.!?。！？।؟۔։።][\"”’')*]{0,3})(?: +(?=[^a-z\s])|(?<=[。！？]) *)")
# For a line typed without capitals.
_ANY_STOP = re.compile(r"([.!?。！？।؟۔։።][\"”’')*]{0,3})(?: +|(?<=[。！？]))")
_ABBREVIATION = re.compile(rf"\b(?:[A-Z]|{'|'.join(map(re.escape, en.WORDS.abbreviations.split()))})$")
# Where to cut a long block, from the best place to the worst.
_JOINTS = tuple(re.compile(joint) for joint in (r"\n\s*\n", r"\n", r"[.!?][\"”)]?\s|[。！？]", r"\s"))


@dataclass(frozen=True)
class Section:
    """What stands under one heading, or one speaker's turn."""

    start: int
    end: int
    headings: tuple[str, ...]
    """Outermost first."""
    speaker: str | None


def sections(text: str, is_chat: bool = False) -> Iterator[Section]:
    """They cover the whole text. A heading with no text of its own joins the section that follows.

    In what is known to be a chat, one turn is enough to make a speaker.
    """
    lines = list(_prose_lines(text, after_front_matter(text)))
    turns = _turns(lines, is_chat)
    trail: dict[int, str] = {}
    start, speaker, has_body = 0, None, False
    for offset, line in lines:
        heading = _HEADING.match(line) if line[0] == "#" else None
        if has_body and (heading or offset in turns):
            yield Section(start, offset, tuple(trail.values()), speaker)
            start, has_body = offset, False
        if heading:
            level = len(heading[1])
            trail = {n: title for n, title in trail.items() if n < level} | {
                level: heading[2].strip(" #\r\t")
            }
        else:
            speaker = turns.get(offset, speaker)
            has_body = has_body or bool(line.strip())
    yield Section(start, len(text), tuple(trail.values()), speaker)


def pieces(text: str, start: int, end: int, size: int) -> Iterator[tuple[int, int]]:
    """Cut `text[start:end]` into trimmed spans of at most `size` characters, at the best joints."""
    while start < end:
        cut = end if end - start <= size else _best_cut(text, start, end, size)
        if span := _trimmed(text, start, cut):
            yield span
        start = cut


def sentences(text: str, start: int = 0, languages: Languages = ENGLISH) -> list[tuple[int, int]]:
    """Trimmed spans. A line is never joined to the next, so each list item stands alone.

    Give the palace's languages, unless the sentences' digests are kept, which must outlast a change of them.
    """
    spans = []
    for line in _TRIMMED_LINE.finditer(text, start):
        start, end = line.span()
        for stop in (_ANY_STOP if line[0].islower() else _SENTENCE_END).finditer(text, start, end):
            words = text[max(start, stop.start() - 8) : stop.start()]
            is_list_number = words.isdigit() and start + len(words) == stop.start()
            goes_on = is_list_number or _ABBREVIATION.search(words) or _goes_on(line[0], stop, languages)
            if stop[1] != "." or not goes_on:
                spans.append((start, stop.end(1)))
                start = stop.end()
        if start < end:
            spans.append((start, end))
    return spans


def _goes_on(line: str, stop: re.Match[str], languages: Languages) -> bool:
    """Whether a full stop marks an abbreviation or an ordinal in the line's language, as in "am 14. März"."""
    others = languages.others_of(line)
    if not others:
        return False
    before = stop.string[max(stop.start() - 12, 0) : stop.start()]
    word = (before.replace("(", " ").split() or [""])[-1]
    if stop.string[stop.end() : stop.end() + 1].islower() and not line.islower():
        return True
    is_number = word.isdigit() and len(word) <= 2
    is_initial = len(word) == 1 and word.upper() != word.lower()
    return is_initial or any(
        (is_number and one.has_ordinal_stop) or word in one.abbreviations for one in others
    )


def _trimmed(text: str, start: int, end: int) -> tuple[int, int] | None:
    piece = text[start:end]
    kept = len(piece.strip())
    start += len(piece) - len(piece.lstrip())
    return (start, start + kept) if kept else None


def without_markup(sentence: str) -> str:
    """Without a list marker or bold type."""
    return LIST_MARKER.sub("", sentence).replace("**", "")


def after_front_matter(text: str) -> int:
    front = _FRONT_MATTER.match(text)
    return front.end() if front else 0


def after_speaker(text: str) -> int:
    """Where the words of a turn begin."""
    label = _SPEAKER.match(text)
    return label.end() if label else 0


def after_users_label(text: str) -> int:
    """As `after_speaker`, but only for "User:" and its like in other languages."""
    label = _SPEAKER.match(text)
    return label.end() if label and (_role(label["name"]) or "").lower() in ("user", "human") else 0


def _prose_lines(text: str, start: int) -> Iterator[tuple[int, str]]:
    """Leaves out what is inside code fences, where `#` starts a comment."""
    is_code, has_code = False, "```" in text or "~~~" in text
    for line in _LINE.findall(text, start):
        if not is_code:
            yield start, line
        is_code ^= has_code and bool(_FENCE.match(line))
        start += len(line)


def _turns(lines: list[tuple[int, str]], is_chat: bool) -> dict[int, str]:
    """Speakers by offset, if this is a conversation and not a note with labels such as "Decision:"."""
    with_colon = ((offset, line) for offset, line in lines if ":" in line or "：" in line)
    labels = {offset: label["name"] for offset, line in with_colon if (label := _SPEAKER.match(line))}
    if of_roles := {offset: role for offset, name in labels.items() if (role := _role(name))}:
        return of_roles
    if is_chat:
        opening = (line for above, line in pairwise([(0, ""), *lines]) if not above[1].strip())
        return {offset: label[1] for offset, line in opening if (label := _SENDER.match(line))}
    written = sum(1 for _, line in lines if line.strip())
    takes_turns = len(labels) >= 1.5 * len(set(labels.values())) and 2 * len(labels) > written
    return labels if takes_turns else {}


def _role(label: str) -> str | None:
    return label if label.lower() in _ROLES else roles().get(label.lower())


def _best_cut(text: str, start: int, end: int, size: int) -> int:
    # Not so late that only a scrap is left over.
    latest = min(start + size, end - size // 5)
    for joint in _JOINTS:
        if found := list(joint.finditer(text, start + size // 3, latest)):
            return found[-1].end()
    return latest
