"""A host is a list of parts, each of which knows how to add itself to one file and take itself out."""

import os
import shutil
import sqlite3
import stat
import sys
import time
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Self

from mempalace import environment
from mempalace.errors import PalaceError
from mempalace.files import remove, write_atomically
from mempalace.hosts import json_text
from mempalace.hosts.launch import Launch
from mempalace.hosts.parts import Part, read
from mempalace.hosts.permissions import Permission
from mempalace.hosts.trials import Command
from mempalace.store import host_databases

# For a linked file, which is emptied where any other would be deleted.
_EMPTY = {".json": "{}\n", ".yml": "[]\n"}


@dataclass(frozen=True)
class Change:
    """What would happen to one file. Empty text stands for no file."""

    path: Path
    purposes: list[str]
    before: str
    after: str
    ours: bool

    def apply(self) -> Path | None:
        """Gives the backup, if one was needed. A link stays a link, and the file keeps its permissions."""
        target = self.path.resolve()
        backup = None
        mode = stat.S_IMODE(target.stat().st_mode) if target.exists() else 0o600
        if self.before and self.after:
            stamp = time.strftime("%Y%m%d-%H%M%S")
            backup = self.path.with_name(f"{self.path.name}.mempalace-{stamp}.bak")
            if not backup.exists():
                shutil.copy2(target, backup)
        if self.after or self.path.is_symlink():
            write_atomically(target, self.after or _EMPTY.get(self.path.suffix, ""))
            target.chmod(mode)
        else:
            remove(target)
            if self.ours and "mempalace" in target.parent.name and not any(target.parent.iterdir()):
                target.parent.rmdir()
        return backup


@dataclass(frozen=True)
class Host:
    name: str
    """As `--harness` and `init --host` spell it."""
    title: str
    folder: Path
    """The host counts as installed when this exists, or `program` is on the PATH."""
    parts: list[Part]
    program: str | None = None
    transcripts: dict[Path, str] = field(default_factory=dict)
    """Folders of past sessions, each with the pattern that finds them."""
    next_step: str = "Restart it."
    permissions: list[Permission] = field(default_factory=list)
    """How it is told not to ask before a reading tool. Connecting leaves these alone."""
    is_desktop_app: bool = False
    reads_comments: bool = True
    """In its JSON files."""

    def is_installed(self) -> bool:
        return self.folder.is_dir() or bool(self.program and shutil.which(self.program))

    def is_connected(self) -> bool:
        """Whether it has been given the first of its parts, by any installation of ours."""
        first = self.parts[0]
        try:
            return first.is_in(read(first.path))
        except PalaceError:
            return False

    def allowing(self, tools: tuple[str, ...]) -> Self:
        """With the parts that allow those tools, and no others."""
        return replace(self, parts=[part for one in self.permissions for part in one.parts(tools)])

    def commands(self) -> list[Command]:
        """What its files, as they stand, make it run of ours."""
        commands = []
        for part in self.parts:
            with suppress(PalaceError):  # `check` names a file that cannot be read.
                commands += part.commands(read(part.path))
        return commands

    def apart_from(self, others: Iterable[Self]) -> Self:
        """Without the files that the others use too, such as the skill."""
        shared = {part.path for other in others for part in other.parts}
        return replace(self, parts=[part for part in self.parts if part.path not in shared])

    def plan(self, launch: Launch | None) -> list[Change]:
        """What connecting would change or, without a `launch`, disconnecting. One bad file refuses it all."""
        changes = []
        concerned = self.parts if launch else [*self.allowing(()).parts, *self.parts]
        for path in dict.fromkeys(part.path for part in concerned):
            parts = [part for part in concerned if part.path == path]
            before = after = read(path)
            purposes = []
            for part in parts:
                text = part.add(after, self.name, launch) if launch else part.remove(after)
                if text != after:
                    purposes.append(part.purpose)
                after = text
            if after == before:
                continue
            if before and not (os.access(path, os.W_OK) and path.stat().st_mode & stat.S_IWUSR):
                raise PalaceError(
                    f"{path} is read-only.", "Make it writable, or edit it as docs/hosts.md shows."
                )
            changes.append(Change(path, purposes, before, after, all(part.whole_file for part in parts)))
        return changes

    def apply(self, launch: Launch | None) -> list[Path]:
        """Plans afresh, since a running host may have saved its settings meanwhile. Gives the backups."""
        try:
            return [backup for change in self.plan(launch) if (backup := change.apply())]
        except OSError as error:
            raise PalaceError(
                f"Cannot change {self.title}'s files: {error}.", "Check their permissions."
            ) from None

    def check(self, launch: Launch) -> list[str]:
        """What is wrong with its registration, in words."""
        try:
            changes = self.plan(launch)
        except PalaceError as error:
            return [str(error)]
        return [
            f"{change.path}: missing or out of date: {', '.join(change.purposes)}. Run `mempalace init`."
            for change in changes
        ]

    def passes_over(self) -> str | None:
        """In words, a file that we can edit and the host itself cannot read."""
        for path in dict.fromkeys(part.path for part in self.parts if part.path.suffix == ".json"):
            if not (self.reads_comments or json_text.is_plain(read(path))):
                return f"{self.title} ignores all of {path} until it is plain JSON, without comments or spare commas."
        return None

    def sessions(self) -> list[Path]:
        files = (
            path for folder, pattern in self.transcripts.items() for path in sorted(folder.glob(pattern))
        )
        return [session for path in files for session in _sessions_in(path)]


def _sessions_in(path: Path) -> list[Path]:
    try:
        return host_databases.sessions(path) if host_databases.is_database(path) else [path]
    except (OSError, sqlite3.Error):
        return [path / "unread"]  # Whoever reads this one is told why.


def home_folder(variable: str, default: str) -> Path:
    """A host's folder, which its own variable can move."""
    return Path(environment.variable(variable) or Path.home() / default).expanduser().absolute()


def app_folder(name: str) -> Path:
    """Where a desktop app keeps its settings."""
    if sys.platform == "darwin":
        return Path.home() / "Library" / "Application Support" / name
    if sys.platform == "win32":
        return home_folder("APPDATA", "AppData/Roaming") / name
    return home_folder("XDG_CONFIG_HOME", ".config") / name
