"""Running a task with a headless agent: the checks before, and the command itself."""

import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from mempalace import environment
from mempalace.config import Settings
from mempalace.errors import PalaceError, UsageError
from mempalace.records import Json

# Both read their prompt from standard input.
_KNOWN_RUNNERS = {"claude": ["claude", "--print"], "codex": ["codex", "exec", "-"]}
_GRACE_SECONDS = 10
# Short, so that a task is soon open again if this machine dies. It is renewed while the runner works.
LEASE_SECONDS = 900


def runner_command(settings: Settings, name: str) -> list[str]:
    runners = _KNOWN_RUNNERS | settings.runners
    if not (command := runners.get(name)):
        raise UsageError(
            f"There is no runner {name!r}.",
            f"Choose from {', '.join(runners)}, or add it to `runners` in config.json.",
        )
    if not (program := shutil.which(Path(command[0]).expanduser())):
        raise PalaceError(
            f"The runner's program {command[0]!r} was not found.", "Install it, or correct `runners`."
        )
    # Absolute, so that it is never looked for in the workspace.
    return [str(Path(program).absolute()), *command[1:]]


def check_workspace(workspace: Path, base_commit: str | None) -> None:
    """A task that names no commit may also run in a folder that git does not manage."""
    if not workspace.is_dir():
        raise UsageError(f"The workspace {workspace} is not a folder.", "Give the project's folder.")
    if not base_commit and not any((folder / ".git").exists() for folder in (workspace, *workspace.parents)):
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


def prompt(task: Json, agent: str, how_to_report: str) -> str:
    facts = {
        name: task[name] for name in ("task_id", "event_id", "stream", "branch", "base_commit") if task[name]
    }
    parts = [
        f"You are the agent {agent}. {task['from_agent']} asked for this task, and it is already claimed for you.",
        "\n".join(f"{name}: {value}" for name, value in facts.items()),
        f"Goal:\n{task['goal']}",
        f"Definition of done:\n{task['done']}",
        f"Report through the mempalace tools, as {agent}. {how_to_report}\n",
    ]
    return "\n\n".join(parts)


def run(settings: Settings, command: list[str], workspace: Path, text: str, renew: Callable[[], None]) -> int:
    """The runner's exit status. No word of the task goes into its arguments, and there is no shell."""
    variables = environment.variables() | {"MEMPALACE_PALACE_PATH": str(settings.palace)}  # where it reports
    with tempfile.TemporaryFile() as given:  # a pipe would fill up if the runner never read it
        given.write(text.encode())
        given.seek(0)
        # Its output goes to standard error, which leaves standard output for our own report.
        child = subprocess.Popen(command, cwd=workspace, env=variables, stdin=given, stdout=sys.__stderr__)
    try:
        while True:
            with suppress(subprocess.TimeoutExpired):
                return child.wait(LEASE_SECONDS / 3)
            renew()
    finally:
        child.terminate()
        try:
            child.wait(_GRACE_SECONDS)
        except subprocess.TimeoutExpired:
            child.kill()


def _git(workspace: Path, *arguments: str) -> str:
    try:
        done = subprocess.run(
            ["git", *arguments], cwd=workspace, capture_output=True, stdin=subprocess.DEVNULL
        )
    except FileNotFoundError:
        raise PalaceError("git was not found, so the workspace cannot be checked.", "Install git.") from None
    if done.returncode:
        cause = done.stderr.decode(errors="replace").strip().partition("\n")[0]
        raise PalaceError(
            f"git cannot read the workspace: {cause}", "Give a checkout of the task's repository."
        )
    return done.stdout.decode(errors="replace").strip()
