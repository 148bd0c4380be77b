"""Whose words each part of a drawer is, and so what it is evidence of.

Every reader of memory goes by this, so that none takes an echo for news or a tool's output for a rule.

    user       the user in a chat, or a note apart from what it gives to another speaker
    assistant  an agent's reply or diary entry
    other      someone else who speaks in a chat or a note
    file       a mined note or document
    tool       the record of what a turn did
    code       mined source or configuration
    echo       what an agent repeated from memory, or said that it could not find there
    pointer    a hook's checkpoint, which only names drawers
"""

import re
import zlib
from collections.abc import Iterator
from pathlib import PureWindowsPath
from typing import Literal, NamedTuple, get_args

from mempalace.language import layout
from mempalace.language.layout import Section
from mempalace.language.record import speech_and_record
from mempalace.language.terms import marker, words
from mempalace.records import Drawer, Json

Voice = Literal["user", "assistant", "other", "file", "tool", "code", "echo", "pointer"]

STATING: frozenset[Voice] = frozenset({"user", "assistant", "other", "file"})
"""These say how things are. Only they give figures, later passages, pins and lines of the wake-up."""
NO_EVIDENCE: frozenset[Voice] = frozenset({"echo", "pointer"})
"""These stay in their drawers, and no search sees them."""

_LABEL = re.compile(r"(?:\A|(?<=\n\n))(User|Assistant):[ \n]")
_ROLES: dict[str, Voice] = {"user": "user", "human": "user", "assistant": "assistant", "ai": "assistant"}
_SPEAKERS: dict[Voice, str] = {"user": "User", "assistant": "Assistant", "tool": "Tool"}
_PROGRAMS = words(
    """asm astro bash bat c cc cjs clj cmake cpp cs css cts cu cxx dart dockerfile el elm erl ex exs fish fs go
    gradle graphql groovy h hcl hpp hs java jl js jsx kt kts less lisp lua m makefile mjs mk ml mm mts nim nix php
    pl proto ps1 py pyi pyx r rb rs sass scala scss sh sol sql svelte swift tf ts tsx vue zig zsh"""
)
# A journal or a chat can be exported in these too, but then it states its dates.
_SETTINGS = words("cfg conf ini json jsonc lock properties toml xml yaml yml")
_SPEAKS_OF_MEMORY = re.compile(
    r"(?i)\bI (?:have no|(?:do not|don['’]t) have (?:an?|any)) (?:record|memory|recollection)s?(?: of| about| on|\.)"
    r"|\b(?:nothing|anything|no \w+)\b[^.]{0,80} in (?:my memory|mempalace|the palace)\b"
    r"|^(?:Assistant: )?According to (?:my memory|mempalace|the palace)\b"
)


class Stretch(NamedTuple):
    start: int
    end: int
    voice: Voice


def stretches(drawer: Drawer) -> list[Stretch]:
    """They cover the drawer's text, in order."""
    if voice := only_voice(drawer):
        return [Stretch(0, len(drawer.content), voice)]
    if _is_labelled(drawer):
        return [part for turn in turns(drawer.content, drawer.details) for part in _with_echoes(drawer, turn)]
    return [Stretch(section.start, section.end, voice) for section, voice in sections(drawer)]


def sections(drawer: Drawer) -> Iterator[tuple[Section, Voice]]:
    """As `layout.sections`, but cut wherever the voice changes. Code and records have no headings."""
    text, only = drawer.content, only_voice(drawer)
    if only == "code":
        yield Section(0, len(text), (), None), only
    elif not _is_labelled(drawer):
        for one in layout.sections(text, is_chat=drawer.kind == "exchange"):
            yield one, only or _voice_of_speaker(one.speaker, drawer)
    else:
        for start, end, voice in stretches(drawer):
            for one in layout.sections(text[start:end]):
                yield Section(start + one.start, start + one.end, one.headings, _SPEAKERS.get(voice)), voice


def voice_marker(voice: Voice) -> str:
    """The term that each passage carries for its voice."""
    return marker("voice", voice)


def voice_in(terms: str) -> Voice | None:
    """Of a stored passage, by its terms. None for one that has not been read again since 1.0.0."""
    voices: tuple[Voice, ...] = get_args(Voice)
    return next((voice for voice in voices if f" {voice_marker(voice)} " in terms), None)


def is_checkpoint(drawer: Drawer) -> bool:
    return drawer.kind == "diary" and str(drawer.origin).startswith("checkpoint/")


def is_code(drawer: Drawer) -> bool:
    kind = PureWindowsPath(drawer.source_file or "").name.rpartition(".")[2].lower()
    is_setting = kind in _SETTINGS and drawer.date_source == "mtime"
    return drawer.kind == "file" and (kind in _PROGRAMS or is_setting)


def fingerprint(sentence: str) -> str:
    """How a turn's `echoes` name a sentence. It outlasts edits around the sentence, and gives no word away."""
    return f"{zlib.crc32(sentence.encode(errors='replace')) >> 8:06x}"


def only_voice(drawer: Drawer) -> Voice | None:
    """The voice of all its words, where its kind settles that."""
    if drawer.kind == "diary":
        return "pointer" if is_checkpoint(drawer) else "assistant"
    if drawer.kind in ("file", "media"):
        return "code" if is_code(drawer) else "file"
    return None


def _is_labelled(drawer: Drawer) -> bool:
    """Whether it is a turn between the user and an agent."""
    return drawer.kind == "exchange" and bool(
        _LABEL.search(drawer.content) or speech_and_record(drawer.content)[1]
    )


def _voice_of_speaker(speaker: str | None, drawer: Drawer) -> Voice:
    if speaker:
        return _ROLES.get(speaker.lower(), "other")
    return "user" if drawer.kind == "note" else "other"


def turns(text: str, details: Json) -> Iterator[Stretch]:
    """Who speaks when in a captured turn. An echo is part of what its speaker said."""
    speech, record = speech_and_record(text)
    labels = list(_LABEL.finditer(speech))
    # A reply can quote a "User:" line. Unless there is one for each prompt, only the first counts.
    if sum(label[1] == "User" for label in labels) != details.get("prompts", 1):
        labels = [label for label in labels if label[1] != "User" or not label.start()]
    record_start = len(text) - len(record)
    # An edit may have taken the first label away.
    starts: dict[int, Voice] = {0: "other"}
    starts |= {label.start(): _ROLES[label[1].lower()] for label in labels}
    yield from _between(starts, record_start)
    if record:
        yield Stretch(record_start, len(text), "tool")


def _with_echoes(drawer: Drawer, turn: Stretch) -> list[Stretch]:
    """The turn, cut where its echoes begin and end."""
    text, echoes = drawer.content[turn.start : turn.end], set(str(drawer.details.get("echoes", "")).split())
    if turn.voice == "tool" or not (echoes or (turn.voice == "assistant" and _SPEAKS_OF_MEMORY.search(text))):
        return [turn]
    starts: dict[int, Voice] = {}
    previous = None
    for start, end in layout.sentences(text, text.find(":", 0, 10) + 1):
        sentence = text[start:end]
        speaks_of_memory = turn.voice == "assistant" and _SPEAKS_OF_MEMORY.search(sentence)
        voice: Voice = "echo" if speaks_of_memory or fingerprint(sentence) in echoes else turn.voice
        if voice != previous:
            starts[turn.start + start if starts else turn.start] = previous = voice
    return _between(starts, turn.end) if starts else [turn]


def _between(starts: dict[int, Voice], end: int) -> list[Stretch]:
    ends = [*list(starts)[1:], end]
    return [Stretch(start, end, voice) for (start, voice), end in zip(starts.items(), ends, strict=True)]
