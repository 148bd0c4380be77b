"""What a note says about itself: front matter, Logseq's and Org's properties, and Notion's.

They are read by pattern, since templates and typing leave much front matter that no YAML parser accepts.
"""

import re

Properties = dict[str, list[str]]
"""By key, in lower case and with spaces between its words: the value, then any items listed below it."""

_HEAD_CHARACTERS = 20_000
_BLOCK = re.compile(r"\s*(---|\+\+\+)[ \t]*\n(.*?)^(?:\1|\.\.\.)[ \t]*$", re.DOTALL | re.MULTILINE)
_FIELD = re.compile(r"""["']?([^\W\d][\w -]{0,40})["']?[ \t]*[:=](.*)""")
_ITEM = re.compile(r"[ \t]*- (.*)")
_PAGE_PROPERTY = re.compile(r"[ \t]*(?:- )?([\w-]{1,40})::(.*)|#\+(\w{1,40}):(.*)")
_LABELLED = re.compile(r"(?:[-*] )?\**([^\W\d][^:*]{0,40})\**:\**(.*)")
_LISTED = re.compile(r"""\[\[([^\[\]]+)\]\]|"([^"]*)"|([^,\s\[\]"#][^,\[\]]*)""")


def front_matter(text: str) -> Properties:
    """From each block at the top, as a template adds a second, and from `key:: value` lines after them."""
    head, position = _head(text), 0
    found: Properties = {}
    while block := _BLOCK.match(head, position):
        position = block.end()
        items: list[str] = []
        for line in block[2].splitlines():
            if field := _FIELD.match(line):
                items = [field[2].strip()]
                _add(found, field[1], items)
            elif item := _ITEM.match(line):
                items.append(item[1].strip())
    for line in filter(_is_prose, head[position:].splitlines()):
        if not (own := _PAGE_PROPERTY.match(line)):
            break
        _add(found, own[1] or own[3], [(own[2] or own[4] or "").strip()])
    return found


def under_title(text: str) -> Properties:
    """The `Key: value` lines that open a note, or follow its title."""
    found: Properties = {}
    for line in filter(_is_prose, _head(text).splitlines()):
        if not (labelled := _LABELLED.match(line)):
            break
        _add(found, labelled[1], [labelled[2].strip()])
    return found


def listed(found: Properties, *keys: str) -> list[str]:
    """The items under these keys, however the list is written: `[a, "b"]`, `a, [[b]]` or one to a line."""
    items = []
    for key in keys:
        inline, *below = found.get(key, [""])
        items += ["".join(groups) for groups in _LISTED.findall(inline)] + below
    return [bare for item in items if (bare := item.strip(" \t\"'[]#"))]


def _head(text: str) -> str:
    return "\n".join(text[:_HEAD_CHARACTERS].splitlines())


def _is_prose(line: str) -> bool:
    return bool(line.strip()) and not line.startswith("# ")


def _add(found: Properties, key: str, values: list[str]) -> None:
    """The first block that gives a key a value has its way."""
    key = " ".join(re.split(r"[\s_-]+", key.strip().lower()))
    if not any(found.get(key, ())):
        found[key] = values
