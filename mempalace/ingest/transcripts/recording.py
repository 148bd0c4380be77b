"""A turn's actions as its record, within a cap."""

import posixpath
from typing import NamedTuple

from mempalace.ingest.projects import project_root
from mempalace.ingest.transcripts.actions import Action
from mempalace.ingest.transcripts.outputs import only_looks
from mempalace.language import record

MAX_RECORD_CHARACTERS = 3000
_MOST_FILES, _PATH_CHARACTERS = 25, 200
_MOST_ITEMS = 15
_TITLES = {"plan": "Plan", "subagent": "Subagent", "question": "Asked the user"}


class _Entry(NamedTuple):
    text: str
    rank: int
    """The lowest are kept when not all fit."""


def record_of(actions: list[Action], cwd: str | None) -> str:
    """Empty if the turn did nothing that is recorded."""
    done = [action for action in actions if action.outcome in ("", "done")]
    entries = list(dict.fromkeys([*filter(None, map(_entry, actions)), *_changed(done, cwd), *_to_do(done)]))
    kept, room = set(), MAX_RECORD_CHARACTERS - 50
    # Of equal rank the later comes first: what worked is usually the last thing tried.
    for _, entry in sorted(enumerate(entries), key=lambda pair: (pair[1].rank, -pair[0])):
        if len(entry.text) < room:
            kept.add(entry)
            room -= len(entry.text) + 1
    lines = [entry.text for entry in entries if entry in kept]
    if len(kept) < len(entries):
        lines.append(f"({len(entries) - len(kept)} more left out)")
    return "\n".join([record.HEADING, *lines]) if lines else ""


def _entry(action: Action) -> _Entry | None:
    note = f" ({action.outcome})" if action.outcome in ("failed", "declined") else ""
    quoted = "".join(f"\n{record.QUOTED}{line}" for line in action.lines)
    if action.kind == "command":
        rank = 4 if only_looks(action.subject) else 2 if quoted else 3
        return _Entry(f"{record.COMMAND}{action.subject}{note}{quoted}", rank)
    if action.kind in _TITLES and quoted:
        return _Entry(f"{_TITLES[action.kind]}{note}: {action.subject}".rstrip() + quoted, 2)
    return None


def _changed(done: list[Action], cwd: str | None) -> list[_Entry]:
    written = dict.fromkeys(path for action in done if action.kind == "change" for path in action.lines)
    if not written:
        return []
    folder, root = (one.replace("\\", "/") for one in (cwd or "", project_root(cwd or "")))
    paths = list(dict.fromkeys(_in_project(path, folder, root) for path in written))
    text = record.CHANGED + ", ".join(paths[:_MOST_FILES])
    if len(text) > MAX_RECORD_CHARACTERS // 3:
        text = text[: MAX_RECORD_CHARACTERS // 3].rpartition(", ")[0]
    more = len(paths) - text.count(", ") - 1
    return [_Entry(text + (f"\n({more} more files)" if more > 0 else ""), 0)]


def _in_project(path: str, folder: str, root: str) -> str:
    """From the repository's root, so that a file has one name from every subfolder and worktree."""
    path = " ".join(path.replace("\\", "/").split())
    whole = posixpath.normpath(path if path[1:2] == ":" else posixpath.join(folder, path))
    return whole.removeprefix(f"{root}/" if root else "")[-_PATH_CHARACTERS:]


def _to_do(done: list[Action]) -> list[_Entry]:
    """The list as it stood last, or the changes to its numbered items."""
    lists = [action.lines for action in done if action.kind == "todos"]
    items = (
        lists[-1] if lists else [line for action in done if action.kind == "todo" for line in action.lines]
    )
    if len(items) > _MOST_ITEMS and lists:
        items = [item for item in items if item.startswith("[ ]")] or items
    return [_Entry("\n".join(record.TO_DO + item for item in items[:_MOST_ITEMS]), 1)] if items else []
