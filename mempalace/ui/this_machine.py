"""What the page tells of the machine that it runs on. No agent needs it, so it is in no registry."""

import shlex
import subprocess
import sys
from typing import NotRequired, TypedDict

from mempalace.capture.reports import InboxSummary, inbox_summary
from mempalace.config import load_settings
from mempalace.context import Context
from mempalace.upkeep.backups import chore, copies, examining, making

_MOST_FAILURES = 200


class Backups(TypedDict):
    on: bool
    newest: str | None
    problem: str | None
    message: str


class Machine(TypedDict):
    command: str
    """How a command must begin in order to reach this palace."""
    only_wings: list[str] | None
    capture: InboxSummary
    capturing: bool
    backups: NotRequired[Backups]


def this_machine(ctx: Context) -> Machine:
    configured = load_settings()
    is_named = ctx.settings.palace.resolve() != configured.palace.resolve() or ctx.url != configured.url
    join = subprocess.list2cmdline if sys.platform == "win32" else shlex.join
    report = Machine(
        command=join(["mempalace", "--palace", str(ctx.settings.palace)]) if is_named else "mempalace",
        only_wings=None if ctx.scope.wings is None else sorted(ctx.scope.wings),
        capture=inbox_summary(ctx, _MOST_FAILURES),
        capturing=configured.hooks.enabled and configured.hooks.auto_save,
    )
    # A backup holds every wing, and a team server makes its own.
    if ctx.scope.wings is None and not ctx.url:
        report["backups"] = Backups(
            on=making.is_on(ctx),
            newest=next((copy.made.isoformat() for copy in copies.daily(ctx)), None),
            problem=chore.last_problem(ctx),
            message=examining.backups(ctx).message,
        )
    return report
