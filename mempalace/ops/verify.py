"""Whether a draft is true to the record."""

from dataclasses import replace

from mempalace.context import Context
from mempalace.errors import UsageError
from mempalace.ops.arguments import Query
from mempalace.ops.registry import operation
from mempalace.recall.verify.reports import Verification
from mempalace.store import facts


@operation(core=True, command="verify", positional=("text",))
def verify(ctx: Context, text: Query, wing: str | None = None, as_of: str | None = None) -> Verification:
    """Check a draft's claims against memory: each is supported, outdated, contradicted or unsupported.

    Read a claim's `later` passages, which may have changed it.
    """
    from mempalace.recall.verify.claims import read_claims
    from mempalace.recall.verify.draft import check_draft

    scope = ctx.narrowed(wing, as_of=as_of)
    calendar = ctx.calendar(scope)
    calendar = replace(calendar, today=ctx.span(as_of, wing).last) if as_of else calendar
    claims = list(read_claims(text, calendar))
    if not claims:
        raise UsageError("The text makes no claim.", "Give whole sentences.")
    return check_draft(ctx, scope, facts.scope_for(ctx.scope, wing).narrowed(before=scope.before), claims)
