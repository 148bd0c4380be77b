"""Takes the quoted thread out of a reply. It goes by the shape of a quotation, which every language shares."""

import re

_REPLY = re.compile(r"(?i)(?:\[[^\]]*\]\s*)?(?:re|aw|sv|r|res|antw|odp|ynt|отв|回复|回覆|答复)\s*[:：]")
_FORWARD = re.compile(
    r"(?i)(?:\[[^\]]*\]\s*)?(?:fwd?|wg|tr|rv|i|enc|doorst|vb|ilt|пересл|转发|轉寄|転送|전달)\s*[:：]"
)
_FIELD = re.compile(r"\*{0,2}[^\W\d][^:：]{0,24}[:：]\*{0,2}\s*\S")
_RULE = re.compile(r"[-_=]{5,}|-{2,} ?\w[^-]{3,40}-{2,}$")
_TIME = re.compile(r"\d[:.h]\d\d")
_YEAR = re.compile(r"(?<!\d)(?:19|20)\d\d(?!\d)")
_FIELDS_OF_A_HEADER = 3


def is_reply(subject: str, answers_another: bool) -> bool:
    """What a forward quotes is all its news, and is seldom in the mailbox."""
    return not _FORWARD.match(subject) and (answers_another or bool(_REPLY.match(subject)))


def without_thread(body: str) -> str:
    """The sender's own lines, also those between quoted ones."""
    lines = body.split("\n")
    own: list[str] = []
    for number, line in enumerate(lines):
        if line.startswith(">"):
            if number == 0 or not lines[number - 1].startswith(">"):
                _drop_attribution(own)
        elif _opens_header(lines[number : number + 8], own):
            _drop_blank_lines(own)
            if own and _RULE.match(own[-1].strip()):
                own.pop()
            break
        elif line.strip() or (own and own[-1].strip()):
            own.append(line)
    return "\n".join(own)


def _opens_header(lines: list[str], above: list[str]) -> bool:
    """Outlook marks nothing: it puts From, Sent, To and Subject lines above the earlier message."""
    if not _FIELD.match(lines[0]):
        return False
    written = [line[:300].lstrip("*") for line in lines if line.strip()]
    fields = written[:_FIELDS_OF_A_HEADER]
    if len(fields) < _FIELDS_OF_A_HEADER or not all(map(_FIELD.match, fields)):
        return False
    is_dated = any(_TIME.search(line) and _YEAR.search(line) for line in fields[1:])
    is_ruled_off = any(_RULE.match(line.strip()) for line in above[-2:])
    has_subject = fields[0].startswith("From:") and any(line.startswith("Subject:") for line in written)
    return is_dated and (is_ruled_off or "@" in fields[0] or has_subject)


def _drop_attribution(own: list[str]) -> None:
    """The line that says who wrote the quotation, and when. Gmail breaks a long one in two."""
    end = len(own)
    while end and not own[end - 1].strip():
        end -= 1
    last = own[end - 1].rstrip() if end else ""
    if not last.endswith((":", "：")):
        return
    above = own[end - 2] if end > 1 else ""
    if not _YEAR.search(last) and _YEAR.search(above) and _TIME.search(above):
        del own[end - 2 :]
    elif "@" in last or _YEAR.search(last) or _TIME.search(last) or last.endswith(" wrote:"):
        del own[end - 1 :]


def _drop_blank_lines(own: list[str]) -> None:
    while own and not own[-1].strip():
        own.pop()
