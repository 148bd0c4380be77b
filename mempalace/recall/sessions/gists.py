"""One turn in a few of its own sentences: what was asked, and how it ended."""

import re

from mempalace.language import layout, voices
from mempalace.language.languages import ENGLISH, Languages
from mempalace.language.record import speech_and_record
from mempalace.language.terms import terms
from mempalace.recall.excerpts import Slice
from mempalace.records import Drawer

_GAP = " […] "
_LABEL = re.compile(r"(?:User|Assistant):\s")
_FENCED = re.compile(r"(?ms)^ {0,3}(```|~~~).*?(?:^ {0,3}\1|\Z)")
_LIMITS_THE_WORK = re.compile(
    r"(?i)\b(?:never|always|don['’]?t|do not|must|mustn['’]t|only|without|avoid|keep|stick (?:to|with)|make sure"
    r"|alone|untouched|unchanged|no new|instead of|rather than|not allowed|should(?:n['’]t| not| stay))\b(?! going)"
)
_SPEAKING: tuple[voices.Voice, ...] = ("user", "assistant", "other")
_COURTESIES = frozenset(
    terms(
        """thanks thank welcome cheers great good nice perfect cool ok okay yes no sure bye goodbye hi hello anytime
        glad happy help problem see later tomorrow today night keep going continue done will let know else need"""
    )
)
_FEWEST_TERMS = 2
# Of a pasted log or a very long reply, no more is looked at.
_MOST_READ = 20_000


def gist(turn: Drawer, languages: Languages, size: int = 320) -> str:
    """Its prompt and its ending, on one line."""
    if not _LABEL.match(turn.content):  # People who go by their names.
        return asked(turn, languages, size)
    prompt = asked(turn, languages, size // 3)
    parts = (("User", prompt), ("Assistant", last_words(turn, languages, size - len(prompt))))
    return " ".join(f"{speaker}: {words}" for speaker, words in parts if words)


def asked(turn: Drawer, languages: Languages, size: int) -> str:
    """The prompt's opening, then what limits the work, then the rest."""
    spans = _sentences(turn, "user", languages) or _sentences(turn, "other", languages)
    limits = [span for span in spans if _LIMITS_THE_WORK.search(turn.content, *span)]
    return _fitted(turn.content, [*spans[:1], *limits, *spans], size)


def last_words(turn: Drawer, languages: Languages, size: int) -> str:
    """How the reply ends. An agent's first words are a guess, and its last message opens with what it found."""
    spans, start = _sentences(turn, "assistant", languages), conclusion_start(turn)
    opening = [span for span in spans if span[0] >= start][:1] if start else []
    closing = [span for span in reversed(spans) if span[0] >= start]
    return _fitted(turn.content, [*closing[:1], *opening, *closing], size)


def conclusion_start(turn: Drawer) -> int:
    """Where the last of several messages begins, or 0."""
    speech, paragraphs = speech_and_record(turn.content)[0], turn.details.get("ending")
    if not isinstance(paragraphs, int) or not 0 < paragraphs <= speech.count("\n\n"):
        return 0
    return len(speech.rsplit("\n\n", paragraphs)[0]) + 2


def has_constraint(prompt: str) -> bool:
    return bool(_LIMITS_THE_WORK.search(prompt))


def has_substance(turn: Drawer) -> bool:
    """Whether it is more than a courtesy or an echo."""
    spans = [span for voice in _SPEAKING for span in _sentences(turn, voice)[-5:]]
    said = (turn.content[start:end] for start, end in spans)
    return len(set(terms(" ".join(said))) - _COURTESIES) >= _FEWEST_TERMS or bool(
        speech_and_record(turn.content)[1]
    )


def _sentences(turn: Drawer, voice: voices.Voice, languages: Languages = ENGLISH) -> list[Slice]:
    """Without their label, and without blocks of code."""
    spans = []
    for start, end, _ in (one for one in voices.stretches(turn) if one.voice == voice):
        if label := _LABEL.match(turn.content, start):
            start = label.end()
        prose = _FENCED.sub(lambda code: "\n" * len(code[0]), turn.content[start:end])
        first = max(len(prose) - _MOST_READ, 0) if voice == "assistant" else 0
        found = layout.sentences(prose[: first + _MOST_READ], first, languages)
        spans += [(start + a, start + b) for a, b in found]
    return spans


def _fitted(text: str, wanted: list[Slice], size: int) -> str:
    """Whole sentences, taken in this order until one does not fit, and given in the order of the text."""
    chosen, used = list[Slice](), 0
    for start, end in dict.fromkeys(wanted):
        if not chosen and end - start > size:
            return " ".join(text[start : start + size].split()[:-1] or [text[start : start + size - 1]]) + "…"
        if used + end - start > size:
            break
        chosen.append((start, end))
        used += end - start + len(_GAP)
    line, position = "", None
    for start, end in sorted(chosen):
        gap = "" if position is None else _GAP if text[position:start].strip() else " "
        line, position = line + gap + text[start:end], end
    return line
