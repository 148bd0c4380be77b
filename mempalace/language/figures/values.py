"""Amounts, percentages, quantities, times, dates and versions, each with a key that its spellings share."""

import datetime as dt
import re
from collections.abc import Iterable, Iterator
from decimal import Decimal
from typing import NamedTuple

from mempalace.language.dates.forms import WEEKDAY
from mempalace.language.dates.reading import Mention
from mempalace.language.languages import ENGLISH, Languages
from mempalace.language.terms import UNSPACED, fold

_WORDS = """two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen
    seventeen eighteen nineteen""".split()  # noqa: SIM905
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety".split()  # noqa: SIM905
NUMBER_WORDS = {word: n for n, word in enumerate(_WORDS, 2)} | {w: 10 * n for n, w in enumerate(_TENS, 2)}
_ONES = {word: n for n, word in enumerate(["one", *_WORDS[:8]], 1)}
_SCALES = {"k": 3, "thousand": 3, "m": 6, "mm": 6, "million": 6, "b": 9, "bn": 9, "billion": 9}
_CURRENCIES = {
    "$": "usd",
    "dollars": "usd",
    "dollar": "usd",
    "bucks": "usd",
    "€": "eur",
    "euros": "eur",
    "euro": "eur",
    "£": "gbp",
    "pounds": "gbp",
    "quid": "gbp",
    "¥": "jpy",
}
_CURRENCIES |= {"₹": "inr"} | {code: code for code in ("usd", "eur", "gbp", "chf", "cad", "aud", "jpy", "kr")}
# Each unit's kind, and its size in that kind's smallest unit.
_UNITS = {
    name: (kind, Decimal(size))
    for kind, units in {
        "percent": "%,percent,pct=1",
        "mass": "mcg,µg=0.001 mg,milligram=1 g,gram=1e3 kg,kilo,kilogram=1e6 oz=28350 lb,pound=453592 tonne=1e9",
        "length": "mm=1 cm=10 m,metre,meter=1e3 km,kilometre,kilometer=1e6 inches=25.4 ft,feet=304.8 mile=1609344",
        "volume": "ml=1 l,litre,liter=1000",
        "duration": "ms=1 s,sec,second=1e3 min,minute=6e4 h,hr,hour=36e5 day=864e5 week=6048e5 "
        "month=2628e6 yr,year=31536e6",
        "data": "kb,kib=1 mb,mib=1e3 gb,gib=1e6 tb,tib=1e9",
        "multiple": "x,×=1",
        "temperature": "°c,°,degree=1",
        "fahrenheit": "°f=1",
    }.items()
    for unit in units.split()
    for names, size in [unit.split("=")]
    for name in names.split(",")
}


def _any_of(words: Iterable[str]) -> str:
    return "|".join(map(re.escape, sorted(words, key=len, reverse=True)))


_AMOUNT = r"\d{1,3}(?:,\d{3}){1,5}(?:\.\d{1,6})?(?!\d)|\d{1,15}(?:\.\d{1,6}|,\d\d?(?!\d))?"
# In much of Europe, a point or a space parts the thousands: "1.200,50 €".
_GROUPED = r"[1-9]\d{0,2}(?:[. \xa0\u202f]\d{3}){1,5}(?:,\d\d?)?(?!\d)"
_EUROPEAN = r"€|(?:euros?|eur|kr|dollars)\b"
_IN_WORDS = rf"(?:{_any_of(_TENS)})[- ](?:{_any_of(_ONES)})\b|(?:{_any_of(NUMBER_WORDS)})\b"
# Chinese and Japanese set a number right against its neighbours.
_LETTER = rf"[^\W{UNSPACED}]"
_VALUE = re.compile(
    rf"""(?<!{_LETTER})(?<![.:/@#])(?<![a-z]-)(?:(?<![^\s(*:=])(?P<minus>[-−])(?=[$€£¥₹\d]))?(?:
      (?:(?:€|eur)\ ?(?=\d+\.)|(?={_GROUPED}\ ?(?:{_EUROPEAN})))(?P<grouped>{_GROUPED})
      (?!\ ?(?:{_any_of(_SCALES)})\b)(?:\ ?(?P<european>{_EUROPEAN}))?
    | (?P<hour>[01]?\d|2[0-3])(?::(?P<minute>[0-5]\d)(?!\d)|(?=\ ?[ap]\.?m\b))(?:\ ?(?P<half>[ap])\.?m\b)?
    | v?(?P<version>\d{{1,4}}(?:\.\d{{1,6}}){{2,3}}|(?<=v)\d{{1,4}}(?:\.\d{{1,6}})?)(?![\w-])
    | (?P<weekday>{WEEKDAY})s?\b
    | (?P<sign>[$€£¥₹]|usd|eur|gbp|chf)\ ?(?P<less>[-−])?(?P<sum>{_AMOUNT})(?:\ ?(?P<scale>{_any_of(_SCALES)})\b)?
    | (?P<number>{_AMOUNT}|{_IN_WORDS})(?P<big>k\b|\ (?:thousand|million|billion)\b)?
      (?:\ ?(?P<currency>{_any_of(_CURRENCIES)})|[\ -]?(?P<unit>{_any_of(_UNITS)})s?)?(?!{_LETTER}|[.:]\d)
    )""",
    re.VERBOSE | re.IGNORECASE,
)
_WEIGHING = re.compile(
    r"\b(?:weigh|los[et]|gain|lift|heav|carr|lbs?\b|ounce|oz\b)|pounds of\b", re.IGNORECASE
)
_WITH_DECIMAL_COMMA = re.compile(rf"(?<![\d.,])(?:{_GROUPED}|\d+,\d+)(?![.,]?\d)")
_AS_IN_ENGLISH = str.maketrans(",. \xa0\u202f", ".,,,,")
_RELATIVE = re.compile(
    rf"\b(?:ago|hence|last|this|next|past|yesterday|to(?:day|night|morrow))\b"
    rf"|^(?:(?:before|prior to|after|since|until|till|up to|as of|as at|by) )?(?:the )?(?:{WEEKDAY})$"
)
_TWO_DAYS = re.compile(r"(?:from )?(\D*\d.*) to (\D*\d.*)")


class Value(NamedTuple):
    start: int
    end: int
    kind: str
    key: str


def find_values(text: str, dates: list[Mention], languages: Languages = ENGLISH) -> list[Value]:
    """In order. `dates` are those found in the same text, and only the ones that it spells out are values."""
    spelled = [value for mention in dates for value in _date_values(text, mention)]
    taken = bytearray(len(text))
    for value in spelled:
        taken[value.start : value.end] = b"\1" * (value.end - value.start)
    if all(one.has_decimal_comma for one in languages.of(text)):
        text = _WITH_DECIMAL_COMMA.sub(lambda number: number[0].translate(_AS_IN_ENGLISH), text)
    others = (Value(*m.span(), *_read(m)) for m in _VALUE.finditer(text) if not taken[m.start()])
    return sorted([*spelled, *others])


def _date_values(text: str, mention: Mention) -> Iterator[Value]:
    start = mention.start + mention.lead
    start += 4 * (text[start : start + 4].lower() == "the ")
    words = text[start : mention.end].lower()
    if _RELATIVE.search(mention.english):
        return
    span = mention.spans[0]
    # "From May 3 to May 17" may be a period or a postponement, which only its sentence tells.
    if ends := _TWO_DAYS.fullmatch(words):
        yield Value(start + ends.start(1), start + ends.end(1), "date", _day_key(span.first))
        yield Value(start + ends.start(2), mention.end, "date", _day_key(span.last))
    else:
        yield Value(start, mention.end, "date", "/".join(map(str, span)))


def _day_key(day: dt.date) -> str:
    return f"{day}/{day + dt.timedelta(day < dt.date.max)}"


def _read(match: re.Match[str]) -> tuple[str, str]:
    found = {name: text.lower().strip() for name, text in match.groupdict().items() if text}
    if "hour" in found:
        hour = int(found["hour"])
        hour = hour % 12 + (12 if found["half"] == "p" else 0) if "half" in found else hour
        return "time", f"{hour}:{found.get('minute', '00')}"
    if "weekday" in found:
        return "weekday", found["weekday"]
    if "version" in found:
        return "number", found["version"]
    sign = -1 if "minus" in found or "less" in found else 1
    if "grouped" in found:
        amount = sign * Decimal(re.sub(r"[^\d,]", "", found["grouped"]).replace(",", "."))
        return "money", f"{amount.normalize():f} {_CURRENCIES[found.get('european', 'eur')]}"
    written = found.get("sum") or found["number"]
    amount = sign * _amount(written).scaleb(_SCALES.get(found.get("scale") or found.get("big", ""), 0))
    around = max(match.start() - 60, 0), match.end() + 20
    if found.get("currency") == "pounds" and _WEIGHING.search(match.string, *around):
        del found["currency"]
        found["unit"] = "pound"
    if currency := found.get("sign") or found.get("currency"):
        return "money", f"{amount.normalize():f} {_CURRENCIES[currency]}"
    if "unit" in found:
        kind, size = _UNITS[found["unit"]]
        return kind, f"{(amount * size).normalize():f}"
    # As written, since version 3.10 is not 3.1.
    return "number", match[0] if "." in written and "big" not in found else f"{amount.normalize():f}"


def _amount(written: str) -> Decimal:
    if written[0].isalpha():
        return Decimal(sum((NUMBER_WORDS | _ONES)[word] for word in re.split("[- ]", fold(written))))
    return Decimal(re.sub(r",(?=\d{3})", "", written).replace(",", "."))
