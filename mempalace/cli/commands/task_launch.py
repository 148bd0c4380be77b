"""Claim a task and run an agent on it, in a workspace that is clean and at the task's commit."""

import argparse
from pathlib import Path

from mempalace.cli import running, terminal
from mempalace.context import Context
from mempalace.errors import NotFoundError, PalaceError, UsageError
from mempalace.events import launching
from mempalace.records import Json
from mempalace.store import tasks


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("task_id", metavar="TASK_ID", help="As `mempalace task list` shows it.")
    parser.add_argument(
        "--runner", required=True, help="Either claude, codex, or a name from `runners` in config.json."
    )
    parser.add_argument(
        "--workspace", required=True, type=Path, metavar="DIR", help="Where the runner works."
    )
    parser.add_argument("--agent", help="The worker's name. Default: the agent that the task is for.")
    parser.add_argument("--json", action="store_true", help="Print JSON.")


def run(ctx: Context, options: argparse.Namespace) -> int:
    command = launching.runner_command(ctx.settings, options.runner)
    task = _present(ctx, options.task_id)
    agent, workspace = _worker(task, options.agent), options.workspace.expanduser().absolute()
    launching.check_workspace(workspace, task["base_commit"])
    claim = {"task_id": task["task_id"], "agent": agent, "lease_seconds": launching.LEASE_SECONDS}
    claimed = running.call(ctx, "task_claim", claim)
    if claimed["renewed"]:
        raise PalaceError(
            f"{agent} is already at work on this task.", "Wait for it, or ack the task as open."
        )

    def renew() -> None:
        try:
            if _is_held(ctx, task, agent):
                running.call(ctx, "task_claim", claim)
        except PalaceError as error:
            terminal.warn(f"The lease was not renewed: {error}")

    text = launching.prompt(task, agent, claimed["next"])
    try:
        code = launching.run(ctx.settings, command, workspace, text, renew)
    except (OSError, KeyboardInterrupt):
        _record(ctx, task, agent, options.runner, None)
        raise
    _record(ctx, task, agent, options.runner, code)
    status = _present(ctx, task["task_id"])["status"]
    report = {"success": code == 0, "task_id": task["task_id"], "exit_code": code, "status": status}
    terminal.show("task_launch", report, as_json=options.json)
    running.catch_up(ctx, briefly=True)
    return int(code != 0)


def _present(ctx: Context, task_id: str) -> Json:
    found: list[Json] = running.call(ctx, "task_list", {"task_id": task_id})["tasks"]
    if not task_id.strip() or not found:
        raise NotFoundError(f"There is no task {task_id[:80]!r}.", "`mempalace task list` shows them.")
    return found[0]


def _worker(task: Json, asked: str | None) -> str:
    if task["to_agent"] in (None, "*"):
        if not asked:
            raise UsageError("This task is for any agent.", "Name the worker with --agent.")
        return asked
    if asked not in (None, task["to_agent"]):
        raise UsageError(f"This task is for {task['to_agent']}, not {asked}.", "Leave --agent out.")
    return str(task["to_agent"])


def _is_held(ctx: Context, task: Json, agent: str) -> bool:
    now = _present(ctx, task["task_id"])
    return (now["status"], now["claimed_by"]) == ("claimed", agent)


def _record(ctx: Context, task: Json, agent: str, runner: str, code: int | None) -> None:
    """Where the runner reported nothing, its exit decides. One that was stopped gives the task back."""
    if code is None:
        status, ending = "open", "did not finish"
    else:
        status, ending = "failed" if code else "ready", f"exited with status {code}"
    event = {
        "type": "task.exit",
        "stream": task["stream"],
        "room": tasks.ROOM,
        "from_agent": agent,
        "to_agent": task["from_agent"],
        "correlation_id": task["task_id"],
        "status": status if _is_held(ctx, task, agent) else None,
        "body": f"The runner {runner} {ending}.",
        "metadata": {"runner": runner, "exit_code": code},
    }
    running.call(ctx, "event_append", event)
