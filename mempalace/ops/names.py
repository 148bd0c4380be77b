"""Declared names and their aliases."""

from mempalace.context import Context
from mempalace.errors import NotFoundError
from mempalace.facts.cleaning import Cleaner, home, within
from mempalace.ops.arguments import Query
from mempalace.ops.registry import operation
from mempalace.records import Json
from mempalace.store import names
from mempalace.store.names import Name


@operation(writes=True, tool=False, command="kg name", positional=("name",))
def kg_name(
    ctx: Context,
    name: Query,
    kind: Query | None = None,
    aliases: list[Query] | None = None,
    wing: Query | None = None,
    remove: bool = False,
) -> Json:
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
    return {"success": True, "name": declared.name} | ({} if changed else {"noop": True}) | cleaner.report()


@operation(tool=False, command="kg names")
def kg_names(ctx: Context, wing: Query | None = None) -> Json:
    """The declared names, with their aliases."""
    declared = names.everything(ctx.db, within(ctx, wing).scope)
    return {"names": [vars(name) | {"aliases": list(name.aliases)} for name in declared]}
