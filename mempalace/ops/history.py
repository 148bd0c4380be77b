"""How a value changed, and what changed lately."""

from typing import TypedDict

from mempalace.context import Context
from mempalace.drawers.finding import place_hint
from mempalace.ops.arguments import Limit, Query
from mempalace.ops.registry import operation
from mempalace.recall.history.amounts import with_amount
from mempalace.recall.history.news import News, latest_news
from mempalace.recall.history.reports import TopicHistory
from mempalace.store import facts, relevant_facts

_MOST_VERSIONS = 50
_MOST_FACTS = 20
_NO_RULES = (
    "Rules read changes only in English, so only a pin can mark one here. Read these passages by date."
)


@operation(core=True, command="history", positional=("topic",))
def history(ctx: Context, topic: Query, wing: str | None = None, as_of: str | None = None) -> TopicHistory:
    """How a value changed, as dated and quoted versions, oldest first.

    `mentions` are other passages that may give it a value in other words: read them by date too.

    Args:
        topic: A few words, such as "kitchen budget".
    """
    from mempalace.recall.history.topics import topic_history

    scope = ctx.narrowed(wing, as_of=as_of)
    with ctx.resources.background.held_back(), ctx.db.snapshot():
        versions, mentions, related = topic_history(ctx, scope, topic)
        visible = facts.scope_for(ctx.scope, wing).narrowed(before=scope.before)
        known = relevant_facts.timeline(ctx.db, visible, topic)
    shown = [with_amount(one, ctx.languages) for one in versions[-_MOST_VERSIONS:]]
    result = TopicHistory(topic=topic, versions=shown)
    if len(versions) > _MOST_VERSIONS:
        result["left_out"] = len(versions) - _MOST_VERSIONS
    if mentions:
        result["mentions"] = mentions
    if related:
        result["related"] = related
    if known:
        result["facts"] = [fact.report() for fact in known[-_MOST_FACTS:]]
    if not versions and not mentions:
        result["hint"] = place_hint(ctx, wing).get("hint", "No drawer speaks of this. Try search.")
    elif not any(one["values"] for one in versions) and not ctx.languages.is_english(topic):
        result["hint"] = _NO_RULES
    return result


class Changes(TypedDict):
    changes: list[News]


@operation(tool=False)
def list_changes(ctx: Context, wing: str | None = None, limit: Limit = 10) -> Changes:
    """The values, words and facts that changed last, newest first, each with what it was before."""
    with ctx.db.snapshot():
        return {"changes": latest_news(ctx.db, ctx.scope, wing, limit)}
