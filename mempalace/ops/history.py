"""How a value changed."""

from mempalace.context import Context
from mempalace.drawers.finding import place_hint
from mempalace.ops.arguments import Query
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
