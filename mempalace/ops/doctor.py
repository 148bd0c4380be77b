"""Checking a palace and its surroundings, and repairing them."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Literal, NotRequired, TypedDict

from mempalace.context import Context
from mempalace.drawers import filing
from mempalace.errors import PalaceError
from mempalace.ops.registry import operation
from mempalace.store import drawers
from mempalace.store.scope import Scope

if TYPE_CHECKING:
    from mempalace.upkeep.findings import Finding


class Examined(TypedDict):
    check: str
    status: Literal["ok", "warning", "problem"]
    message: str
    remedy: NotRequired[str]
    fixed: NotRequired[str]


class Diagnosis(TypedDict):
    ok: bool
    findings: list[Examined]


@operation(writes="fix", local=True, runs_here=True, whole_palace=True, tool=False, command="doctor")
def doctor(ctx: Context, fix: bool = False) -> Diagnosis:
    """Check the database, index, model, permissions, hosts and inbox, and name each fault's remedy.

    Args:
        fix: Repair what can be repaired without losing anything.
    """
    from mempalace.upkeep.doctor import checks

    findings: dict[str, Examined] = {}
    for name, check, needs_database in checks(ctx, partial(_refile, ctx)):
        if not needs_database or findings["database"]["status"] == "ok":
            ctx.progress(0, 0, f"Checking: {name}")
            findings[name] = _examine(name, check, fix)
    return {
        "ok": all(one["status"] != "problem" for one in findings.values()),
        "findings": [*findings.values()],
    }


def _examine(name: str, check: Callable[[], "Finding"], fix: bool) -> Examined:
    try:
        found, fixed = check(), None
        if fix and found.repair:
            found.repair()
            # Only a second look can say that it worked.
            fault, found = found.message, check()
            fixed = fault if found.status == "ok" else None
    except PalaceError as error:
        return {"check": name, "status": "problem", "message": error.message, "remedy": error.hint}
    except OSError as error:
        return {
            "check": name,
            "status": "problem",
            "message": f"{error}.",
            "remedy": "Check that path's permissions.",
        }
    report: Examined = {"check": name, "status": found.status, "message": found.message}
    if found.remedy:
        report["remedy"] = found.remedy
    return {**report, "fixed": fixed} if fixed else report


def _refile(ctx: Context, drawer_id: str) -> None:
    with ctx.db.transaction():
        if drawer := drawers.get(ctx.db, Scope(), drawer_id):
            filing.store(ctx, drawer, "repair")
