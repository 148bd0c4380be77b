"""Cuts a stream into messages, and drops the bytes of attachments on the way, so that memory stays flat.

The standard `mailbox` module needs a file of its own on disk, and holds each message whole.
"""

import re
from collections.abc import Iterator
from functools import partial
from typing import IO

MOST_BYTES = 16_000_000

# Not every program escapes a "From " in the text, so the rest of the line must fit too.
_SEPARATOR = re.compile(
    rb"From (?:\S* +){1,3}(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun),? +\w{1,3} +\w{1,3} (?:\d{4} )?\d\d?:\d\d"
    rb"|From (?:-|MAILER-DAEMON|[^\s@]+@\S+)? ?\r?\n"
)
_ESCAPED = re.compile(rb">+From ")
_ATTACHMENT = re.compile(
    rb"(?i)content-type:\s*(?:image|audio|video|application)/|content-disposition:\s*attach"
)
_BASE64 = re.compile(rb"[A-Za-z0-9+/]{60,}=*\s*\Z")


def is_mbox(opening: bytes) -> bool:
    return bool(_SEPARATOR.match(opening.lstrip()))


def messages(stream: IO[bytes], is_many: bool) -> Iterator[bytes | None]:
    """None stands for a message that is too long even without its attachments."""
    kept, in_attachment = bytearray(), False
    for line in iter(partial(stream.readline, 1 << 20), b""):
        if in_attachment and _BASE64.match(line):
            continue
        if is_many and _SEPARATOR.match(line):
            yield from _finished(kept)
            kept, in_attachment = bytearray(), False
        elif line.startswith((b"--", b"From:")):  # The next part, or a message that is attached.
            in_attachment = False
        elif _ATTACHMENT.match(line):
            in_attachment = True
        if len(kept) <= MOST_BYTES:
            kept += line[1:] if is_many and _ESCAPED.match(line) else line
    yield from _finished(kept)


def _finished(kept: bytearray) -> Iterator[bytes | None]:
    if kept.strip():
        yield bytes(kept).lstrip() if len(kept) <= MOST_BYTES else None
