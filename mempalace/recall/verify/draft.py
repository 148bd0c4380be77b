"""Checking a whole draft, within bounds on the time and on the size of the reply."""

import json

from mempalace.context import Context
from mempalace.errors import PalaceError
from mempalace.models.entailment import Entailment, keeper
from mempalace.recall.verify.checking import check
from mempalace.recall.verify.claims import Claim, Finding
from mempalace.recall.verify.reports import CheckedClaim, Verification
from mempalace.store.scope import Scope

MOST_CLAIMS = 50
MOST_CHARACTERS = 24_000
_BY_RULES = "Checked by wording alone, so a true claim in other words comes out as unsupported."


def model_or_hint(ctx: Context) -> tuple[Entailment | None, str | None]:
    if not ctx.settings.verify_model:
        return None, f"{_BY_RULES} The setting `verify_model` is off."
    try:
        return keeper().model(), None
    except PalaceError as error:
        return None, f"{_BY_RULES} {error}"


def check_draft(ctx: Context, scope: Scope, fact_scope: Scope, claims: list[Claim]) -> Verification:
    model, hint = model_or_hint(ctx)
    checked: list[CheckedClaim] = []
    size = 0
    with ctx.db.snapshot():
        for claim in claims[:MOST_CLAIMS]:
            checked.append(_report(claim, check(ctx, scope, fact_scope, claim, model)))
            size += len(json.dumps(checked[-1], ensure_ascii=False))
            if size >= MOST_CHARACTERS:
                break
    rest = claims[len(checked) :]
    result = Verification(
        ok=not rest and all(one["status"] == "supported" for one in checked), claims=checked
    )
    hints = [hint] if hint else []
    if rest:
        result["left_out"] = {"claims": len(rest), "starting_with": rest[0].written[:200]}
        hints.append(
            f"Only the first {len(checked)} of {len(claims)} claims were checked. Verify the rest apart."
        )
    if any("later" in one for one in checked):
        hints.append("Read each `later` passage: it came after the evidence, and may have changed it.")
    if hints:
        result["hint"] = " ".join(hints)
    return result


def _report(claim: Claim, finding: Finding) -> CheckedClaim:
    status, quote, date, drawer_id, reason, later = finding
    report = CheckedClaim(
        claim=claim.written, status=status, quote=quote, date=date, drawer_id=drawer_id, reason=reason
    )
    if later:
        report["later"] = list(later)
    return report
