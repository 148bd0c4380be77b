"""Declared names and their aliases."""

from typing import TypedDict

from mempalace.context import Context
from mempalace.drawers.finding import Hinted
from mempalace.errors import NotFoundError
from mempalace.facts.changes import Noop, noop_unless
from mempalace.facts.cleaning import Cleaner, Masked, home, within
from mempalace.ops.arguments import Query
from mempalace.ops.bounds import fitting, left_out
from mempalace.ops.registry import operation
from mempalace.store import names
from mempalace.store.names import Name


class Declared(Noop, Masked):
    success: bool
    name: str


@operation(writes=True, tool=False, command="kg name", positional=("name",))
def kg_name(
    ctx: Context,
    name: Query,
    kind: Query | None = None,
    aliases: list[Query] | None = None,
    wing: Query | None = None,
    remove: bool = False,
) -> Declared:
    """Declare a name and its aliases, which then find its facts.

    Args:
        kind: Such as person or project.
        remove: Drop the name's kind and aliases instead. Its facts stay.
    """
    cleaner = Cleaner()
    others = tuple(cleaner.name("alias", alias) for alias in aliases or () if alias.strip())
    with ctx.db.transaction():
        wing = home(ctx, wing and cleaner.text(wing), None)
        declared = Name(cleaner.name("entity", name), kind and cleaner.name("kind", kind), others, wing)
        changed = names.erase(ctx.db, declared) if remove else names.save(ctx.db, declared)
        if remove and not changed:
            raise NotFoundError(
                f"{declared.name!r} is not declared there.", "`mempalace kg names` lists them."
            )
        if changed:
            ctx.log("kg_name", declared.name_id, wing)
    return {"success": True, "name": declared.name, **noop_unless(changed), **cleaner.report()}


class DeclaredName(TypedDict):
    name: str
    kind: str | None
    aliases: list[str]
    wing: str | None


class DeclaredNames(Hinted):
    names: list[DeclaredName]


@operation(tool=False, command="kg names")
def kg_names(ctx: Context, wing: Query | None = None) -> DeclaredNames:
    """The declared names, with their aliases."""
    declared = names.everything(ctx.db, within(ctx, wing).scope)
    shown = fitting(
        DeclaredName(name=n.name, kind=n.kind, aliases=[*n.aliases], wing=n.wing) for n in declared
    )
    return {"names": shown, **left_out(declared, shown, "Give a wing.")}
