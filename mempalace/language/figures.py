"""What each value in a sentence is the value of, and whether it is stated, changed or only quoted.

The rules are those of English. In another language, values are still found, and revisions mostly are not.
"""

import re
from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

from mempalace.language.sentence import Sentence
from mempalace.language.terms import is_past_tense, terms, words
from mempalace.language.values import Value
from mempalace.records import Figure

Mood = Literal["state", "change", "event", "former"]

_COPULAS = words("is are was were be been being s m am has have had will would should must")
_HOLDING = words(
    """keep keeps kept hold holds held remain remains remained stay stays stayed stand stands stood set sets
    fixed locked pinned capped confirm confirmed agreed approved record recorded noted scheduled planned booked
    quoted estimated use uses used using choose chose chosen picked selected decided run runs running start
    starts started take takes taking pay pays paying charge charges cost costs come comes came reaffirmed
    preserved retained maintained carried"""
)
_CHANGING = words(
    """change changed changes raise raised raises lower lowered increase increased increases decrease decreased
    reduce reduced cut drop dropped drops rose rises fell grew bump bumped move moved moves push pushed slip
    slipped postponed rescheduled delayed extended shortened switch switched switches migrated upgraded
    downgraded update updated revise revised correct corrected correction replaced renamed doubled halved
    went goes gone upped brought became"""
)
_FILLERS = words(
    """now still currently current already unchanged again new newly latest working initial initially final
    finally about around approximately roughly exactly just only up down back forward out over under not
    exceed officially actually today yesterday going expect expects
    old previous prior earlier former original superseded no longer"""
)
_CLAUSE_WORDS = words(
    "that because so if when while but and which who said says told i we he she they you it"
)
_PREPOSITIONS = words("of for on in at with from to by per after before until")
_FIRST_PERSON = words("i my we our me")
_TOKEN = re.compile(r"\w[\w.-]*\w|\w|[,;:()|=→—]")
_BREAKS = frozenset(",;:()|—")

_RANGE = re.compile(r"[*\s]*(?:[-–—]|to|through)[*\s]*")
_ARROW = re.compile(r"[*\s]*(?:→|->|=>)[*\s]*")
_FORMER_BEFORE = re.compile(
    r"(?:\b(?:instead of|rather than|not|(?:up|down) from|replac(?:es|ing)|supersed(?:es|ing))|[(,] ?(?:it )?was"
    r"|, from)[\s*]*(?:the |an? |on |at |in )?[\s*]*$"
    r"|\b(?:previous(?:ly)?|former(?:ly)?|original(?:ly)?|old|earlier|prior(?! to)|no longer|used to|had been"
    r"|superseded(?! by)|obsolete|outdated)\b[^;,]*$"
)
_FORMER_AFTER = re.compile(
    r"[^;,]*?\b(?:superseded|obsolete|outdated|out of date|no longer|withdrawn|(?:is|was|been) (?:wrong|replaced"
    r"|a mistake|a typo|dropped))\b"
)
_RESUMES = re.compile(r"[;,)→>]|\b(?:but|now|new|to|by|is|are|current|revised)\b")
_CHANGE_CUE = re.compile(r"\b(?:now|new|instead|from now on|effective|supersed\w+)\b")
_NAME_LINKS = words("is are as remains now use uses using chose picked selected became")
# These introduce a value only after a verb such as "switched" or "lives".
_MOVE_LINKS = words("from to by of not on at in with")
_NAMING_VERB = re.compile(r"\b(?:instead of|lives? in|based in|works? at|runs? on|hosted on|owned by)[ *]+$")
_NAME_END = re.compile(
    r"[*\"”]*(?:\s*(?:$|[.,;)(—])|\s(?:and|but|for|as|to|since|from|now|in|on|at|instead|because)\b)"
)
_LONGEST_SENTENCE = 600


class _Claim(NamedTuple):
    """One value, or the two ends of a range."""

    parts: tuple[Value, ...]
    start: int
    end: int


def find_figures(
    sentence: Sentence, start: int, *, today: str, speaker: Sequence[str] = (), topic: Sequence[str] = ()
) -> Iterator[Figure]:
    """`speaker` owns what is said in the first person, and `topic` whatever names no owner."""
    text = sentence.text
    if not (sentence.values or sentence.names) or text.endswith("?") or len(text) > _LONGEST_SENTENCE:
        return
    claims = _claims(text, sorted([*sentence.values, *_name_values(sentence)]))
    if not claims:
        return
    is_personal = speaker and not _FIRST_PERSON.isdisjoint(_TOKEN.findall(text.lower()))
    named = terms(" ".join(name.text for name in sentence.names if name.is_sure))
    for claim, label, mood in _read(text, claims):
        key = " to ".join(part.key for part in claim.parts)
        yield Figure(
            kind=claim.parts[-1].kind,
            values=tuple(text[part.start : part.end] for part in claim.parts),
            key=key,
            label=label,
            owners=tuple([term for term in label if term in named] or (speaker if is_personal else topic)),
            mood="event" if key.startswith(f"{today}/") and mood == "state" else mood,
            start=start,
            end=start + len(text),
        )


def _name_values(sentence: Sentence) -> Iterator[Value]:
    """A name is a value where it fills a slot: "the supplier is Acme", "switched from Acme to Zenith"."""
    text = sentence.text
    for start, end, name, _ in sentence.names:
        link = text[max(0, start - 24) : start].rstrip(' *"“').rpartition(" ")[2]
        if link not in _NAME_LINKS and link not in _MOVE_LINKS and not link.endswith((":", "=", "→")):
            continue
        is_linked = link not in _MOVE_LINKS or _NAMING_VERB.search(text, 0, start) or _has_change_verb(text)
        overlaps = any(value.start < end and start < value.end for value in sentence.values)
        if is_linked and not overlaps and _NAME_END.match(text, end):
            yield Value(start, end, "name", " ".join(terms(name)))


def _has_change_verb(text: str) -> bool:
    return not _CHANGING.isdisjoint(_TOKEN.findall(text.lower()))


def _claims(sentence: str, values: list[Value]) -> list[_Claim]:
    claims: list[_Claim] = []
    for value in values:
        if claims and _is_range(sentence, claims[-1], value):
            claims[-1] = _Claim((*claims[-1].parts, value), claims[-1].start, value.end)
        else:
            claims.append(_Claim((value,), value.start, value.end))
    return claims


def _is_range(sentence: str, left: _Claim, right: Value) -> bool:
    if len(left.parts) > 1 or right.kind == "name" or left.parts[0].kind not in (right.kind, "number"):
        return False
    before, joint = sentence[: left.start].lower().rstrip("* "), sentence[left.end : right.start]
    if before.endswith("between"):
        return joint.strip("* ") == "and"
    is_move = before.endswith("from") and _has_change_verb(before) and "to" in joint
    return bool(_RANGE.fullmatch(joint)) and not is_move


def _read(sentence: str, claims: list[_Claim]) -> Iterator[tuple[_Claim, tuple[str, ...], Mood]]:
    lowered = sentence.replace("İ", "I").lower()
    is_change = _has_change_verb(lowered) or bool(_CHANGE_CUE.search(lowered))
    labels: dict[str, tuple[str, ...]] = {}
    last_label: tuple[str, ...] = ()
    is_quoting = False
    for at, claim in enumerate(claims):
        kind = claim.parts[-1].kind
        before = lowered[claims[at - 1].end if at else 0 : claim.start]
        after = lowered[claim.end : claims[at + 1].start if at + 1 < len(claims) else None]
        # Up to "with", the words are the last value's: "a $5M loan with $1M in fees".
        subject, is_event = _subject(_TOKEN.findall(before.rpartition(" with ")[2] if at else before))
        is_quoted = _is_former(
            before, after, lowered[claim.end :], is_last=at + 1 == len(claims), changes=is_change
        )
        # "The superseded memo had $5M with $1M of savings"
        is_quoted = is_quoted or (is_quoting and not _RESUMES.search(before))
        is_quoting = is_quoted and (is_quoting or bool(_FORMER_BEFORE.search(before)))
        if not subject and kind in labels and (is_quoted or is_change or _ARROW.fullmatch(before)):
            label = labels[kind]
        elif not subject and kind in ("time", "date", "weekday"):
            label = last_label  # "the review is on Friday at 9:30"
        else:
            complement = _complement(_TOKEN.findall(after), kind, has_subject=bool(subject))
            label = _label(subject, complement)
        if label:
            last_label = labels[kind] = label
            yield (
                claim,
                label,
                "former" if is_quoted else "event" if is_event else "change" if is_change else "state",
            )


def _is_former(before: str, after: str, rest: str, *, is_last: bool, changes: bool) -> bool:
    if not is_last and (_ARROW.fullmatch(after) or re.search(r"\breplaced (?:the )?[\s*]*$", before)):
        return True
    if (
        changes
        and re.search(r"\bfrom (?:version |the )?\**$", before)
        and re.search(r"\bto\b", before + rest)
    ):
        return True
    # "The old rate was 4% and it is now 5%"
    is_introduced = re.search(r"\b(?:now|new|to|by)\b[\s*]*$", before)
    return not is_introduced and bool(_FORMER_BEFORE.search(before) or _FORMER_AFTER.match(rest))


def _subject(tokens: list[str]) -> tuple[list[str], bool]:
    """The noun phrase that leads up to a value, and whether a past-tense verb makes it a passing event."""
    phrase: list[str] = []
    is_linked = is_event = False
    for token in reversed(tokens):
        is_verb = token in _COPULAS or token in _HOLDING or token in _CHANGING
        has_noun = any(terms(word) for word in phrase)
        if token in _BREAKS or token in _CLAUSE_WORDS or (is_verb and token != "s"):
            if has_noun or token in (";", "and", "but", "while"):
                break
            is_linked = is_linked or is_verb or token == ":"
        elif is_past_tense(token) and (not has_noun or phrase[0] in ("the", "a", "an", "my", "our")):
            is_event = is_event or not is_linked
            if has_noun:
                break
        elif token not in _FILLERS and (has_noun or terms(token)):
            phrase.insert(0, token)
    return phrase[-8:], is_event


def _complement(tokens: list[str], kind: str, *, has_subject: bool) -> list[str]:
    """What follows a value and says what it is of: "40 guests", "10 mg of aspirin", "Postgres for billing"."""
    is_introduced = bool(tokens) and tokens[0] in ("for", "of", "as" if kind == "name" else "in")
    if kind in ("time", "date", "weekday") or (has_subject and not (is_introduced and tokens[0] == "for")):
        return tokens[:1] if kind == "number" and tokens and tokens[0].endswith("s") else []
    phrase = []
    for token in tokens[is_introduced:][:4]:
        if token in _BREAKS or token in _CLAUSE_WORDS or token in _PREPOSITIONS or token in _COPULAS:
            break
        if token not in _FILLERS:
            phrase.append(token)
    return phrase


def _label(subject: list[str], complement: list[str]) -> tuple[str, ...]:
    """The main noun goes last: "the budget for the offsite" reads like "the offsite budget"."""
    cut = next((at for at, word in enumerate(subject) if at and word in _PREPOSITIONS), len(subject))
    ordered = [*complement, *subject[cut:], *subject[:cut]]
    return tuple(dict.fromkeys(term for term in terms(" ".join(ordered)) if not term.isdigit()))[-6:]
