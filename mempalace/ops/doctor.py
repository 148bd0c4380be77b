"""Checking a palace and its surroundings, and repairing them."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from mempalace.context import Context
from mempalace.drawers import filing
from mempalace.errors import PalaceError
from mempalace.ops.registry import operation
from mempalace.records import Json
from mempalace.store import drawers
from mempalace.store.scope import Scope

if TYPE_CHECKING:
    from mempalace.upkeep.doctor import Finding


@operation(writes="fix", local=True, tool=False, command="doctor")
def doctor(ctx: Context, fix: bool = False) -> Json:
    """Check the database, index, model, permissions, hosts and inbox, and name each fault's remedy.

    Args:
        fix: Repair what can be repaired without losing anything.
    """
    from mempalace.upkeep.doctor import checks

    findings: dict[str, Json] = {}
    for name, check, needs_database in checks(ctx, partial(_refile, ctx)):
        if not needs_database or findings["database"]["status"] == "ok":
            ctx.progress(0, 0, f"Checking: {name}")
            findings[name] = {"check": name} | _examine(check, fix)
    return {
        "ok": all(one["status"] != "problem" for one in findings.values()),
        "findings": [*findings.values()],
    }


def _examine(check: Callable[[], "Finding"], fix: bool) -> Json:
    try:
        found, fixed = check(), {}
        if fix and found.repair:
            found.repair()
            # Only a second look can say that it worked.
            fault, found = found.message, check()
            fixed = {"fixed": fault} if found.status == "ok" else {}
    except PalaceError as error:
        return {"status": "problem", "message": error.message, "remedy": error.hint}
    except OSError as error:
        return {"status": "problem", "message": f"{error}.", "remedy": "Check that path's permissions."}
    return (
        {"status": found.status, "message": found.message}
        | ({"remedy": found.remedy} if found.remedy else {})
        | fixed
    )


def _refile(ctx: Context, drawer_id: str) -> None:
    with ctx.db.transaction():
        if drawer := drawers.get(ctx.db, Scope(), drawer_id):
            filing.store(ctx, drawer, "repair")
