"""Cuts a text that is too long for one drawer."""

from collections.abc import Iterator
from dataclasses import replace

from mempalace.records import MAX_DRAWER_BYTES, Draft

# Short of the limit, since a marker can be longer than the secret that it masks.
PART_BYTES = MAX_DRAWER_BYTES * 9 // 10


def in_parts(draft: Draft) -> Iterator[Draft]:
    """The draft, or several whose texts add up to it. The first keeps the origin, so it can grow."""
    for number, text in enumerate(_pieces(draft.content), 1):
        origin = draft.origin if number == 1 else f"{draft.origin}#{number}"
        details = draft.details if number == 1 else {**draft.details, "part": number}
        if text.strip():
            yield replace(draft, content=text, origin=origin, details=details)


def _pieces(text: str) -> Iterator[str]:
    data = text.encode(errors="surrogatepass")
    start = 0
    while start < len(data):
        end = len(data) if len(data) - start <= PART_BYTES else _cut(data, start)
        yield data[start:end].decode(errors="surrogatepass")
        start = end


def _cut(data: bytes, start: int) -> int:
    end = start + PART_BYTES
    for gap in (b"\n\n", b"\n\r\n", b"\n", b" "):
        if (found := data.rfind(gap, start + PART_BYTES // 2, end)) >= 0:
            return found + len(gap)
    while data[end] & 0xC0 == 0x80:  # inside a character
        end -= 1
    return end
