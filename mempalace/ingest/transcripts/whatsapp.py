"""How WhatsApp begins a message, in each phone's language. Its export is a plain log, read in `formats/plain.py`.

14/03/2026, 09:15 - Mum ❤️: Text              Android
[3/14/26, 9:15:02 a. m.] +44 7700 900123: Text    iPhone
"""

import re
from collections.abc import Iterable
from typing import NamedTuple

from mempalace.files import decode
from mempalace.ingest.source import Source
from mempalace.language.dates.spans import Order

_DIRECTION_MARKS = "\u200e\u200f\u202a\u202b\u202c\u202d\u202e\u2066\u2067\u2068\u2069"
_DATE = r"(?P<first>\d{1,4})\u200f?(?P<joint>[./-]) ?(?P<second>\d\d?)\u200f?[./-] ?(?P<third>\d{1,4})\.?"
# Words may stand on either side of the time: "à", "klo", "下午", "p. m.", "nachm.".
_WORDS = r"[^\d:\[\]-]{0,16}?"
_STAMP = rf"{_DATE}(?P<before>[,،\s]{_WORDS})(?P<clock>\d\d?[:.]\d\d(?:[:.]\d\d)?)(?P<after>{_WORDS})"
_LINE = re.compile(rf"[\u200e\u200f]?(?P<bracket>\[)?{_STAMP}(?(bracket)\]|\s[-–])\s")
# A notice such as `Tom changed the subject to "Trip: Rome"` has no sender.
_SENDER = re.compile(r'(?:(?!\s(?:to|from)\s["“])[^:]){1,80}:(?:\s|$)')
_AFTERNOON = re.compile(
    r"(?i)\bp\.?\s?m\b|下午|晚上|傍晚|中午|午後|오후|ÖS|nachm|abends|mittags|tarde|noite|noche|م"
)
_MORNING = re.compile(r"(?i)\ba\.?\s?m\b|上午|凌晨|午前|오전|ÖÖ|nachts|madrugada|ص")


class Opening(NamedTuple):
    sender: str
    """Empty for a notice of the app's own."""
    stamp: str
    """The date in the order written, and the time by the 24-hour clock."""
    end: int


def opening_of(line: str) -> Opening | None:
    if not (found := _LINE.match(line)):
        return None
    hour, _, rest = found["clock"].replace(".", ":").partition(":")
    words = f"{found['before']} {found['after']}"
    if (is_afternoon := bool(_AFTERNOON.search(words))) or _MORNING.search(words):
        hour = str(int(hour) % 12 + 12 * is_afternoon)
    stamp = f"{found['joint'].join(found.group('first', 'second', 'third'))}, {hour}:{rest}"
    stamp = "".join(str(int(c)) if c.isdecimal() else c for c in stamp)  # Arabic has digits of its own.
    if not (sender := _SENDER.match(line, found.end())):
        return Opening("", stamp, found.end())
    name = "".join(c for c in sender[0].rstrip()[:-1] if c not in _DIRECTION_MARKS)
    return Opening(" ".join(name.lstrip("~").split()), stamp, sender.end())


def likely_order(lines: Iterable[str]) -> Order | None:
    """For a chat too short to have a day past the 12th. No phone writes month.day, and time runs forward."""
    found = [stamp for stamp in map(_LINE.match, lines) if stamp]
    if any(stamp["joint"] == "." for stamp in found):
        return "day-first"
    month_first = [[int(number) for number in stamp.group("third", "first", "second")] for stamp in found]
    day_first = [[year, second, first] for year, first, second in month_first]
    if (day_first == sorted(day_first)) == (month_first == sorted(month_first)):
        return None
    return "day-first" if day_first == sorted(day_first) else "month-first"


def is_export(source: Source) -> bool:
    """A program's log can have such lines too, but seldom that name, or a comma after the date."""
    if source.name.suffix.lower() != ".txt":
        return False
    found = _LINE.match(decode(source.opening().lstrip().partition(b"\n")[0]))
    is_named = "whatsapp" in str(source.name).lower() or source.name.name == "_chat.txt"
    return bool(found and (is_named or found["before"].startswith((",", "،"))))
