"""Editing JSON, JSONC and JSON5 in place: only the text of what changed is written anew.

The libraries that keep comments either lay the file out afresh or are no longer kept up. So `json5` reads
the values, and this finds where each of them stands.
"""

import copy
import json
import re
from collections.abc import Callable
from dataclasses import dataclass
from difflib import SequenceMatcher
from itertools import zip_longest
from typing import Any

_COMMENT = r"//[^\r\n]*|/\*.*?\*/"
_STRING = r""""(?:[^"\\]++|\\.)*+"|'(?:[^'\\]++|\\.)*+'"""
_TOKEN = re.compile(rf"""(?P<comment>{_COMMENT})|{_STRING}|[][{{}}:,]|[^][{{}}:,"'/\s]+""", re.DOTALL)
_REST_OF_LINE = re.compile(rf"(?:[ \t]*(?:{_COMMENT}))*", re.DOTALL)
# `json5` takes seconds for this much, and would take minutes to reject a cut-off `.claude.json`.
_MOST_JSON5 = 500_000


def loads(text: str) -> Any:
    """A file of nothing but comments holds no settings. Raises ValueError."""
    try:
        return json.loads(text)
    except ValueError as error:
        if len(text) > _MOST_JSON5:
            raise ValueError(f"above {_MOST_JSON5:,} characters it must be plain JSON ({error})") from None
    import json5

    return json5.loads(text) if _holds_a_value(text) else {}


def is_plain(text: str) -> bool:
    """Whether it is strict JSON, or empty."""
    try:
        json.loads(text.removeprefix("\ufeff").strip() or "{}")
    except (ValueError, RecursionError):
        return False
    return True


def edited(text: str, change: Callable[[Any], None], own_key: str) -> str:
    """Gives empty text if nothing is left. Raises ValueError.

    A removed section stays, emptied, if it has comments. Only `own_key` and a list's items take theirs along.
    """
    before = loads(text)
    if not isinstance(before, dict):
        raise ValueError("it does not hold a JSON object")
    after = copy.deepcopy(before)
    change(after)
    if after == before:
        return text
    newline = "\r\n" if "\r\n" in text else "\n"
    if not _holds_a_value(text):
        text = (text.rstrip() + newline).lstrip() + "{}" + newline
    tokens = [token.span() for token in _TOKEN.finditer(text) if not token["comment"]]
    start, end = tokens[0][0], tokens[-1][1]
    indent = re.search(r"""(?m)^[ \t]+(?=["'\w])""", text[start:])
    editor = _Editor(indent[0] if indent else "  ", newline, own_key)
    written = text[:start] + editor.edit(text[start:end], before, after, newline) + text[end:]
    return "" if written.strip() == "{}" else written


def _holds_a_value(text: str) -> bool:
    return bool(re.sub(_COMMENT, "", text, flags=re.DOTALL).strip())


@dataclass
class _Member:
    """Of an object or a list, as it is written. One without a value is the comments left of a removed one."""

    lead: str
    label: str = ""
    """Its key and the colon."""
    value: str = ""
    gap: str = ""
    """Before its comma."""
    remark: str = ""
    """After its comma, on the same line."""

    def key(self) -> str:
        return str(next(iter(loads(f"{{{self.label}0}}"))))

    def removed(self) -> "_Member":
        comments = self.gap.rstrip(" \t") + self.remark
        return _Member((self.lead + comments.lstrip()).rstrip())


@dataclass
class _Container:
    opening: str
    members: list[_Member]
    closing: str
    ends_with_comma: bool

    @classmethod
    def of(cls, text: str) -> "_Container":
        def line_end(at: int) -> int:
            rest = _REST_OF_LINE.match(text, at)
            return rest.end() if rest else at

        opening = at = line_end(1)
        members, comma = [], None
        for tokens, comma in _between_commas(text):
            start, value, end = (
                tokens[0].start(),
                tokens[2 if text[0] == "{" else 0].start(),
                tokens[-1].end(),
            )
            gap, after = (text[end : comma.start()], comma.end()) if comma else ("", end)
            remark = text[after : line_end(after)]
            members.append(_Member(text[at:start], text[start:value], text[value:end], gap, remark))
            at = after + len(remark)
        return cls(text[:opening], members, text[at:], comma is not None)

    def written(self, members: list[_Member], newline: str) -> str:
        last = next((member for member in reversed(members) if member.value), None)
        pieces = [self.opening]
        for member in members:
            comma = "," if member.value and (self.ends_with_comma or member is not last) else ""
            pieces += [member.lead, member.label + member.value, member.gap, comma, member.remark]
        text, is_in_comment = "", False
        for piece in filter(None, [*pieces, self.closing]):
            # What comes to follow a `//` comment must not be swallowed by it.
            text += newline + piece if is_in_comment and not re.match(r"[ \t]*[\r\n]", piece) else piece
            is_in_comment = any(
                token.end() == len(piece) and token[0].startswith("//") for token in _comments(piece)
            )
        return text if text[1:-1].strip() else text[0] + text[-1]


def _between_commas(text: str) -> list[tuple[list[re.Match[str]], re.Match[str] | None]]:
    """The outermost tokens of each member, and its comma."""
    members: list[tuple[list[re.Match[str]], re.Match[str] | None]] = []
    tokens: list[re.Match[str]] = []
    depth = 0
    for token in _TOKEN.finditer(text, 1, len(text) - 1):
        depth -= token[0] in ("]", "}")
        if token[0] == "," and not depth:
            members.append((tokens, token))
            tokens = []
        elif not depth and not token["comment"]:
            tokens.append(token)
        depth += token[0] in ("[", "{")
    return [*members, (tokens, None)] if tokens else members


def _comments(text: str) -> list[re.Match[str]]:
    return [token for token in _TOKEN.finditer(text) if token["comment"]] if "/" in text else []


@dataclass(frozen=True)
class _Editor:
    """A `margin` is the line end and indentation that start a value's line, or "" where all is on one line."""

    indent: str
    newline: str
    own_key: str

    def edit(self, text: str, before: Any, after: Any, margin: str) -> str:
        if before is after or before == after:
            return text
        if type(before) is not type(after) or not isinstance(after, dict | list):
            return self._fresh(after, margin)
        container = _Container.of(text)
        inner = self._inner_margin(container, margin)
        if isinstance(after, dict):
            members = self._edit_object(container.members, before, after, inner)
        else:
            members = self._edit_list(container.members, before, after, inner)
        if not inner and members and members[0].value:
            members[0].lead = container.members[0].lead if container.members else ""
        if inner and not container.members and "\n" not in container.closing:
            container.closing = margin + container.closing.lstrip()
        return container.written(members, self.newline)

    def _inner_margin(self, container: _Container, margin: str) -> str:
        if not container.members:
            return margin and margin + self.indent
        margins = (re.search(r"\r?\n[ \t]*\Z", member.lead) for member in reversed(container.members))
        return next((found[0] for found in margins if found), "")

    def _edit_object(self, members: list[_Member], before: Any, after: Any, margin: str) -> list[_Member]:
        keys = [member.key() for member in members]
        counted = dict(zip(keys, members, strict=True))  # Of a repeated key, the last counts.
        kept = []
        for key, member in zip(keys, members, strict=True):
            if key in after and member is counted[key]:
                member.value = self.edit(member.value, before[key], after[key], margin)
            elif key not in after:
                value = loads(member.value)
                if key != self.own_key and isinstance(value, dict | list) and _comments(member.value):
                    member.value = self.edit(member.value, value, type(value)(), margin)
                if key == self.own_key or not _comments(member.value):
                    member = member.removed()
            kept.append(member)
        return kept + [self._member(after[key], margin, key) for key in after if key not in before]

    def _edit_list(self, members: list[_Member], before: Any, after: Any, margin: str) -> list[_Member]:
        matcher = SequenceMatcher(None, list(map(repr, before)), list(map(repr, after)), autojunk=False)
        kept = []
        for _, start, end, new_start, new_end in matcher.get_opcodes():
            for old, new in zip_longest(range(start, end), range(new_start, new_end)):
                if old is None:
                    kept.append(self._member(after[new], margin))
                elif new is None:
                    kept.append(members[old].removed())
                else:
                    members[old].value = self.edit(members[old].value, before[old], after[new], margin)
                    kept.append(members[old])
        return kept

    def _member(self, value: Any, margin: str, key: str | None = None) -> _Member:
        label = "" if key is None else f"{self._fresh(key, '')}: "
        return _Member(margin or " ", label, self._fresh(value, margin))

    def _fresh(self, value: Any, margin: str) -> str:
        text = json.dumps(value, indent=self.indent if margin else None, ensure_ascii=False)
        # JavaScript hosts save half an emoji as an escape, which has no UTF-8 form.
        return text.encode(errors="backslashreplace").decode().replace("\n", margin)
