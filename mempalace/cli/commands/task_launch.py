"""Claim a task and run an agent on it, in a workspace that is clean and at the task's commit."""

import argparse
import tempfile
from pathlib import Path

from mempalace.cli import running, terminal
from mempalace.cli.parser import as_path
from mempalace.context import Context
from mempalace.errors import NotFoundError, PalaceError, UsageError
from mempalace.events import launching, workspace
from mempalace.records import Json
from mempalace.store import tasks

_FILES_IN_WORDS, _FILES_RECORDED = 5, 100


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("task_id", metavar="TASK_ID", help="As `mempalace task list` shows it.")
    parser.add_argument(
        "--runner", required=True, help="Either claude, codex, or a name from `runners` in config.json."
    )
    parser.add_argument(
        "--workspace", required=True, type=as_path, metavar="DIR", help="Where the runner works."
    )
    parser.add_argument("--agent", help="The worker's name. Default: the agent that the task is for.")
    parser.add_argument("--json", action="store_true", help="Print JSON.")


def run(ctx: Context, options: argparse.Namespace) -> int:
    with tempfile.TemporaryDirectory(prefix="mempalace-task-", ignore_cleanup_errors=True) as scratch:
        task = _present(ctx, options.task_id)
        runner = launching.prepare(ctx, options.runner, task, Path(scratch))
        report = _launch(ctx, options, task, runner)
    terminal.show("task_launch", report, as_json=options.json)
    running.catch_up(ctx, briefly=True)
    return int(not report["success"])


def _launch(ctx: Context, options: argparse.Namespace, task: Json, runner: launching.Runner) -> Json:
    agent, folder = _worker(task, options.agent), options.workspace.absolute()
    workspace.check(folder, task["base_commit"])
    before = workspace.snapshot(folder)
    claim = {"task_id": task["task_id"], "agent": agent, "lease_seconds": launching.LEASE_SECONDS}
    if running.call(ctx, "task_claim", claim)["renewed"]:
        raise PalaceError(
            f"{agent} is already at work on this task.", "Wait for it, or ack the task as open."
        )

    def renew() -> None:
        try:
            if _is_held(ctx, task, agent):
                running.call(ctx, "task_claim", claim)
        except PalaceError as error:
            terminal.warn(f"The lease was not renewed: {error}")

    try:
        code = launching.run(runner, folder, launching.prompt(ctx, runner, task, agent), renew)
        changed = workspace.changed_since(before, folder)
    except (OSError, PalaceError, KeyboardInterrupt):
        ending = f"The runner {options.runner} did not finish."
        _record(ctx, task, agent, "open", ending, {"runner": options.runner, "exit_code": None})
        raise
    account = f"The runner {options.runner} exited with status {code}."
    has_done_nothing = not changed and _is_held(ctx, task, agent)
    if changed:
        more = f" and {len(changed) - _FILES_IN_WORDS:,} more" if changed[_FILES_IN_WORDS:] else ""
        account += f" It changed {', '.join(changed[:_FILES_IN_WORDS])}{more}."
    elif has_done_nothing:
        account += " It changed no file and reported nothing."
    has_failed = bool(code) or has_done_nothing
    if has_failed and (words := launching.last_words(runner)):
        account += f" Its last words: {words}"
    facts = {"exit_code": code, "changed_files": changed[:_FILES_RECORDED]}
    verdict = "failed" if has_failed else "ready"
    account = _record(ctx, task, agent, verdict, account, {"runner": options.runner, **facts})
    status = _present(ctx, task["task_id"])["status"]
    success = code == 0 and status in ("ready", "applied")
    return {"success": success, "task_id": task["task_id"], "status": status, "account": account, **facts}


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


def _record(ctx: Context, task: Json, agent: str, status: str, account: str, metadata: Json) -> str:
    """The status holds only if the runner gave none itself. Gives the account as it was stored."""
    event = {
        "type": "task.exit",
        "stream": task["stream"],
        "room": tasks.ROOM,
        "from_agent": agent,
        "to_agent": task["from_agent"],
        "correlation_id": task["task_id"],
        "status": status if _is_held(ctx, task, agent) else None,
        "body": account,
        "metadata": metadata,
    }
    return str(running.call(ctx, "event_append", event)["event"]["body"])
