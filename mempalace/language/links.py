"""The `[[links]]` and `#tags` of a vault's notes."""

import re

# With `!` before it, a link shows an attachment. Look-behinds come second, so that the engine can skip ahead.
_LINK = re.compile(r"\[\[(?<!!\[\[)([^\[\]|#\n]{1,120})(?:[|#][^\[\]\n]{0,200})?\]\]")
_TAG = re.compile(r"#(?<!\S#)(?:([^\W\d][\w/-]{1,60})|\[\[([^\[\]\n]{1,60})\]\])")
_YEAR = re.compile(r"(?:19|20)\d\d")


def linked_names(text: str) -> list[str]:
    """The page that each link leads to, unless that is a day's. `[[ -f x ]]` is a shell's."""
    pages = (target.rpartition("/")[2].removesuffix(".md").rstrip("\\ ") for target in _LINK.findall(text))
    return [page for page in pages if page[:1].isalpha() and not _YEAR.search(page)]


def tags_in(text: str) -> list[str]:
    return [word or phrase for word, phrase in _TAG.findall(text)]
