"""Whether a draft is true to the record."""

from dataclasses import replace

from mempalace.context import Context
from mempalace.errors import UsageError
from mempalace.ops.arguments import Query
from mempalace.ops.registry import operation
from mempalace.recall.verify.reports import CheckedClaim, Verification
from mempalace.store import facts


@operation(core=True, command="verify", positional=("text",))
def verify(ctx: Context, text: Query, wing: str | None = None, as_of: str | None = None) -> Verification:
    """Check a draft's figures, dates, names and quotations against the drawers.

    Each claim is supported, outdated, contradicted or unsupported.
    """
    from mempalace.recall.verify.checking import check
    from mempalace.recall.verify.claims import read_claims

    scope = ctx.narrowed(wing, as_of=as_of)
    with ctx.db.snapshot():
        calendar = ctx.calendar(scope)
        calendar = replace(calendar, today=ctx.span(as_of, wing).last) if as_of else calendar
        visible = facts.scope_for(ctx.scope, wing).narrowed(before=scope.before)
        checked = [(claim, check(ctx, scope, visible, claim)) for claim in read_claims(text, calendar)]
    if not checked:
        raise UsageError("The text makes no claim.", "Give whole sentences.")
    claims = [
        CheckedClaim(
            claim=claim.text,
            status=f.status,
            quote=f.quote,
            date=f.date,
            drawer_id=f.drawer_id,
            reason=f.reason,
        )
        for claim, f in checked
    ]
    return {"ok": all(claim["status"] == "supported" for claim in claims), "claims": claims}
