"""Mail: one message in an `.eml` file, or many in an mbox. Each is a drawer, known by its Message-ID."""

import datetime as dt
import hashlib
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from email import message_from_bytes, policy
from email.headerregistry import BaseHeader, HeaderRegistry
from email.message import MIMEPart
from email.utils import parsedate_to_datetime
from functools import lru_cache

from mempalace.files import decode
from mempalace.ingest.exports.mail import mbox, quoting
from mempalace.ingest.exports.mail.html import as_text
from mempalace.ingest.skips import EMPTY, Skipped
from mempalace.ingest.source import Source
from mempalace.ingest.transcripts.turns import instant
from mempalace.masking import mask
from mempalace.records import Draft, well_formed

NAME = "mail"

_SHOWN = ("From", "To", "Cc", "Subject")
_LONGEST_HEADER = 500
# The parser's time grows with the square of a header's length.
_LONGEST_RAW_HEADER = 2000
# Programs declare one of these character sets and send another.
_OFTEN_WRONG = ("us-ascii", "utf-8", "iso-8859-1", "windows-1252")
_WIDER = {"gb2312": "gb18030", "ks_c_5601-1987": "cp949", "shift_jis": "cp932"}
_HEADERS = HeaderRegistry()


@lru_cache(maxsize=64)
def _parsed_header(name: str, value: str) -> BaseHeader:
    """Kept, since a message parses its Content-Type again each time that it is asked about it."""
    return _HEADERS(name, value[:_LONGEST_RAW_HEADER])


_POLICY = policy.default.clone(header_factory=_parsed_header)


def recognises(source: Source) -> bool:
    """Thunderbird and Apple Mail give an mbox no suffix."""
    suffix = source.name.suffix.lower()
    return suffix in (".eml", ".mbox") or (suffix in ("", ".mbx") and mbox.is_mbox(source.opening()))


def drafts(source: Source, blank: Draft) -> Iterator[Draft]:
    if not (opening := source.opening()).strip():
        raise Skipped(EMPTY)
    is_mbox = mbox.is_mbox(opening)
    with source.open() as stream:
        for number, data in enumerate(mbox.messages(stream, is_mbox), 1):
            try:
                yield _draft(data, blank)
            except Skipped as skipped:
                if not is_mbox:
                    raise
                source.skipped.append((f"message {number}", skipped.message))


def _draft(data: bytes | None, blank: Draft) -> Draft:
    if data is None:
        raise Skipped("a message with over 16 MB of text")
    try:
        message = message_from_bytes(data, policy=_POLICY)
        headers = {name: value for name in _SHOWN if (value := _header(message, name))}
        at, body, attached = _sent_at(message), _body(message), _attached(message)
    except Exception as error:  # On a damaged message, the parser raises almost anything.
        raise Skipped("a damaged message") from error
    if not headers:
        raise Skipped("not a message: it has no sender, recipient or subject")
    if {"Spam", "Trash", "Draft", "Drafts"} & set(_raw(message, "X-Gmail-Labels").split(",")):
        raise Skipped("in Gmail's spam, bin or drafts")
    if quoting.is_reply(headers.get("Subject", ""), bool(_raw(message, "In-Reply-To"))):
        body = quoting.without_thread(body)
    lines = [f"{name}: {value}" for name, value in headers.items()]
    lines += [f"Attached: {', '.join(attached)}"] if attached else []
    content = "\n".join([*lines, "", body.strip("\n")]).rstrip()
    draft = replace(
        blank,
        content=content,
        origin=f"{NAME}:{_identity(_raw(message, 'Message-ID'), at, content)}",
        details={"title": headers.get("Subject", "")},
    )
    return replace(draft, date=at.date(), date_source="timestamp", said_at=at) if at else draft


def _identity(message_id: str, at: dt.datetime | None, content: str) -> str:
    """With the time, since some programs give every message one id. Masked, so that it gives no secret away."""
    key = f"{message_id if message_id and at else mask(content)[0]}\0{at and at.timestamp()}"
    return hashlib.sha256(key.encode(errors="replace")).hexdigest()[:24]


def _raw(message: MIMEPart, name: str) -> str:
    """Unparsed, on one line."""
    values = (str(value) for key, value in message.raw_items() if key.lower() == name.lower())
    return " ".join(decode(next(values, "").encode(errors="surrogateescape")).split())


def _header(message: MIMEPart, name: str) -> str:
    # As free text, since the parser of addresses drops what it finds malformed.
    value = _parsed_header("Subject", well_formed(_raw(message, name)))
    return " ".join(str(value).split())[:_LONGEST_HEADER]


def _sent_at(message: MIMEPart) -> dt.datetime | None:
    received = _raw(message, "Received").rpartition(";")[2]
    for written in (_raw(message, "Date"), received, (message.get_unixfrom() or "").split(" ", 2)[-1]):
        with suppress(ValueError, OverflowError, OSError):
            at = parsedate_to_datetime(written)
            # The zone -0000 is UTC, though it comes back as none.
            return (at if at.tzinfo or "-0000" not in written else at.replace(tzinfo=dt.UTC)).astimezone()
        if "-" in written and (iso := instant(written)):
            return iso
    return None


def _body(part: MIMEPart) -> str:
    """What a mail program shows: one of several alternatives, and every piece of a mixture."""
    if part.get_content_type() == "message/rfc822":
        inner = next(part.iter_parts(), None) or part.get_content()
        shown = (f"{name}: {value}" for name in (*_SHOWN, "Date") if (value := _header(inner, name)))
        return "\n".join([*shown, "", _body(inner)])
    if part.is_attachment():
        return ""
    if not part.is_multipart():
        return _text(part)
    pieces = part.iter_parts()
    bodies = (body for piece in pieces if (body := _body(piece)).strip())
    return next(bodies, "") if part.get_content_subtype() == "alternative" else "\n\n".join(bodies)


def _text(part: MIMEPart) -> str:
    data = part.get_payload(decode=True)
    # A multipart is here if its parts could not be found.
    is_text = part.get_content_type().startswith(("text/plain", "text/html", "multipart/"))
    if not is_text or not isinstance(data, bytes):
        return ""
    text = _decoded(data, part.get_content_charset("utf-8")).replace("\r\n", "\n").replace("\r", "\n")
    if part.get_content_subtype() == "html":
        return as_text(text)
    if str(part.get_param("format")).lower() == "flowed":  # A line that ends in a space goes on in the next.
        joint = "" if str(part.get_param("delsp")).lower() == "yes" else " "
        return re.sub(r"(?<!^--) \n(?![>\n]) ?", joint, text, flags=re.MULTILINE)
    return text


def _decoded(data: bytes, charset: str) -> str:
    with suppress(LookupError, ValueError):
        if charset not in _OFTEN_WRONG:
            return data.decode(_WIDER.get(charset, charset), "replace")
    return decode(data)


def _attached(message: MIMEPart) -> list[str]:
    names = (" ".join((part.get_filename() or "").split()) for part in message.walk())
    return [name[:200] for name in dict.fromkeys(names) if name]
