"""A review of what the palace holds. For whether the installation works, there is `doctor`."""

from typing import Annotated, NotRequired, TypedDict

from pydantic import Field

from mempalace.context import Context
from mempalace.ops.registry import operation
from mempalace.upkeep.audit import AuditFinding, findings


class Audit(TypedDict):
    ok: bool
    score: int
    findings: NotRequired[list[AuditFinding]]


@operation(local=True, tool=False, command="audit")
def audit(ctx: Context, fail_under: Annotated[float, Field(ge=0, le=100)] = 0, quiet: bool = False) -> Audit:
    """Find clashing facts, look-alike names, dead tunnels and the like, and score the palace out of 100.

    Args:
        fail_under: Exit 1 if the score is lower than this.
        quiet: Give only the score.
    """
    found = findings(ctx)
    score = 100 - sum(finding["points"] for finding in found)
    report: Audit = {"ok": score >= fail_under, "score": score}
    return report if quiet else {**report, "findings": found}
