"""The few English wordings in which a value is plainly given to a thing. Patterns see lower-case text.

A wording that is not here is simply not a statement, so a gap costs a missing `revised` and never a false one.
"""

import re

from mempalace.language.dates.forms import MONTH_NAME, WEEKDAY
from mempalace.language.terms import STOP_WORDS, terms, words


def _any(choices: str) -> str:
    return f"(?:{'|'.join(choices.split()).replace('_', ' ')})"


_FILLER = _any("also so and but well now ok okay yes btw fyi actually currently note_that remember turns_out")
_THING = rf"(?:{_FILLER} )*(?P<thing>\w[\w'’.&/+# -]{{0,70}}?)"
_STILL = r"(?: (?:now|still|currently|actually|officially|back|up|down|to|at|on))*"
_ROUGHLY = r"(?: (?:the|about|around|approximately|roughly|version))? ?~?"
_IS = _any(
    """is are am will_be will_now_be costs cost charges charge stays stay stayed remains remain remained held has
    have uses use takes take runs run pays pay takes_place goes_out happens"""
)
_FIXED = _any("set fixed capped scheduled booked confirmed planned due held worth")
_DOES = _any("starts start begins opens closes ends meets weighs holds lives_in live_in works_at work_at")
_CHANGED = _any(
    """changed changes changing raised lowered increased increases decreased reduced dropped drops rose rises fell
    grew jumped climbed bumped upped cut trimmed doubled halved renewed moved moves moving shifted pushed pushing pulled
    brought slipped postponed rescheduled delayed extended shortened put_back put_off switched upgraded downgraded
    updated revised corrected (?:went|go|goes|gone|going|came)_(?:up|down)"""
)
_HAS_BEEN = f"(?:['’]s been| {_any('has have is are was were been got now just will be being')})*"
_FROM_TO = r"(?: (?:back|forward|up|down|out|again))*(?P<former> from .{1,40}?)? (?:to|until)"
_HAS = "(?:['’](?:ve|s|re)| has| have| is| are)?(?: just)?"
_SOMEONE = rf"(?:(?P<doer>(?:the |my |our )?[\w.]+(?: \w+)??){_HAS} )??"

SHAPES = tuple(
    re.compile(shape + _ROUGHLY)
    for shape in (
        # The rent went up from $900 to
        rf"{_THING}{_HAS_BEEN} (?P<change>{_CHANGED}){_FROM_TO}",
        # The landlord raised the rent to
        rf"{_SOMEONE}(?P<change>{_CHANGED}) {_THING}{_FROM_TO}",
        # I turned the heating up to
        rf"{_SOMEONE}(?P<change>turned|put|got) {_THING}(?: back)? (?:back|up|down) to",
        # The rent is back to
        rf"{_THING}(?: is| are)? (?P<change>back|up|down)(?: up| down)? to",
        # We set the rent at
        rf"{_SOMEONE}(?:set|kept|held) {_THING} (?:to|at)",
        # The rent is
        rf"{_THING}(?:['’]s(?= now)|(?: now| still)? {_IS})(?: now| still)?(?: {_FIXED}(?: for)?)?{_STILL}",
        # The shop opens at
        rf"{_THING}(?: now| still)? (?P<verb>{_DOES}){_STILL}",
        # Rent: $900 ->
        rf"{_THING}(?P<field>:)(?: now)?(?:(?P<former> .{{1,30}}?) ?(?P<change>→|->))?",
        # Rent of
        rf"{_THING}(?P<verbless>(?: {_FIXED})?(?: (?:of|for|on|at))?)",
    )
)
"""Each matches all that stands before a value in its clause. The first that does so is taken."""

POST = re.compile(
    rf" (?:is(?: now)?|(?P<change>took over as|replaced .{{1,40}}? as)) (?=the |our |my ){_THING}\.?"
)
"""What follows the name in "Dana is our accountant"."""

BEFORE_A_NAME = re.compile(r"(?:\b(?:is|are|be|now|still|remains|uses?|to|at|in|on)|[:|→>])[ *]+$")
"""Most names are no value, and this spares trying every shape on them."""

_JOINING = _any(
    "and but so because since which though as(?!_(?:of|the|our|my)) per_the after_the after_an? due_to thanks_to"
)
CLAUSE_BREAK = re.compile(rf"(?:[,;!] |(?<=\w{{3}})\. | [—–-] |—| (?={_JOINING} ))(?:{_JOINING} )?|[()]")
FROM_THEN_ON = re.compile(
    rf"\b(?:(?<!for )now|instead(?! of)|(?:as of|from|starting|effective) (?:now on|now|today|tonight|tomorrow"
    rf"|(?:this|next) \w+|{WEEKDAY}|(?:\d\w* )?(?:{MONTH_NAME})(?: \d\w*)?))\b"
)
ANNOUNCES = re.compile(rf"{FROM_THEN_ON.pattern}|\b(?:up|down) from\b|\(was\b|, not\b|^correction\b")
WHEN_OR_WHY = re.compile(rf"\b(?:today|yesterday|this morning|(?:in|on) (?:{MONTH_NAME}|{WEEKDAY})|to .*)\b")
"""After a changed amount, these say nothing of which thing it is."""

RATE = re.compile(
    r"(?:/ ?|\b(?:an?|per|each|every) |\bfor the (?=year|month)|\b(?=net\b|gross\b))(?!the )([a-z]+)"
)
PERIODS = {
    "hourly": "hour",
    "daily": "day",
    "weekly": "week",
    "monthly": "month",
    "yearly": "year",
    "annual": "year",
}
_SUPPOSING = _any(
    """if unless when whenever otherwise or would could should might maybe perhaps probably apparently suppose
    assume assuming imagine pretend wish hope say says said claims thinks thought heard according example proposal
    proposed option scenario wrong false untrue typo outdated obsolete temporarily ago try please"""
)
HEDGE = re.compile(rf"""[?"“”`]|\be\.g\b|\b{_SUPPOSING}\b""")
"""A sentence with one of these may not mean what its clause says."""

_DENYING = _any(
    "not never nobody nearly almost once old previous previously former formerly originally used_to"
)
DENIAL = re.compile(rf"n['’]t\b|\b{_DENYING}\b")
"""Nor may one that has one of these before its value."""

_COMPARING = _any(
    "more less extra off short over under up down late early left away higher lower cheaper dearer"
)
NOT_THE_VALUE = re.compile(
    rf"\b(?:{_COMPARING}|\w+[dgtw]er|today|tonight|tomorrow|yesterday|this|next|last|now|only)\b"
)
"""After a value, these make it a difference ("$50 cheaper") or an exception ("10am today")."""

_COMPANY = _any("drinks lunch dinner coffee chat chatted talked spoke caught_up")
_OTHERS = _any(
    """their theirs visited visiting toured viewed viewing looked_at looking_at checked_out went_to listing advert
    friend neighbour neighbor sister brother cousin colleague competitor rival another"""
)
ELSEWHERE = re.compile(rf"\b(?:{_COMPANY} (?:with|w|to)|{_OTHERS})\b")
"""After one of these, a thing that names no owner is as likely somebody else's."""

_HEARING = _any("he she his her said told called rang phoned met saw quote quoted offer")
SOMEONE_ELSE = re.compile(
    rf"\b(?i:{_HEARING})\b|(?:\b(?:at|with|from|in|into|about)|:)[ *]+[A-Z][a-z]", re.ASCII
)
"""After one of these it may be. This pattern sees capitals."""

SOMETHING_NEW = re.compile(r"(?<!\d) an? |\b(?!It|Th)[A-Z][a-z]+ (?:is|has|was|just|[a-z]+ed)\b")
"""After "a flat" or "Sam has moved", "the rent" may be that flat's or Sam's."""

OWN = words("i we my our")
NOT_SELLERS = OWN | {"", "they", "landlord", "the landlord", "my landlord", "our landlord"}
DETERMINERS = OWN | words("the your there")
PREPOSITIONS = words("of for on in at with from to per after before until during by under without")
NEVER_IN_A_THING = (
    (STOP_WORDS | words("no not one every next last today tonight tomorrow yesterday"))
    - DETERMINERS
    - words("of for on in at")
)
VERBS = words("is are was were has have had did rang")
IDLE = words("current standard usual regular official overall total flat exactly again already btw tho lol")
PLAIN_LEAD_INS = words(
    """update note correction decision reminder fyi btw edit ps good bad news heads up ok okay yes actually anyway
    right well ugh sadly finally oh hi hey"""
)
ROLES = words("user human")
"""The speakers whose "my" is the palace's owner's."""

LASTING = frozenset(
    terms(
        """budget rent fee salary wage pension allowance premium mortgage subscription bill price discount limit cap
        ceiling floor quota threshold target goal capacity timeout deadline dose dosage version supplier provider
        owner manager supervisor lead boss landlord doctor dentist vet accountant coach employer live work"""
    )
)
"""A thing has one of these at a time, so a second value replaces the first without being said to."""

_LASTING_BY_KIND = {"money": terms("rate charge"), "date": terms("date start")}


def lasting_nouns(kind: str) -> frozenset[str]:
    """An hourly rate lasts, and a heart rate does not."""
    return LASTING.union(_LASTING_BY_KIND.get(kind, ()))


ATTRIBUTES = frozenset(terms("dose dosage price cost amount time date day version"))
"""They only say that a thing has a value: "the price of eggs" is "eggs"."""

VAGUE = ATTRIBUTES | frozenset(terms("total sum value number count result score status name size limit bill"))
"""Alone, they name no one thing."""

OCCASIONS = frozenset(
    terms(
        """meeting call appointment interview session class lesson visit game match party breakfast lunch dinner
        flight train bus trip delivery order invoice receipt quote estimate offer ticket fare payment total"""
    )
)
"""There are many of each, so a second value is that of the next one."""
