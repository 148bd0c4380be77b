"""A language's words for dates, as rules that put them into English. Most come from the Unicode CLDR.

Rules read lower-case text and write English in capitals, so that no later rule takes it for its own language.
"""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cache
from itertools import product
from typing import Literal, NamedTuple

from babel.dates import format_timedelta, get_relative_name

from mempalace.language.dates.forms import MONTHS, WEEKDAYS
from mempalace.language.dates.spans import DAY, Order
from mempalace.language.language import Language
from mempalace.language.terms import LETTER, UNSPACED, fold

_MONTH, _WEEKDAY = ("|".join(names).upper() for names in (MONTHS, WEEKDAYS))
_DATE = (
    rf"(?:(?:LAST|THIS|NEXT) )?(?:{_WEEKDAY}|WEEK|MONTH|YEAR)(?: (?:BEFORE|AFTER) THIS WEEK)?|TODAY|TOMORROW|YESTERDAY"
    rf"|(?<!\d)(?:(?:\d\d? |IN )?(?:{_MONTH})(?: \d{{4}})?|(?:\d{{4}}[年년] ?)?\d\d?[月월] ?\d\d?[日号일]|\d{{4}})"
)
_STEPS = {-1: "LAST", 0: "THIS", 1: "NEXT"}
_NEAR_DAYS = {-2: "2 DAYS AGO", -1: "YESTERDAY", 0: "TODAY", 1: "TOMORROW", 2: "2 DAYS HENCE"}
_DAYS_IN: dict[Literal["day", "week", "month", "year"], int] = {"day": 1, "week": 7, "month": 30, "year": 365}
# Between them, these take each form that a language's plural has.
_PLURAL_SAMPLES = (1, 2, 3, 5, 11, 21)
_FIELD = re.compile(r"(d+|M+|y+|G+|'[^']*')")
_SPACED_LETTER = rf"(?![{UNSPACED}])[{LETTER}]"
# A shorter name of a month is too often another word as well.
_SURE_MONTH = 4


class Rule(NamedTuple):
    pattern: re.Pattern[str]
    english: Callable[[re.Match[str]], str]


def _pattern_rule(pattern: str, template: str) -> Rule:
    for name, meaning in {"<weekday>": _WEEKDAY, "<month>": _MONTH, "<date>": _DATE}.items():
        pattern = pattern.replace(name, f"(?:{meaning})")
    return Rule(re.compile(pattern), lambda found: found.expand(template))


# What makes English grammar of the words, whatever language they came from.
_TIDYING = [
    _pattern_rule(r"(?:FROM|SINCE) (<date>|\d\d?)\.? (?:UNTIL|TO) (?=<date>)", r"FROM \1 TO "),
    _pattern_rule(r"(SINCE|UNTIL|BEFORE|AFTER|OF|\b\d\d?\.?) IN (?=[A-Z\d])", r"\1 "),
    _pattern_rule(r"MID (?=<month>)", "MID-"),
    # English wants "on Friday", where most languages say just "Friday".
    _pattern_rule(r"(?<![A-Z] )(?<![A-Z])(<weekday>)(?! (?:BEFORE|AFTER) THIS)", r"ON \1"),
    _pattern_rule(r"(?:TO|THE|AND) (<weekday>)(?! (?:BEFORE|AFTER) THIS)", r"ON \1"),
]


@cache
def rules(language: Language) -> list[Rule]:
    """In the order that they apply."""
    own = {phrase: english for key, english in language.words.dates.items() for phrase in key.split("|")}
    phrases = dict(_common_phrases(language)) | own
    counting = {phrase: english for phrase, english in phrases.items() if "{0}" in phrase}
    plain = {phrase: english for phrase, english in phrases.items() if phrase not in counting}
    return [
        *_day_and_month_rules(language),
        _counting_rule(language, counting),
        _phrase_rule(plain),
        *_numbered_month_rules(language),
        *(_pattern_rule(*pair) for pair in language.words.date_patterns.items()),
        *_TIDYING,
    ]


def date_order(language: Language) -> Order | None:
    """How it reads 03/04/2026. In English that depends on the writer."""
    if language.code == "en":
        return None
    pattern = language.locale.date_formats["short"].pattern
    return "day-first" if pattern.index("d") < pattern.index("M") else "month-first"


def _common_phrases(language: Language) -> Iterator[tuple[str, str]]:
    locale = language.locale
    for name, english in _month_names(language, "wide").items():
        # Without a file, the language's word for "in" is not known.
        is_sure = not language.words.dates and len(name) >= _SURE_MONTH
        if not name[0].isdigit():
            yield name, f"IN {english}" if is_sure else english
    for context in ("format", "stand-alone"):
        for day, name in locale.days[context]["wide"].items():
            yield name, WEEKDAYS[day].upper()
    for step, english in _NEAR_DAYS.items():
        if phrase := get_relative_name("day", step, locale=locale):
            yield phrase, english
            if " " in phrase and not language.words.dates:  # Swedes write "i går" and "igår".
                yield phrase.replace(" ", ""), english
    for unit, (step, english) in product(("week", "month", "year", *WEEKDAYS), _STEPS.items()):
        if phrase := get_relative_name(unit[:3] if unit in WEEKDAYS else unit, step, locale=locale):
            yield phrase, f"{english} {unit.upper()}"
    for (unit, days), count, way in product(_DAYS_IN.items(), _PLURAL_SAMPLES, (-1, 1)):
        # With this threshold, Babel keeps to the unit that it is given.
        phrase = format_timedelta(way * count * days * DAY, unit, 1000, add_direction=True, locale=locale)
        phrase = re.sub(r"\d+", "{0}", phrase)
        yield phrase, f"{'{0}' if '{0}' in phrase else count} {unit.upper()}S {'AGO' if way < 0 else 'HENCE'}"


def _month_names(language: Language, *widths: str) -> dict[str, str]:
    return {
        _plain(name).rstrip("."): MONTHS[month - 1].upper()
        for width in widths
        for context in ("format", "stand-alone")
        for month, name in language.locale.months[context][width].items()
    }


def _day_and_month_rules(language: Language) -> Iterator[Rule]:
    """A date as the language writes it in full. Beside a day, a month's short name is safe to read too."""
    formats = language.locale.date_formats
    if re.match(r"d+\. ?M", formats["short"].pattern):
        yield _pattern_rule(r"(?<![\d.])(\d\d?)\. (\d\d?)\. (\d{4})\b", r"\1.\2.\3")
        yield _pattern_rule(r"(?<![\d.])([0-3]?\d)\. ?(1[0-2]|0?[1-9])\.(?! ?\d{4}|\d)", r"ON \1/\2")
    months = _with_variants(_month_names(language, "abbreviated", "wide"))
    parts = [part for part in _FIELD.split(_plain_spaces(formats["long"].pattern)) if part]
    if "MMMM" not in parts or any(name[0].isdigit() for name in months):
        return
    fields = {"d": r"(?P<day>\d\d?)(?!\d)", "M": rf"(?P<month>{_any_of(months)})\.?", "y": r"(?P<year>\d{4})"}
    patterns = [fields.get(part[0]) or _between_fields(part) for part in parts]
    at = {part[0]: place for place, part in enumerate(parts) if part[0] in fields}

    def english(found: re.Match[str]) -> str:
        return f"{found['day']} {months[found['month']]} {found.groupdict().get('year', '')}".strip()

    for wanted in ("dMy", "dM"):
        places = [at[field] for field in wanted]
        whole = "".join(patterns[min(places) : max(places) + 1])
        yield Rule(re.compile(rf"(?<![\d.,:]){whole}(?!{_SPACED_LETTER})"), english)


def _between_fields(written: str) -> str:
    """People leave out its stops, commas and spaces."""
    text = "" if written[0] == "G" else written.strip("'").lower()
    return "".join(re.escape(one) + "?" * (one in "., ") for one in text)


def _numbered_month_rules(language: Language) -> Iterator[Rule]:
    """Such as 3月, where it is no part of a fuller date, which needs no translating."""
    months = {name: one for name, one in _month_names(language, "abbreviated").items() if name[0].isdigit()}
    if months:
        pattern = re.compile(rf"(?<![\d年])(?<!\d년 )(?:{_any_of(months)})(?! ?\d)")
        yield Rule(pattern, lambda found: f"IN {months[found[0]]}")


def _counting_rule(language: Language, phrases: Mapping[str, str]) -> Rule:
    numbers = {
        form: str(number)
        for number, forms in enumerate(language.words.numbers.split(), 1)
        for form in forms.split("/")
    }
    count = rf"(\d{{1,3}}|{_any_of(numbers)})"
    known = sorted(_with_variants(phrases).items(), key=lambda pair: -len(pair[0]))
    patterns = [_bounded(phrase, " ?".join(_around_count(phrase, count))) for phrase, _ in known]

    def english(found: re.Match[str]) -> str:
        which = found.lastindex or 1
        return known[which - 1][1].format(numbers.get(found[which], found[which]))

    return Rule(re.compile(rf"(?<!\d)(?:{'|'.join(patterns) or '(?!)'})"), english)


def _around_count(phrase: str, count: str) -> list[str]:
    before, _, after = phrase.partition("{0}")
    return [part for part in (re.escape(before.strip()), count, re.escape(after.strip())) if part]


def _phrase_rule(phrases: Mapping[str, str]) -> Rule:
    known = _with_variants(phrases)
    spaced = {phrase for phrase in known if not re.search(f"[{UNSPACED}]", phrase)}
    pattern = f"{_bounded('', _any_of(spaced))}|{_any_of(known.keys() - spaced)}"
    return Rule(re.compile(pattern), lambda found: known[found[0]] or "…")


def _bounded(phrase: str, pattern: str) -> str:
    """As whole words, where the script has spaces."""
    if re.search(f"[{UNSPACED}]", phrase):
        return pattern
    return rf"(?<!{_SPACED_LETTER})(?:{pattern})(?!{_SPACED_LETTER})"


def _with_variants(phrases: Mapping[str, str]) -> dict[str, str]:
    """As they are written, and as they are typed without accents."""
    exact = {_plain(phrase): english for phrase, english in phrases.items()}
    # "Vóór" is not "voor", nor "à" "a".
    return {fold(phrase): english for phrase, english in exact.items() if len(phrase) > 4} | exact


def _plain(phrase: str) -> str:
    return _plain_spaces(phrase).replace("’", "'").replace("İ", "I").lower()


def _plain_spaces(text: str) -> str:
    return re.sub(r"\s", " ", text)


def _any_of(phrases: Iterable[str]) -> str:
    return "|".join(map(re.escape, sorted(phrases, key=lambda one: (-len(one), one)))) or "(?!)"
