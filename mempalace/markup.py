"""Tags in a chat message: the user's `<private>`, and the wrapper around what our hooks inject.

Hooks use this on every turn, so it needs `re` alone.
"""

import re

OUR_TAG = "mempalace-memory"
# The last line inside the wrapper. It tells our text from a message that only speaks of the tag.
SIGNATURE = "(Added by mempalace.)"
PRIVATE_MARK = "[private]"
_PRIVATE_TAG = r"(?i)<(/?)private\s{0,8}>"

Span = tuple[int, int]


def wrapped(text: str) -> str:
    """Transcript readers strip this wrapper, so that what we inject is never filed again."""
    inner = re.sub(rf"(?i)<(?=\s*+/?\s*+{OUR_TAG})", r"<\\", text)
    return f"<{OUR_TAG}>\n{inner}\n{SIGNATURE}\n</{OUR_TAG}>"


def without_private(text: str) -> str:
    """The text with a mark for each `<private>…</private>`."""
    kept, position = [], 0
    for start, end in _private(text):
        kept += [text[position:start], PRIVATE_MARK]
        position = end
    return "".join(kept) + text[position:]


def private_words(text: str) -> set[str]:
    """Each private part, and those of its words that are not plain ones, such as a password or an address."""
    parts = [re.sub(_PRIVATE_TAG, "", text[start:end]).strip() for start, end in _private(text)]
    words = (word.strip(".,;:'\"`()") for part in parts for word in re.split(r"[\s=]+", part))
    return {one for one in (*parts, *(word for word in words if not word.isalpha())) if len(one) > 3}


def outside_code(text: str, pattern: str) -> list[re.Match[str]]:
    """The pattern's matches that are in no code span and no fence."""
    matches, kept = list(re.finditer(pattern, text)), []
    code = _code(text)[::-1] if matches else []
    for match in matches:
        while code and code[-1][1] <= match.start():
            code.pop()
        if not code or match.start() < code[-1][0]:
            kept.append(match)
    return kept


def _private(text: str) -> list[Span]:
    """An unclosed tag runs to the end."""
    if "<private" not in text.lower():
        return []
    spans, start, depth = [], 0, 0
    for tag in outside_code(text, _PRIVATE_TAG):
        if not tag[1]:
            start, depth = start if depth else tag.start(), depth + 1
        elif depth:
            depth -= 1
            spans += [] if depth else [(start, tag.end())]
    return [*spans, (start, len(text))] if depth else spans


def _code(text: str) -> list[Span]:
    """In order. A fence that is never closed is none, so a stray one cannot disarm a later `<private>`."""
    spans: list[Span] = []
    fence, opened_at, spans_before = "", 0, 0
    for line in re.finditer(r"(?m)^.*(?:`|~~~).*$", text):
        marks = re.match(r"[ \t>]*+(`{3,}+(?!.*`)|~{3,}+)(.*)", line[0])
        if marks and not fence:
            fence, opened_at, spans_before = marks[1], line.start(), len(spans)
        elif marks and marks[1].startswith(fence) and not marks[2].strip():
            spans[spans_before:] = [(opened_at, line.end())]
            fence = ""
        else:
            spans += _code_spans(line[0], line.start())
    return spans


def _code_spans(line: str, offset: int) -> list[Span]:
    """A run of backticks opens a span if the line has another of the same length."""
    runs = list(re.finditer("`+", line))
    last_of_length = {run[0]: run for run in runs}
    spans, opening = [], None
    for run in runs:
        if opening is None:
            opening = None if run is last_of_length[run[0]] else run
        elif run[0] == opening[0]:
            spans.append((offset + opening.start(), offset + run.end()))
            opening = None
    return spans
