"""Controlling what hooks capture, and seeing what they did."""

import time
from pathlib import Path
from typing import Literal, NotRequired, TypedDict, cast

from mempalace.capture.drain import Drain
from mempalace.capture.reports import InboxSummary, inbox_summary
from mempalace.config import load_settings, save_settings
from mempalace.context import Context
from mempalace.errors import PalaceError
from mempalace.files import absolute
from mempalace.inbox import Inbox, instant
from mempalace.ingest.excluding import expanded
from mempalace.ops import route
from mempalace.ops.registry import operation
from mempalace.records import Json, name_key

_WAIT_FOR_WORKER_SECONDS = 60
_NOT_COUNTED = "Turns are not counted for a caller who is limited to some wings."


class HookValues(TypedDict):
    enabled: bool
    actions: bool
    auto_save: bool
    silent_save: bool
    desktop_toast: bool
    recall_on_prompt: bool
    exclude: list[str]


class HookReport(TypedDict):
    success: bool
    settings: HookValues
    updated: NotRequired[list[str]]


@operation(writes=True, destroys=True, idempotent=True, local=True, runs_here=True, command="hook settings")
def hook_settings(
    ctx: Context,
    silent_save: bool | None = None,
    desktop_toast: bool | None = None,
    recall_on_prompt: bool | None = None,
    actions: bool | None = None,
) -> HookReport:
    """Show or change how hooks behave.

    Args:
        silent_save: False also asks the agent for a checkpoint every 15 turns.
        desktop_toast: Have the host show a notice when a turn is captured.
        recall_on_prompt: Add strong keyword evidence to each prompt.
        actions: Also capture what a turn did: commands, errors, changed files, plans.
    """
    given = {"silent_save": silent_save, "desktop_toast": desktop_toast, "recall_on_prompt": recall_on_prompt}
    given["actions"] = actions
    return _change(ctx, {name: value for name, value in given.items() if value is not None})


@operation(writes=True, local=True, runs_here=True, tool=False, command="hook pause")
def pause_capture(ctx: Context) -> HookReport:
    """Stop capturing turns. Those taken meanwhile are not filed later."""
    return _change(ctx, {"auto_save": False})


@operation(writes=True, local=True, runs_here=True, tool=False, command="hook resume")
def resume_capture(ctx: Context) -> HookReport:
    """Capture turns again."""
    return _change(ctx, {"auto_save": True})


@operation(
    writes=True,
    local=True,
    runs_here=True,
    whole_palace=True,
    tool=False,
    command="hook exclude",
    positional=("project",),
)
def exclude_project(ctx: Context, project: str, remove: bool = False) -> HookReport:
    """Never capture a project's turns. What is already filed stays.

    Args:
        project: A folder, with all that is under it, or a wing.
        remove: Capture it again.
    """
    path = Path(expanded(project))
    is_folder = path.is_dir() or path.name != project  # It may not exist yet.
    rule = str(absolute(project)) if is_folder else project
    rules = load_settings().hooks.exclude
    if not remove:
        return _change(ctx, {"exclude": list(dict.fromkeys([*rules, rule]))})
    others = [one for one in rules if str(Path(expanded(one))) != rule and name_key(one) != name_key(project)]
    if others == rules:
        raise PalaceError(f"{rule} is not excluded.", "`mempalace hook settings` shows what is.")
    return _change(ctx, {"exclude": others})


class Drained(InboxSummary):
    success: bool
    filed: int


@operation(writes=True, local=True, runs_here=True, whole_palace=True, tool=False, command="hook drain")
def drain_inbox(ctx: Context, retry: bool = False) -> Drained:
    """File what hooks have queued. They see to this themselves, unless something stands in the way.

    Args:
        retry: Try again what failed, and clear the record of failures.
    """
    inbox, drain = Inbox(ctx.settings.palace), Drain(route.routed(ctx))  # where hooks would have sent it
    if retry:
        inbox.retry()
    deadline = time.monotonic() + _WAIT_FOR_WORKER_SECONDS
    drain.run()
    while inbox.waiting() and not drain.blocked and time.monotonic() < deadline:
        time.sleep(0.2)
        drain.run()
    if drain.blocked:
        raise drain.blocked
    summary = inbox_summary(ctx)
    return {"success": not summary["waiting"], "filed": drain.filed, **summary}


class FiledAway(TypedDict):
    status: Literal["ok", "quiet"]
    message: str
    count: int
    timestamp: str | None
    waiting: NotRequired[int]
    failed: NotRequired[int]


@operation(writes=True, idempotent=True, local=True, runs_here=True)
def memories_filed_away(ctx: Context) -> FiledAway:
    """How many turns hooks have filed since this was last asked."""
    inbox = Inbox(ctx.settings.palace)
    unreported = {}
    if ctx.scope.wings is None:  # the count is of every wing's turns
        unreported = inbox.read_state("unreported")
        inbox.clear_state("unreported")
    count, summary = unreported.get("count", 0), inbox_summary(ctx)
    report: FiledAway = {
        "status": "ok" if count else "quiet",
        "message": f"Turns filed since the last check: {count or 'none'}."
        if ctx.scope.wings is None
        else _NOT_COUNTED,
        "count": count,
        "timestamp": instant(unreported.get("at")),
    }
    for key in ("waiting", "failed"):
        if summary[key]:
            report[key] = summary[key]
    return report


def _change(ctx: Context, changes: Json) -> HookReport:
    before = load_settings().hooks.model_dump()
    if changes:
        save_settings({"hooks": changes})
    after = load_settings().hooks.model_dump()
    for name, value in changes.items():
        if after[name] != value:
            raise PalaceError(
                f"hooks.{name} was saved, but MEMPALACE_HOOKS_{name.upper()} overrides it.",
                "Unset the variable.",
            )
    updated = [name for name in changes if before[name] != after[name]]
    after["exclude"] = list(filter(ctx.scope.allows, after["exclude"]))  # the others name other projects
    report: HookReport = {"success": True, "settings": cast(HookValues, after)}
    return {**report, "updated": updated} if changes else report
