"""The notes that Claude Code keeps for a project, in `memory/` beside its transcripts."""

import re
from contextlib import suppress
from pathlib import Path

from mempalace.ingest.projects import undashed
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
    if sessions.parent.name != "projects" or "-" not in sessions.name[:2]:
        return None
    drive, _, rest = sessions.name.partition("-")
    root, rest = (Path(f"{drive}:/"), rest.removeprefix("-")) if drive else (Path("/"), rest)
    return undashed(root, rest, lambda name: re.sub("[^A-Za-z0-9]", "-", name))
