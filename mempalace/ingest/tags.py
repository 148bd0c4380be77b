"""Tags: a note's own, and an exchange's by the English phrases in it. The text is never changed."""

import re
from collections.abc import Iterable

from mempalace.ingest.projects import as_name
from mempalace.language import properties
from mempalace.records import MAX_TAGS

_PHRASES = {
    "decision": r"(?:we|i)(?:['’]ve| have)? (?:decided|chose|chosen|agreed|settled on|went with|opted)"
    r"|let['’]s (?:use|go with|stick with|switch to)|(?:we|i)(?:['’]ll| will) go with"
    r"|(?:we|i)(?:['’]re|['’]m| are| am) (?:going with|switching to)|the decision (?:is|was)|decision(?=:)",
    "preference": r"(?:we|i) (?:prefer|always|never|hate|dislike|don['’]t like|really like)"
    r"|i(?:['’]d| would) (?:rather|prefer)|my (?:preference|favou?rite)|from now on|(?:always|never) use",
    "milestone": r"(?:we|i)(?:['’]ve| have)? (?:just |finally )?"
    r"(?:shipped|launched|released|deployed|finished)"
    r"|went live|is now live|finally works|it works now|got it working|tests (?:now )?pass(?:ed)?",
    "problem": r"(?:doesn['’]t|does not|didn['’]t|isn['’]t|not|stopped) work(?:ing)?|root cause|workaround"
    r"|(?:is|are|was|keeps?) (?:broken|failing|crashing)|the (?:bug|problem|issue) (?:is|was)"
    r"|(?:fails|failed|crashes|crashed) (?:with|when|on)|outage|regression",
}


def tags_of(text: str) -> tuple[str, ...]:
    prose = " ".join(text.lower().split("```")[::2])
    return tuple(tag for tag, phrases in _PHRASES.items() if re.search(rf"\b(?:{phrases})\b", prose))


def front_matter_tags(text: str) -> tuple[str, ...]:
    items = properties.listed(properties.front_matter(text), "tags", "tag")
    return as_tags(tag for item in items for tag in item.split(" #"))


def as_tags(words: Iterable[str]) -> tuple[str, ...]:
    """As many as a drawer can have."""
    return tuple(dict.fromkeys(filter(None, map(as_name, words))))[:MAX_TAGS]
