"""Which of a sentence's numbers and names are values given to something."""

import re
from collections.abc import Iterator

from mempalace.language.figures import labels
from mempalace.language.figures.values import Value
from mempalace.language.sentence import Sentence
from mempalace.language.terms import terms, words

_NAME_LINKS = words("is are as remains now use uses using chose picked selected became")
# These introduce a value only after a verb such as "switched" or "lives".
_MOVE_LINKS = words("from to by not")
_VERB_LINKS = words("of in at on by from with")
_NAMING_VERB = re.compile(
    r"\b(?:instead of|lives? in|based in|works? at|runs? on|hosted on|owned by|comes? from|back on|replaced .* with)"
    r"[ *]+$"
)
_NAME_END = re.compile(
    r"[*\"”]*(?:\s*(?:$|[.,;)(—|])|\s(?:and|but|for|as|to|since|from|now|in|on|at|instead|because)\b)"
)
# A name comes first only before a post that one person holds: "Ada is my friend" unseats no other friend.
HOLDS_POST = re.compile(
    r" (?P<verb>is(?: now)?|remains|became|(?:has )?(?:replaced [\w. ]{1,40}?|(?:took|taken|takes) over) as)"
    r" (?P<post>(?:the|our|my|new) (?:[\w'’]+ ){0,3}?(?:lead|owner|manager|chair|head|director|boss|captain|contact"
    r"|c[eft]o|landlord|doctor|dentist|accountant|supplier|vendor|provider)\b(?: (?:of|for|on|at) [\w ]{1,40})?)",
    re.IGNORECASE,
)
_CODE = re.compile(r"\b(?:[QH]|FY)\d+\b")
_TRAVEL = re.compile(r"\b(?:went|goes|gone|brought)\b")
_NUMBERED = re.compile(r"[^\W\d] \d+(?: (?:is|was|costs?|has|now)\b|:)")
_OF_A_YEAR = re.compile(r"20\d\d (?!to\b|and\b)[a-z]+")


def given_values(sentence: Sentence, *, is_row: bool) -> list[Value]:
    """In order. In a table's row, a name that fills a cell is a value."""
    numbers = [value for value in sentence.values if not _says_which(sentence, value)]
    return sorted([*numbers, *_name_values(sentence, is_row)])


def _says_which(sentence: Sentence, value: Value) -> bool:
    """In "invoice 1041 is $500" and "the 2025 budget is $500", the first number is part of the label."""
    text = sentence.text
    if value == sentence.values[-1] or not text[value.start : value.end].isdigit():
        return False
    is_year = text[: value.start].lower().endswith(("the ", "our ", "my ")) and _OF_A_YEAR.match(
        text, value.start
    )
    return bool(is_year or _NUMBERED.match(text, max(value.start - 2, 0)))


def _name_values(sentence: Sentence, is_row: bool) -> Iterator[Value]:
    """A name is a value where it fills a slot: "the supplier is Acme", "switched from Acme to Zenith"."""
    text = sentence.text
    for start, end, name, _ in sentence.names:
        link = text[max(0, start - 24) : start].rstrip(' *"“').rpartition(" ")[2]
        is_linked = (
            link in _NAME_LINKS
            or link.endswith((":", "=", "→", "->"))
            or (is_row and link == "|")
            or (link in _MOVE_LINKS and labels.has_change_verb(labels.tokens(_TRAVEL.sub("", text))))
            or (link in _VERB_LINKS and _NAMING_VERB.search(text, 0, start))
        )
        is_taken = _CODE.search(name) or any(v.start < end and start < v.end for v in sentence.values)
        if not is_taken and ((is_linked and _NAME_END.match(text, end)) or HOLDS_POST.match(text, end)):
            yield Value(start, end, "name", " ".join(terms(name)))
