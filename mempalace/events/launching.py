"""Running a task with a headless agent: its command and rights, its prompt, and the run itself."""

import shlex
import shutil
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from mempalace import environment
from mempalace.context import Context
from mempalace.errors import PalaceError, UsageError
from mempalace.hosts import headless
from mempalace.masking import mask
from mempalace.records import Json
from mempalace.store.log_records import PROJECT_STREAM

TOOLS = ("event_ack", "patch_submit", "event_list", "artifact_get", "search", "get_drawer")
"""All that a runner is served."""
# Short, so that a task is soon open again if this machine dies. It is renewed while the runner works.
LEASE_SECONDS = 900
_LAST_BYTES, _LAST_CHARACTERS = 20_000, 400


@dataclass(frozen=True)
class Runner:
    command: list[str]
    host: str | None
    """Its program, if that is one to which we can give a server."""
    variables: dict[str, str]
    folder: Path


def prepare(ctx: Context, name: str, task: Json, folder: Path) -> Runner:
    """A runner from the settings keeps the rights that its command gives it. `folder` holds the run's files."""
    is_ours = name in headless.HOSTS and name not in ctx.settings.runners
    if not (command := [name, *_least_rights(name, folder)] if is_ours else ctx.settings.runners.get(name)):
        names = ", ".join(dict.fromkeys([*headless.HOSTS, *ctx.settings.runners]))
        raise UsageError(
            f"There is no runner {name!r}.", f"Choose from {names}, or add it to `runners` in config.json."
        )
    if not (program := shutil.which(str(Path(command[0]).expanduser()))):
        raise PalaceError(
            f"The runner's program {command[0]!r} was not found.", "Install it, or correct `runners`."
        )
    # Absolute, so that it is never looked for in the workspace.
    command = [str(Path(program).absolute()), *command[1:]]
    variables = environment.variables() | {"MEMPALACE_PALACE_PATH": str(ctx.settings.palace)}
    if (host := Path(program).stem.lower()) not in headless.HOSTS:
        return Runner(command, None, variables, folder)
    wings = [task["project"]] if task["stream"].startswith(PROJECT_STREAM) else ctx.scope.wings
    headless.save_caller(folder, ctx.settings, ctx.url, wings)
    command += headless.with_server(host, folder, "runner", alone=is_ours)
    return Runner(command, host, variables | headless.WITHOUT_CAPTURE, folder)


def _least_rights(host: str, folder: Path) -> list[str]:
    """To change the workspace, and run commands in the host's sandbox, which has no network."""
    if host == "codex":
        settings: Json = {"approval_policy": "never", "web_search": "disabled"}
        # A plugin brings servers of its own, and ours would open every wing.
        settings |= {"features.apps": False, "features.plugins": False}
        sandbox = ["--sandbox", "workspace-write", "--skip-git-repo-check"]
        return ["exec", "-", *sandbox, *headless.codex_settings(settings)]
    # Where it has no sandbox, a command needs one of the user's own permission rules.
    boxed = {"enabled": True, "autoAllowBashIfSandboxed": True, "allowUnsandboxedCommands": False}
    return [
        *("--print", "--permission-mode", "acceptEdits", "--tools", "Read,Glob,Grep,Edit,Write,Bash"),
        *headless.claude_settings(folder, {"sandbox": boxed}),
    ]


def prompt(ctx: Context, runner: Runner, task: Json, agent: str) -> str:
    facts = {
        name: task[name] for name in ("task_id", "event_id", "stream", "branch", "base_commit") if task[name]
    }
    if runner.host:
        reporting = (
            "mempalace_search reads the project's memory, and mempalace_event_list, with the task_id as "
            "correlation_id, what has been said of this task. When it is done, call mempalace_event_ack with the "
            f"event_id, {agent} as from_agent, status ready and your result as body. To hand in a diff instead, "
            "call mempalace_patch_submit with the stream, and the task_id as correlation_id."
        )
    else:
        palace = [] if ctx.url else ["--palace", str(ctx.settings.palace)]
        ack = shlex.join(["mempalace", *palace, "logstream", "ack", task["event_id"], "--from-agent", agent])
        reporting = f"When it is done, run: {ack} --status ready --body 'YOUR RESULT'"
    parts = [
        f"You are the agent {agent}. {task['from_agent']} asked for this task, and it is already claimed for you.",
        "\n".join(f"{name}: {value}" for name, value in facts.items()),
        f"Goal:\n{task['goal']}",
        f"Definition of done:\n{task['done']}",
        f"Work in this folder. {reporting}",
        "Nobody can answer questions. If you cannot do it, give the status blocked or failed, and say why.\n",
    ]
    return "\n\n".join(parts)


def run(runner: Runner, workspace: Path, text: str, renew: Callable[[], None]) -> int:
    """The runner's exit status. No word of the task goes into its arguments, and there is no shell."""
    with (
        headless.running(runner.command, text, runner.folder, workspace, runner.variables) as child,
        headless.said(runner.folder).open(encoding="utf-8", errors="replace") as output,
    ):
        renewed = time.monotonic()
        for _ in headless.watch(child):
            # To standard error, which leaves standard output for our own report.
            print(output.read(), end="", file=sys.stderr, flush=True)
            if time.monotonic() > renewed + LEASE_SECONDS / 3:
                renewed = time.monotonic()
                renew()
        return child.returncode


def last_words(runner: Runner) -> str:
    said = headless.said(runner.folder)
    with said.open("rb") as output:
        output.seek(max(said.stat().st_size - _LAST_BYTES, 0))
        # Masked before it is cut, since part of a secret would pass.
        masked = mask(output.read().decode(errors="replace"))[0]
    return " ".join(masked.split())[-_LAST_CHARACTERS:]
