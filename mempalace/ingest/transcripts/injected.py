"""Telling what hosts and hooks added to a message from what its speaker quoted."""

import re
from collections.abc import Callable

from mempalace.markup import OUR_TAG, SIGNATURE, outside_code

_HOSTS_TAGS = (
    "memory-context",
    "system-reminder",
    "user-prompt-submit-hook",
    "ide_opened_file",
    "ide_selection",
    "ide_diagnostics",
    "session_context",
    "hook_context",
)
# What stands just before a tag that is part of a sentence.
_IN_A_SENTENCE = re.compile(r"""(?:\S[ \t]+|["'“‘(])\Z""")


def without_hosts_text(text: str) -> str:
    for tag in _HOSTS_TAGS:
        text = _without(text, tag, _is_the_hosts)
    return text


def without_our_text(text: str) -> str:
    return _without(text, OUR_TAG, _is_ours)


def _is_the_hosts(text: str, start: int, end: int) -> bool:
    return not _IN_A_SENTENCE.search(text[max(start - 8, 0) : start])


def _is_ours(text: str, start: int, end: int) -> bool:
    """1.0.0 did not sign its text, which can only open a message."""
    if text.endswith(f"\n{SIGNATURE}\n</{OUR_TAG}>", start, end):
        return text.find(f"<{OUR_TAG}>", start + 1, end) < 0
    opens_the_message = start < 100 and not text[:start].strip()
    is_a_sentence = text.startswith(f"<{OUR_TAG}> ", start) or text.startswith(tuple(" ,.:;?!"), end)
    return opens_the_message and not is_a_sentence


def _without(text: str, tag: str, was_added: Callable[[str, int, int], bool]) -> str:
    """The text less each `<tag>…</tag>` that was added to it."""
    closing, kept, position, end = f"</{tag}>", [], 0, 0
    last_closing = text.rfind(closing)
    for opening in outside_code(text, f"<{tag}>"):
        if opening.start() > last_closing:
            break
        if opening.start() >= end:
            end = text.index(closing, opening.end()) + len(closing)
        if opening.start() >= position and was_added(text, opening.start(), end):
            kept.append(text[position : opening.start()])
            position = end
    return "".join(kept) + text[position:]
