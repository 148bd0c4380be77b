"""The folder that a task is done in: whether it is fit to start from, and what a run changed there."""

import os
import subprocess
from contextlib import suppress
from pathlib import Path

from mempalace.errors import PalaceError, UsageError
from mempalace.records import well_formed

Snapshot = dict[str, tuple[int, int]]
"""Each file's size and time of change."""


def check(workspace: Path, base_commit: str | None) -> None:
    """A task that names no commit may also run in a folder that git does not manage."""
    if not workspace.is_dir():
        raise UsageError(f"The workspace {workspace} is not a folder.", "Give the project's folder.")
    if not base_commit and not _is_in_git(workspace):
        return
    if changed := _git(workspace, "status", "--porcelain", "--untracked-files=normal").splitlines():
        raise PalaceError(
            f"The workspace has uncommitted changes, such as {changed[0].split(maxsplit=1)[1]}.",
            "Commit or stash them, or use a fresh `git worktree`.",
        )
    if base_commit and not (head := _git(workspace, "rev-parse", "HEAD")).startswith(base_commit.lower()):
        raise PalaceError(
            f"The workspace is at {head[:12]}, but the task starts from {base_commit}.",
            "Check that commit out.",
        )


def snapshot(workspace: Path) -> Snapshot:
    """Without what git ignores, such as the caches that a test run leaves."""
    names = []
    if _is_in_git(workspace):
        names = _git(workspace, "ls-files", "-z", "--cached", "--others", "--exclude-standard").split("\0")[
            :-1
        ]
    if not (names or (workspace / ".git").exists()):  # also a folder that a repository above it ignores
        paths = (path.relative_to(workspace) for path in workspace.rglob("*") if not path.is_dir())
        names = [path.as_posix() for path in paths if ".git" not in path.parts]
    files = {}
    for name in names:
        with suppress(OSError):  # git also lists what was deleted
            stat = (workspace / name).lstat()
            files[name] = (stat.st_size, stat.st_mtime_ns)
    return files


def changed_since(before: Snapshot, workspace: Path) -> list[str]:
    return sorted({well_formed(name) for name, _ in before.items() ^ snapshot(workspace).items()})


def _is_in_git(workspace: Path) -> bool:
    return any((folder / ".git").exists() for folder in (workspace, *workspace.parents))


def _git(workspace: Path, *arguments: str) -> str:
    # That setting names a program, and a runner may have written it.
    command = ["git", "-c", "core.fsmonitor=false", *arguments]
    try:
        done = subprocess.run(command, cwd=workspace, capture_output=True, stdin=subprocess.DEVNULL)
    except FileNotFoundError:
        raise PalaceError("git was not found, so the workspace cannot be checked.", "Install git.") from None
    if done.returncode:
        cause = done.stderr.decode(errors="replace").strip().partition("\n")[0]
        raise PalaceError(
            f"git cannot read the workspace: {cause}", "Give a checkout of the task's repository."
        )
    return os.fsdecode(done.stdout)
