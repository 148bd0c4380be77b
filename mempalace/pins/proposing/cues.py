"""English words that hint at what a sentence does. The classifier weighs them beside its vector."""

import re
from functools import lru_cache

from mempalace.language.dates.forms import MONTH_NAME, WEEKDAY
from mempalace.language.dates.reading import find_dates
from mempalace.language.dates.spans import Calendar
from mempalace.language.languages import ENGLISH, Languages
from mempalace.language.terms import is_past_tense

# Where a clause begins, so that an order can.
_OPENING = r"(?:^|[,:;—–] ?|\b(?:and|so|but|please|also) )"
_I = r"(?:i|we)(?:'ve|'ll|'d|'m| am)?(?: \w+ly| also| still| just| do| will){0,2}"
_OBLIGED = "(?:need to|have to|got to|gotta|must|should|ought to|had better|supposed to)"

# Each cue is any of its patterns, as whole words in lower case. A comma and a space part them.
_PHRASES = {
    "obliged": f"{_I} {_OBLIGED}, {_OPENING}(?:still |really |also )?{_OBLIGED}, i'd better",
    "lacking": rf"{_OPENING}(?:still |i |we )?need (?:an?|new|more|some), (?:needs|wants) (?:\w+ing|new|an?)",
    "listed": "to-?do(?! list), ^to do, action items?, open items?, next steps?, outstanding(?=:), to my list",
    "reminder": r"remind me, reminder, to self, \w+n't forget, not forget, remember to, follow up",
    "undone": """still (?:need|have|got|to|must), haven't, yet to, meaning to, putting off, keep forgetting,
        promised, i owe, is due, due by, due on""",
    "order": rf"""{_OPENING}(?:never|always|only|avoid|stop|no|nobody|nothing) \w+,
        {_OPENING}(?:don't|do not) (?!forget|worry|know|think)\w+""",
    "opens with an order": r"""^(?:please )?(?:never|always|do not|only ever|keep|nobody|no) \w+,
        ^(?:please )?don't (?!forget|worry)\w+""",
    "ever": "always, never, ever",
    "lasting": """from now on, from here on, going forward, in future, in the future, (?:every|each|any) time,
        by default, when you, whenever you, further notice, time being, exceptions?, unless i, for good,
        off limits, until (?:i|we|the),
        anything you, everything you, i prefer, make sure, in this (?:repo|project|codebase),
        (?:should|must) (?:always|never)""",
    "rule": "(?:rule|policy|standing order|standing instruction)(?=[^.:]{0,20}:), as a rule",
    "condition": r"""(?:i|and) (?:can't|cannot|mustn't) (?!believe|wait|thank|find|remember)\w+, i suffer, i'm not able,
        i don't (?:eat|drink|drive), i use a, gives me, about me, i have a bad""",
    "health": r"""allerg\w+, intoleran\w+, diabet\w+, asthma\w*, epilep\w+, co?eliac, vegan, vegetarian, kosher,
        halal, wheelchair, deaf, blind, dyslexi\w+, adhd, autis\w+, migraines?, arthritis, pregnant, sober,
        chronic, disab\w+, phobia, pacemaker""",
    "booked": r"appointment, appt, booked, scheduled, confirmed, reserv\w+, coming, arrives?, set for, calendar",
    "day": rf"""(?:{MONTH_NAME})\.? \d\w*, \d+(?:st|nd|rd|th)? (?:of )?(?:{MONTH_NAME}), {WEEKDAY}, tomorrow,
        the \d\d?(?:st|nd|rd|th), \d\d\d\d-\d\d-\d\d""",
    "moved": r"""moved, reschedul\w+, postponed, pushed, slipped, brought forward, delayed, extended, instead,
        is now, it's now""",
    "finished": r"""done, finished, completed?, finally, at last, already, sorted, taken care, managed to,
        (?:tick|cross|check)\w* off, came through, went through""",
    "dropped": r"""cancel\w*, called off, is off, no longer, any ?more, any longer, no need, after all, never mind,
        forget (?:about|the|that|what), ending, ended,
        scrap\w*, drop(?:ped|ping)?, lifted, fell through, gave up, giving up, decided not,
        changed my mind, is over, off (?:my|the) list, remove""",
    "allowed": r"""(?:fine|ok|okay|allowed|free|can) .{0,60}(?:again|now), ban, restriction, embargo, feel free,
        (?:is|are) (?:fine|ok|okay|allowed|open|free), (?<!you're )welcome, back (?:on|in use), go ahead,
        (?:the|my|that|our) (?:[\w-]+ ){0,3}(?:rule|policy)(?!:)""",
    # The rest weigh against a sentence, or only with another cue.
    "clock": r"\d+ ?[ap]\.?m, \d+:\d\d\w*, at \d+, at noon",
    "mine": "me, my",
    "of myself": "^(?:i'm|i am|i have|i've got|i get)",
    "dictating": """(?:titled|entitled|called|named)(?= ['"]), (?:your|my) memory, to (?:include|mention), included?,
        (?:that|the) (?:saved|note|brief)""",
    "another's": "^(?:he|she|they|his|her|their), people, you (?:need|have to|should)",
    "unreal": "if, might, maybe, would, could, wish, hope, someday, one day, eventually",
    "unchanged": r"remain\w*, stayed, kept, continued, maintained, unchanged, was, were, had, did not",
    "figure of speech": f"""{_OBLIGED} (?:say|admit|know|think|understand|be|have been|get back|love),
        {_OBLIGED} (?:probably )?(?:go|run|dash|leave|get going|head (?:off|out))(?! (?:to|for|the|an?|through|over) ),
        need you, need help, (?:i|i've|it's|is|are) (?:always|never)""",
}
_PATTERNS = {
    name: re.compile(r"\b(?:{})\b".format(re.sub(r",\s+", "|", phrases)))
    for name, phrases in _PHRASES.items()
}
_PATTERNS["question"] = re.compile(r"[?？]\W{0,3}$")

NAMES = (*_PATTERNS, "past", "opens in the past")
"""In the order of the classifier's weights."""
PROMISING = frozenset(
    {
        "obliged",
        "lacking",
        "listed",
        "reminder",
        "undone",
        "order",
        "opens with an order",
        "lasting",
        "rule",
        "condition",
        "health",
        "day",
    }
)
"""One of these makes a sentence worth a vector."""
IN_ANY_LANGUAGE = frozenset({"day", "question"})
DEFERRING = frozenset({"listed", "reminder", "day"})
"""These tell a to-do for later from a request to an agent."""
ENDING = frozenset({"finished", "dropped", "allowed", "moved", "opens in the past"})
"""And one of these, if the sentence has words in common with an earlier proposal."""


@lru_cache(maxsize=2048)  # logs repeat themselves
def of(sentence: str, languages: Languages = ENGLISH) -> frozenset[str]:
    if not languages.is_english(sentence):
        dates = find_dates(sentence, Calendar(looks_ahead=True, languages=languages))
        signs = {
            "day": any(one.spans[0].days == 1 for one in dates),
            "question": _PATTERNS["question"].search(sentence),
        }
        return frozenset(name for name in IN_ANY_LANGUAGE if signs[name])
    text = sentence.lower().replace("’", "'")
    found = {name for name, pattern in _PATTERNS.items() if pattern.search(text)}
    past = [is_past_tense(word) for word in re.findall(r"[a-z]+", text)]
    found |= {name for name, among in (("past", past), ("opens in the past", past[:2])) if any(among)}
    return frozenset(found)
