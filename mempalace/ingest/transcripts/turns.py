"""What a format's reader produces, and the small tools that readers share."""

import datetime as dt
import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from mempalace.ingest.projects import Project, project_of
from mempalace.ingest.source import Source
from mempalace.ingest.transcripts.actions import Action
from mempalace.ingest.transcripts.fields import dig, string
from mempalace.ingest.transcripts.injected import without_hosts_text, without_our_text
from mempalace.markup import without_private
from mempalace.records import DateSource, Json

USER, ASSISTANT, TOOL = "User", "Assistant", "Tool"

_NOT_SPEECH = re.compile("thinking|reasoning|tool")


@dataclass(frozen=True)
class Conversation:
    session: str | None = None
    title: str | None = None
    cwd: str | None = None
    subagent: bool = False
    cwd_is_guess: bool = False
    """The transcript does not say: `cwd` comes from the name of the folder that holds it."""
    branch: str | None = None
    remote: str | None = None
    """The repository's address, which outlasts its folder."""
    host: str | None = None
    """Where it writes in another host's format."""

    def project(self) -> Project | None:
        return project_of(self.cwd or "", branch=self.branch or "", remote=self.remote or "")


@dataclass(frozen=True)
class Turn:
    """One message. The turn that opens an exchange gives it its identity, date and project."""

    speaker: str
    text: str
    conversation: Conversation
    opens: bool
    at: dt.datetime | None = None
    date_source: DateSource = "timestamp"
    id: str | None = None
    """An id that copies, resumes and forks all keep."""
    thread: str = ""
    """Without an id, a turn is known by this, its text, and how often the thread had that text before."""
    offset: int = 0
    """Reading again from this byte gives the turn the same identity."""
    only_if_answered: bool = False
    """A command or a notice, which is worth nothing without a reply."""
    closes: bool = False
    """The host marked this as the end of its reply."""
    extends: bool = False
    """A longer copy of the turn before, written while the reply was streaming."""
    action: Action | None = None
    """What a `TOOL` turn did. It has no text."""


def acting(action: Action, conversation: Conversation) -> Turn:
    return Turn(TOOL, "", conversation, opens=False, action=action)


def texts(content: object) -> list[str]:
    """The words of a message whose content is a string, or a list of strings and blocks.

    Hosts keep renaming their kinds of block, so any with a `text` counts unless it is known not to.
    """
    blocks = content if isinstance(content, list) else [content]
    kept = (
        block for block in blocks if not (_NOT_SPEECH.match(string(block, "type")) or dig(block, "thought"))
    )
    return [text for block in kept if (text := string(block) or string(block, "text"))]


def paragraphs(parts: Iterable[str]) -> str:
    """Parts as one text, without the blank space around each. Indentation stays."""
    return "\n\n".join(re.sub(r"\A(?:\s*\n| (?=\S))", "", part).rstrip() for part in parts if part.strip())


def without(text: str, opening: str, closing: str) -> str:
    """The text less each span from `opening` to `closing`."""
    kept, position = [], 0
    while (start := text.find(opening, position)) >= 0 and (end := text.find(closing, start)) >= 0:
        kept.append(text[position:start])
        position = end + len(closing)
    return "".join(kept) + text[position:]


def inside(text: str, tag: str) -> str | None:
    _, opened, rest = text.partition(f"<{tag}>")
    inner, closed, _ = rest.rpartition(f"</{tag}>")
    return inner if opened and closed else None


def spoken(turn: Turn) -> str:
    """A turn's text less what was injected or is private. A reply may discuss a host's tags, and keeps them."""
    text = turn.text if turn.speaker == ASSISTANT else without_hosts_text(turn.text)
    return paragraphs([without_private(without_our_text(text))])


def instant(value: Any) -> dt.datetime | None:
    """An ISO time (local if it names no zone), or seconds or milliseconds since 1970."""
    try:
        if isinstance(value, str) and not value.replace(".", "", 1).isdigit():
            return dt.datetime.fromisoformat(value).astimezone()
        seconds = float(value)
        return dt.datetime.fromtimestamp(seconds / 1000 if seconds > 1e11 else seconds).astimezone()
    except (TypeError, ValueError, OverflowError, OSError):
        return None


def branch(source: Source, nodes: dict[str, Json], leaf: str, parent_key: str) -> list[Json]:
    """The path from the root to `leaf`. Edits and retries are on the other branches."""
    path: dict[str, Json] = {}
    while leaf in nodes and leaf not in path:
        path[leaf] = nodes[leaf]
        leaf = string(nodes[leaf], parent_key)
    roots = {string(node, parent_key) for node in nodes.values()} - nodes.keys()
    if leaf and len(roots) > 1:
        source.warnings.add("a chat's messages are not all linked, so every branch of it was read")
        return list(nodes.values())
    return list(reversed(path.values()))
