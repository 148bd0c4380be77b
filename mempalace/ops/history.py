"""How a value changed, and whether a draft is true to the record."""

from dataclasses import replace

from mempalace.context import Context
from mempalace.errors import UsageError
from mempalace.ops.arguments import Query
from mempalace.ops.overview import place_hint
from mempalace.ops.registry import operation
from mempalace.records import Json
from mempalace.store import facts, relevant_facts

_MOST_VERSIONS = 50
_MOST_FACTS = 20


@operation(core=True, command="history", positional=("topic",))
def history(ctx: Context, topic: Query, wing: str | None = None, as_of: str | None = None) -> Json:
    """How a value changed, as dated and quoted versions, oldest first.

    Args:
        topic: A few words, such as "kitchen budget".
    """
    from mempalace.recall.history.topics import topic_history

    scope = ctx.narrowed(wing, as_of=as_of)
    with ctx.db.snapshot():
        versions, related = topic_history(ctx, scope, topic)
        visible = facts.scope_for(ctx.scope, wing).narrowed(before=scope.before)
        known = relevant_facts.timeline(ctx.db, visible, topic)
    optional = {
        "left_out": max(len(versions) - _MOST_VERSIONS, 0),
        "related": related,
        "facts": [fact.report() for fact in known[-_MOST_FACTS:]],
        "hint": not versions and place_hint(ctx, wing).get("hint", "No drawer speaks of this. Try search."),
    }
    return {"topic": topic, "versions": versions[-_MOST_VERSIONS:]} | {k: v for k, v in optional.items() if v}


@operation(core=True, command="verify", positional=("text",))
def verify(ctx: Context, text: Query, wing: str | None = None, as_of: str | None = None) -> Json:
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
    claims = [{"claim": claim.text} | finding._asdict() for claim, finding in checked]
    return {"ok": all(claim["status"] == "supported" for claim in claims), "claims": claims}
