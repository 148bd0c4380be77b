"""Tidying in two steps: a command writes a plan, and applies it when run again with --yes."""

from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Literal, TypedDict

from mempalace import files
from mempalace.context import Context
from mempalace.errors import PalaceError, UsageError
from mempalace.facts import merges, plans, suggestions
from mempalace.facts.cleaning import Cleaner, Masked, within
from mempalace.facts.plans import Step
from mempalace.links import hallways
from mempalace.links.rooms import PalaceMap
from mempalace.ops.arguments import Query, clamped
from mempalace.ops.registry import operation, operations
from mempalace.records import Json, name_key

Most = Annotated[int, clamped(1, 10_000)]


class Plan(TypedDict, total=False):
    """A proposal gives `steps`, and applying it gives the counts."""

    steps: list[Json]
    """Each has `do`, `why`, perhaps `doubtful`, and the arguments of the operation that it would run."""
    plan: str
    success: bool
    applied: int
    unchanged: int
    hint: str


@operation(writes="yes", local=True, tool=False, command="kg suggest")
def kg_suggest(
    ctx: Context, wing: Query | None = None, limit: Most = 20, plan: str | None = None, yes: bool = False
) -> Plan:
    """Propose facts from the values that drawers give to things, each with its source drawer.

    Args:
        limit: How many things to propose facts for.
        plan: The plan's file. Default: in the palace's `plans` folder.
        yes: Apply the plan.
    """
    path = _path(ctx, plan, "suggest")
    if yes:
        return _apply(ctx, path, {"add": "kg_add", "invalidate": "kg_invalidate"})
    return _propose(ctx, path, suggestions.proposals(ctx, ctx.narrowed(wing), limit))


@operation(writes="yes", local=True, tool=False, command="kg normalize")
def kg_normalize(
    ctx: Context, wing: Query | None = None, llm: bool = True, plan: str | None = None, yes: bool = False
) -> Plan:
    """Propose merges of predicates and of names that mean the same.

    Args:
        llm: Also ask the language model, if one is configured.
        plan: The plan's file. Default: in the palace's `plans` folder.
        yes: Apply the plan.
    """
    ctx, path = within(ctx, wing), _path(ctx, plan, "normalize")
    if yes:
        return _apply(ctx, path, {"merge": "kg_merge"})
    by_model = llm and bool(ctx.settings.llm.url)
    steps = merges.proposals(ctx, by_model=by_model)
    if wing:
        steps = [step._replace(arguments=step.arguments | {"wing": wing}) for step in steps]
    return _propose(ctx, path, steps)


class Merged(Masked):
    success: bool
    rewritten: int


@operation(writes=True, tool=False, command="kg merge", positional=("what", "old", "into"))
def kg_merge(
    ctx: Context, what: Literal["name", "predicate"], old: Query, into: Query, wing: Query | None = None
) -> Merged:
    """Rewrite the facts that use one name or predicate to use another. The old name becomes an alias.

    Args:
        what: name or predicate.
    """
    ctx, cleaner = within(ctx, wing), Cleaner()
    old, into = (cleaner.name("entity", t) if what == "name" else cleaner.predicate(t) for t in (old, into))
    if name_key(old) == name_key(into):
        raise UsageError(f"{old!r} and {into!r} are already one {what}.", "Give two different ones.")
    with ctx.db.transaction():
        rewritten = (merges.merge_names if what == "name" else merges.merge_predicates)(ctx, old, into)
    return {"success": True, "rewritten": rewritten, **cleaner.report()}


@operation(writes="yes", local=True, tool=False, command="tunnels propose", flags={"limit": "--max"})
def propose_tunnels(ctx: Context, limit: Most = 20, plan: str | None = None, yes: bool = False) -> Plan:
    """Propose tunnels between rooms of different wings that speak of the same names.

    Args:
        plan: The plan's file. Default: in the palace's `plans` folder.
        yes: Apply the plan.
    """
    path = _path(ctx, plan, "tunnels")
    if yes:
        return _apply(ctx, path, {"link": "create_tunnel"})
    palace = PalaceMap(ctx)
    linked = {tunnel.tunnel_id for tunnel in palace.tunnels}
    new = [
        tunnel
        for tunnel in hallways.tunnels_by_names(ctx)
        if tunnel.tunnel_id not in linked and len({palace.places.get(end) for end in tunnel.ends}) == 2
    ]
    fields = ("source_wing", "source_room", "target_wing", "target_room", "label")
    steps = [Step("link", {f: getattr(one, f) for f in fields}, f"both speak of {one.label}") for one in new]
    return _propose(ctx, path, steps[:limit])


def _path(ctx: Context, plan: str | None, name: str) -> Path:
    return files.absolute(plan) if plan else ctx.settings.palace.resolve() / plans.FOLDER / f"{name}.jsonl"


def _propose(ctx: Context, path: Path, steps: list[Step]) -> Plan:
    report: Plan = {"steps": [step.report() | ({} if step.is_sure else {"doubtful": True}) for step in steps]}
    if ctx.read_only and path.is_relative_to(ctx.settings.palace.resolve()):
        note: Plan = {"hint": "The palace is read-only. To save the plan, give --plan FILE."}
    else:
        plans.write(path, steps)
        note = {"plan": str(path)}
    return report | note if steps else report


def _apply(ctx: Context, path: Path, actions: Mapping[str, str]) -> Plan:
    """All of it or none."""
    steps, applied = list(plans.read(path)), 0
    if not steps:
        hint = f"Every line of {path} is left out. Remove the # before those to take in."
        return {"success": True, "applied": 0, "unchanged": 0, "hint": hint}
    with ctx.db.transaction():
        for number, step in steps:
            try:
                if step.action not in actions:
                    raise UsageError(
                        f"{step.action[:40]!r} is not a step here.", f"Use {' or '.join(actions)}."
                    )
                result = operations()[actions[step.action]](ctx, step.arguments)
            except PalaceError as error:
                message = f"Line {number} of {path}: {error.message}"
                raise PalaceError(message, f"{error.hint} Nothing was changed.") from None
            applied += not (result.get("reason") or result.get("noop"))
    if path.parent == ctx.settings.palace.resolve() / plans.FOLDER:
        files.remove(path)
    return {"success": True, "applied": applied, "unchanged": len(steps) - applied}
