"""What `verify` knows of English: how to tell it from other languages, and a few of its small words."""

import re
import unicodedata

from mempalace.language.terms import STOP_WORDS, is_past_tense, terms, words

PRESENT_VERBS = words("is are am has have does do will s re m ve")
PAST_VERBS = words("was were did had")
AUXILIARY = re.compile(r"\b(?:is|are|was|were|has|have|had|do|does|did|will)(?:n['’]t)?\b")
SLIGHT_TERMS = frozenset(
    terms("yes no not never say note record mention accord still will go get take make come up")
)
"""An answer may use these about any record."""
NEGATION = re.compile(
    r"\b(?:not|never|no|none|nobody|nothing|neither|cannot|without)\b|n['’]t\b"
    # In some other languages it may follow all that it denies.
    r"|\b(?:nicht|nie|kein\w*|pas|jamais|nunca|niet|nooit|inte|ikke|değil)\b",
    re.I,
)
DOUBT = re.compile(
    r"\b(?:if|unless|suppose|whether|imagine|might|could|should|maybe|perhaps|considering|thinking (?:of|about)"
    r"|ask(?:s|ed|ing)? for|propos\w+|suggest\w*|hop(?:e|es|ed|ing))\b",
    re.I,
)
TURN = re.compile(r"\b(?:but|or|except|until|only|though|although|wrong|false|said|says|claim\w*)\b", re.I)
INTENTION = re.compile(r"\b(?:plan|want|need|go|mean|intend)(?:s|n?ed|n?ing)? to\b", re.I)
SOMEONE_ELSES = re.compile(
    r"\b(?:their|his|her|whose|(?:they|s?he)(?: have| has|['’](?:ve|s) got)(?: an?)?) ", re.I
)
HALVED = re.compile(r"\bhalf (?:of )?an? (\w+)|\b(\w+) and a half\b", re.I)
ONLY = re.compile(r"\b(?:only|solely|exclusively)\b", re.I)
# These five match the text before a value or a name.
BOUND = re.compile(
    r"\b(?:(?P<lower>at least|(?:not? less|more) than|over|above|after|from|since)"
    r"|(?P<upper>at most|(?:not? more|less|fewer) than|under|below|before|until|till)) (?:the )?\**$",
    re.I,
)
BEYOND = re.compile(
    r"(?<!no )(?<!not )\b(?:(?:more|less|fewer) than|(?P<vague>over|under|above|below)) \**$", re.I
)
DIFFERENCE = re.compile(r"\bby (?:about )?\**$", re.I)
REPLACED = re.compile(
    r"\b(?:not|instead of|rather than|replac(?:es?|ed|ing)|(?:over|switched|moved)(?: \w+){0,2} from) \**$",
    re.I,
)
FORMER = re.compile(
    r"(?:\b(?:not|instead of|rather than|replac\w+|supersed\w+|from|was|were)(?: (?:the|an?|on|at|in))?"
    r"|\b(?:old|earlier|previous(?:ly)?|former(?:ly)?|original(?:ly)?|used to|no longer)\b[^;,]*)[\s*]*$",
    re.I,
)
LOOKING_BACK = re.compile(
    r"\b(?:the old|previously|formerly|used to|(?:back|from) when|back then|last (?:year|season)|out of date)\b",
    re.I,
)
CHANGE = re.compile(
    r"\b(?:now|new|instead|no longer|any ?more|back to|sorry|actually|correction|tak(?:es?|ing) over|took over"
    r"|(?:switch|mov|replac|chang|upgrad|renam)(?:e|e?s|ed|ing))\b",
    re.I,
)

# The commonest words of other languages in Latin script, less those that English has too.
_FOREIGN = words(
    """der das und ist sind nicht ein eine kein keine ich wir mit von zu auf für im den dem mein meine unser unsere
    el los las es una que del por para está y en se mi de la le les est une pas et du dans il elle je nous ne
    è di che gli não um uma em os het een niet zijn ik och är inte og er ikke på nie jest się ve bir bu değil yang"""
)
_SURELY_ENGLISH = re.compile(
    r"\b(?:the|is|are|of|and|to|with|my|our|has|have|from|at|on|we|it|this|that|I am|I['’]m)\b|\w['’]s\b",
    re.I,
)
_OBJECT = r"(?: (?!(?:to|of|in|on|at|for|from|by|with|as|and|since|because)\b)[\w'’-]+)+"
_ONE_OF_SEVERAL = re.compile(
    rf"\b(?:allergic to|(?:play|speak|use|own|know|like|love|enjoy|read)s?)({_OBJECT})"
    r"|\bha(?:s|ve) an? (\w+)(?= called| named|\W*$)"
)
_DONE_TO = re.compile(rf"\b(\w+)(?= (?:an?|the|my|our|[A-Z]\w+)\b)(?=({_OBJECT}))")
_COPULA = re.compile(r"\b(?:is|are|am|was|were|been)\b(?! allergic)")
_WORD = re.compile(r"[^\W\d_]+")
_ADDRESSED = {"you are": "I am", "you were": "I was", "you're": "I'm", "your": "my", "you": "I"}
_ADDRESSED |= {"the user is": "I am", "the user has": "I have", "the user's": "my", "the user": "I"}
_ADDRESS = re.compile(r"\b(?:you(?: are| were|['’]re|r)?|the user(?: is| has|['’]s)?)\b(?![-'’])", re.I)
_FIRST_PERSON = re.compile(r"\b(?:I(?: am|['’]m)|I(?: have|['’]ve)|I|[Mm]y|me)\b")


def is_english(text: str) -> bool:
    """As far as its script and its small words tell."""
    found = _WORD.findall(text)
    # A capital may be a name's, such as "Los Angeles", unless it opens the text.
    small = [word.lower() for word in found[:1]] + [word for word in found[1:] if word.islower()]
    own, foreign = (sum(word in known for word in small) for known in (STOP_WORDS, _FOREIGN))
    return is_in_latin_script(text) and (own > foreign or not foreign)


def is_in_latin_script(text: str) -> bool:
    """A name may be spelled in another."""
    letters = "".join(_WORD.findall(text))
    others = sum("LATIN" not in unicodedata.name(one, "") for one in letters if not one.isascii())
    return others <= len(letters) / 4


def is_surely_english(text: str) -> bool:
    return is_english(text) and bool(_SURELY_ENGLISH.search(text))


def one_of_several(text: str) -> list[str]:
    """The terms of what someone has, plays or once did something to, which rules out no other such thing."""
    active = _COPULA.split(text)[0]
    if found := _ONE_OF_SEVERAL.search(active):
        return terms(found[1] or found[2])
    return next((terms(thing) for verb, thing in _DONE_TO.findall(active) if is_past_tense(verb)), [])


def as_the_user_would(text: str) -> str:
    """An agent says "your rent" or "the user's rent" where the note says "my rent". Quotations stay."""
    parts = re.split(r'(["“][^"“”]*["”])', text)
    for at in range(0, len(parts), 2):
        parts[at] = _ADDRESS.sub(_in_first_person, parts[at])
    return "".join(parts)


def in_third_person(text: str, speaker: str) -> str:
    def named(found: re.Match[str]) -> str:
        ending = {"my": "'s", "am": " is", "'m": " is", "ve": " has"}.get(
            found[0].lower().replace("’", "'")[-2:]
        )
        return speaker + (ending or "")

    return _FIRST_PERSON.sub(named, text)


def _in_first_person(found: re.Match[str]) -> str:
    said = _ADDRESSED.get(found[0].lower().replace("’", "'"), found[0])
    before = found.string[max(found.start() - 8, 0) : found.start()]
    if said == "I" and not re.search(r"(?:^|[,.] |\b(?:and|but|that|when) )$", before):
        return "me"
    return said[0].upper() + said[1:] if found[0][0].isupper() else said
