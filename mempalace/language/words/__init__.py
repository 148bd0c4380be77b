"""What no library knows of a language, in one module named by its ISO code. A language needs none to work."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cache


@dataclass(frozen=True)
class Words:
    """In lower case, but for abbreviations. The cues of a question are patterns, which match whole words."""

    newest: str = ""
    """As "currently" does, these ask for the latest value."""
    oldest: str = ""
    """As "originally" does."""
    recent: str = ""
    """As "lately" does."""
    when: str = ""
    amount: str = ""
    """As "how much" does."""
    listing: str = ""
    """As "list all" does."""
    anything: str = ""
    """With only these beside its date, a query asks for the whole day."""
    particles: str = ""
    """Left out of a query. Where there are no spaces, they would join its words to make false terms."""

    user: str = ""
    assistant: str = ""
    """What a chat calls these two, before a colon."""
    capitalises_nouns: bool = False
    """Then a capital is no sign of a name."""
    abbreviations: str = ""
    """Words after which a full stop ends no sentence."""
    scripts: str = ""
    """If it has several: the first word of their letters' Unicode names."""

    numbers: str = ""
    """From one upwards, with a slash between the forms of one number."""
    dates: Mapping[str, str] = field(default_factory=dict)
    """English, in capitals, for the phrases of a date that CLDR lacks or gets wrong.

    A bar parts phrases that mean the same, and `{0}` is a number. An empty meaning says that it is no date.
    """
    date_patterns: Mapping[str, str] = field(default_factory=dict)
    """Then these put the English words in order. `<weekday>`, `<month>` and `<date>` each match one."""


@cache
def roles() -> dict[str, str]:
    """The English for each name of the user or the assistant. A chat in any language can be filed in any palace."""
    from mempalace.discovery import modules_of

    every: list[Words] = [module.WORDS for module in modules_of(__name__)]
    return {
        name: english
        for words in every
        for english, names in (("User", words.user), ("Assistant", words.assistant))
        for name in names.split()
    }
