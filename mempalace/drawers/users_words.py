"""Which of a drawer's words can become a rule: the user's own, less what they quote or paste."""

import re
from dataclasses import replace

from mempalace.language import layout, quotations, voices
from mempalace.language.languages import Languages
from mempalace.language.quotations import Slice
from mempalace.records import Drawer
from mempalace.store import drawers
from mempalace.store.database import Database

# Any text file can pass for a chat in one of these formats, whoever wrote it.
_FILE_FORMATS = ("log", "slack", "whatsapp")
_FENCED_OR_QUOTED = re.compile(r"^ {0,3}(?:(```|~~~).*?(?:^ {0,3}\1|\Z)|>[^\n]*)", re.MULTILINE | re.DOTALL)


def spans(drawer: Drawer) -> list[Slice]:
    """A turn's span opens with its speaker's label. `without_label` takes that off."""
    if drawer.kind == "exchange" and drawer.details.get("host") in _FILE_FORMATS:
        return []
    joined: list[Slice] = []
    for start, end, voice in voices.stretches(drawer):
        if voice == "user":
            joined.append((joined.pop()[0] if joined and joined[-1][1] == start else start, end))
    return [span for start, end in joined for span in unquoted(drawer.content, start, end)]


def are(drawer: Drawer, start: int, end: int) -> bool:
    return any(first <= start < end <= last for first, last in spans(drawer))


def whole_sentences(drawer: Drawer, start: int, end: int, languages: Languages) -> Slice:
    """Those that the user's words lie in. Or "Never push to main" could be the rule "push to main"."""
    first, last = next((first, last) for first, last in spans(drawer) if first <= start < end <= last)
    sentences = layout.sentences(drawer.content[:last], first, languages)
    touched = [one for one in sentences if one[0] < end and start < one[1]]
    return without_label(drawer, touched[0][0], touched[-1][1])


def without_label(drawer: Drawer, start: int, end: int) -> Slice:
    """The label "User: " goes, and "House rule: " stays."""
    label = layout.after_speaker(drawer.content[start:end])
    is_turn = label and any(one.speaker and one.start == start for one in layout.sections(drawer.content))
    return (start + label if is_turn else start), end


def is_captured(drawer: Drawer) -> bool:
    """A hook files a turn in its host's name. Mining marks a turn that it files in that name."""
    is_in_hosts_name = drawer.kind == "exchange" and drawer.added_by == drawer.details.get("host")
    return is_in_hosts_name and not drawer.details.get("mined")


def were_captured(db: Database, drawer: Drawer, words: str) -> bool:
    """Whether the user said them in a turn that a hook filed, before anyone could edit it."""
    if not is_captured(drawer):
        return False
    text = next((revision.content for revision in drawers.revisions(db, drawer.drawer_id)), drawer.content)
    return any(
        quotations.places(text[start:end], words) for start, end in spans(replace(drawer, content=text))
    )


def unquoted(text: str, start: int, end: int) -> list[Slice]:
    quoted = _FENCED_OR_QUOTED.finditer(text, start, end)
    cuts = [start, *(at for match in quoted for at in match.span()), end]
    return [
        (first, last) for first, last in zip(cuts[::2], cuts[1::2], strict=True) if text[first:last].strip()
    ]
