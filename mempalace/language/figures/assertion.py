"""Whether a value is asserted, or only quoted or supposed. Everything here takes lower-case text."""

import re

_ARROW = re.compile(r"[*\s]*(?:→|->|=>)[*\s]*")
_JUST_BEFORE = re.compile(
    r"(?:\b(?:instead of|rather than|not|n['’]t (?:make|do)|(?:up|down) from|replac(?:es|ing)|supersed(?:es|ing))"
    r"|n['’]t (?:make|do)|[(,] ?(?:it )?was|, from)[\s*]*(?:the |an? |on |at |in )?[\s*]*$"
)
_EARLIER_IN_CLAUSE = re.compile(
    r"\b(?:previous(?:ly)?|former(?:ly)?|original(?:ly)?|old|earlier(?! t)|prior(?! to)|no longer|used to|had been"
    r"|superseded(?! by)|obsolete|outdated|legacy|stale|(?:back|from) when|back then|at the time)\b[^;,]*$"
)
_LATER_IN_CLAUSE = re.compile(
    r"(?:[^;,]|, which)*?\b(?:superseded|obsolete|outdated|out of date|no longer|withdrawn"
    r"|(?:is|was|been) (?:wrong|replaced|a mistake|a typo|dropped|the (?:old|original|previous|earlier)))\b"
)
_FROM = re.compile(r"\bfrom (?:version |the )?(?:\w+ )?\**$")
_REPLACED = re.compile(r"\breplaced (?:the )?[\s*]*$")
_INTRODUCED = re.compile(r"\b(?:now|new|to|by)\b[\s*]*$")
_RESUMES = re.compile(r"[;,)→>]|\b(?:but|now|new|to|by|is|are|current|revised)\b")
_SUPPOSED = re.compile(
    r"\b(?:if|suppose|whether|imagine|might|could|maybe|perhaps|considering|thinking (?:of|about))\b[^;,:]*$"
)
_SPENT = re.compile(
    r"\b(?:came to|(?:breakfast|lunch|dinner|coffee|groceries|taxi|fare|bill)\b[^;,]{0,40} (?:was|were|cost))[\s*]*$"
)
_ROSE_BY = re.compile(r"\b(?:by|up|down|rose|fell|grew|dropped|increased|decreased)(?: about)?[\s*]*$")
_PAST = re.compile(r"\b(?:was|were)(?: \w+)?[\s*]*$")
_ANNOUNCED = re.compile(
    r"(?<!for )\bnow\b|\b(?:the new|new \w+(?: is|:)|effective|back (?:on|to)|down to)\b|→|->"
)
_ANNOUNCED_AFTER = re.compile(
    r"[^;,.]{0,20}\b(?:now|instead|supersedes|replaces)\b|, (?:up|down) from| \(was"
)


def announces_change(before: str, after: str) -> bool:
    return bool(_ANNOUNCED.search(before) or _ANNOUNCED_AFTER.match(after))


def is_one_off(before: str, after: str) -> bool:
    """What a bill came to is not revised by the next bill."""
    return after.startswith(" ago") or bool(_SPENT.search(before))


def is_difference(before: str, after: str) -> bool:
    """What a price rose by is not the price."""
    return bool(_ROSE_BY.search(before)) or after.startswith(
        (" more", " less", " higher", " lower", " extra")
    )


def is_past(before: str) -> bool:
    return bool(_PAST.search(before))


def is_supposed(before: str) -> bool:
    return bool(_SUPPOSED.search(before))


def opens_quoting(before: str) -> bool:
    """As "the earlier memo had" does, for this value and those that follow it."""
    return bool(_EARLIER_IN_CLAUSE.search(before)) and not _INTRODUCED.search(before)


def ends_quoting(before: str) -> bool:
    return bool(_RESUMES.search(before))


def is_former(before: str, until_next: str | None, rest: str, *, is_change: bool) -> bool:
    """`until_next` is the text up to the sentence's next value, if it has one."""
    if until_next is not None and (_ARROW.fullmatch(until_next) or _REPLACED.search(before)):
        return True
    if is_change and _FROM.search(before) and re.search(r"\bto\b", before + rest):
        return True
    return not _INTRODUCED.search(before) and bool(
        _JUST_BEFORE.search(before) or _LATER_IN_CLAUSE.match(rest)
    )
