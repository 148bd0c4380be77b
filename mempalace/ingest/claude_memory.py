"""The notes that Claude Code keeps for a project, in `memory/` beside its transcripts."""

from contextlib import suppress
from pathlib import Path

from mempalace.ingest.skips import Skipped
from mempalace.ingest.source import Source
from mempalace.ingest.transcripts import exchanges_in


def project_folder(note: Path) -> str | None:
    """The folder that such a note is about. None for any other file."""
    sessions = next((folder.parent for folder in note.parents[:3] if folder.name == "memory"), None)
    if not sessions or note.suffix != ".md":
        return None
    for transcript in sorted(sessions.glob("*.jsonl")):
        with suppress(Skipped, StopIteration):
            first = next(exchanges_in(Source(transcript)))
            if first.host == "claude-code" and first.opening.conversation.cwd:
                return first.opening.conversation.cwd
    # Old transcripts are deleted, and the notes stay.
    return (
        _spelled_by(sessions.name)
        if sessions.parent.name == "projects" and "-" in sessions.name[:2]
        else None
    )


def _spelled_by(name: str) -> str:
    """The name is a path with a dash for each mark, so only the disk can tell `shop/api` from `shop-api`."""
    drive, _, rest = name.partition("-")
    folder = Path(f"{drive}:/" if drive else "/")
    rest = rest.removeprefix("-") if drive else rest
    while child := _child_that_opens(folder, rest):
        folder, rest = child, rest[len(child.name) + 1 :]
    return str(folder / rest)


def _child_that_opens(folder: Path, rest: str) -> Path | None:
    def dashed(child: Path) -> str:
        return "".join(c if c.isascii() and c.isalnum() else "-" for c in child.name)

    try:
        fitting = [child for child in folder.iterdir() if f"{rest}-".startswith(f"{dashed(child)}-")]
    except OSError:
        return None
    return max(fitting, key=lambda child: len(child.name), default=None)
