"""What a mined note or message is about without saying so in its text: its title, aliases and author."""

import re
from pathlib import PureWindowsPath
from typing import NamedTuple
from urllib.parse import unquote

from mempalace.language import properties
from mempalace.language.dates.reading import find_dates
from mempalace.language.dates.spans import Calendar
from mempalace.records import Drawer

_TITLED = (".md", ".markdown", ".txt", ".org", ".rst", ".docx", ".pdf")
# Notion ends a name with its page's id, and some people begin one with the time.
_ID = re.compile(r" [0-9a-f]{32}$|^\d{8,14}(?!\d)")
# Also 2026-W11 and 14Mar2026.
_NO_WORDS = re.compile(r"[\d\W]*(?:(?:[WQ]|(?<=\d)[A-Za-z]{3,9})\d+)?")
_FROM = re.compile(r"From: <?([^<@\n]*)")
_LONGEST_TITLE = 200
_MOST_ALIASES = 20


class About(NamedTuple):
    title: str = ""
    other_words: str = ""
    """Each passage is found by these too."""
    speaker: str = ""
    is_named: bool = False
    """The title has a capital and names a page, so it says whose figures these are, as a heading does."""


def about(drawer: Drawer) -> About:
    if drawer.kind != "file":
        return About()
    details = {key: value for key, value in drawer.details.items() if isinstance(value, str)}
    path = PureWindowsPath(details.get("name") or drawer.source_file or "")
    if ("app" in details and "name" not in details) or path.suffix.lower() not in _TITLED:
        title = details.get("title", "")[:_LONGEST_TITLE]
        return About(title, details.get("place", ""), _sender(drawer))
    front, name = properties.front_matter(drawer.content), _page_name(path.stem)
    title = front.get("title", [""])[0].strip("\"'[] ")[:_LONGEST_TITLE] or name
    aliases = properties.listed(front, "alias", "aliases")[:_MOST_ALIASES]
    others = " ".join(words[:_LONGEST_TITLE] for words in (name, *aliases))
    return About(title, others, is_named=title[:1].isupper())


def _sender(drawer: Drawer) -> str:
    """From the text, so that a sender who is forgotten there is gone."""
    line = _FROM.match(drawer.content) if drawer.details.get("app") == "mail" else None
    return line[1] if line else ""


def _page_name(stem: str) -> str:
    """Without a date, so a daily note has none. Logseq writes `a___b%3F` for the page "a/b?"."""
    name = _ID.sub("", unquote(stem).replace("___", "/"))
    name = re.sub(r"(?<=\d)_(?=\d)", "-", name).replace("_", " ")
    for date in reversed(find_dates(name, Calendar())):
        if any(map(str.isdigit, name[date.start : date.end])):
            name = name[: date.start] + name[date.end :]
    return "" if _NO_WORDS.fullmatch(name) else name.strip(" -,.")
