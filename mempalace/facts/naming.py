"""What a name stands for: by any case, by alias, or by a part that only one name has.

A name in double quotes is never taken for part of a longer one.
"""

import difflib

from mempalace.context import Context
from mempalace.errors import PalaceError
from mempalace.records import name_key
from mempalace.store import names
from mempalace.store.names import Entity

MOST_LISTED = 10


def candidates(ctx: Context, text: str) -> list[Entity]:
    """One if the name is clear, several if it is ambiguous."""
    name = unquoted(text)
    whole = names.exactly(ctx.db, ctx.scope, name)
    return whole if whole or name != text.strip() else names.partly(ctx.db, ctx.scope, name)


def existing(ctx: Context, text: str) -> Entity | None:
    return _only(text, candidates(ctx, text))


def to_record(ctx: Context, text: str) -> Entity:
    """For a new fact, a part stands only for a proper name: "Postgres" must not turn into "Postgres 16"."""
    own = as_written(text)
    meant = [one for one in candidates(ctx, text) if one.is_proper or _is_whole(ctx, own, one)]
    return _only(text, meant) or own


def as_written(text: str) -> Entity:
    name = unquoted(text)
    return Entity(name, frozenset([name_key(name)]))


def unquoted(text: str) -> str:
    text = text.strip()
    is_quoted = text.count('"') == 2 and text[0] == text[-1] == '"'
    return (text[1:-1].strip() or text) if is_quoted else text


def is_other_name(text: str, meant: Entity) -> bool:
    return name_key(unquoted(text)) != name_key(meant.name)


def ambiguity(text: str, meant: list[Entity]) -> str:
    listed = ", ".join(repr(name) for name in sorted(one.name for one in meant)[:MOST_LISTED])
    return f"{text[:128]!r} could be {listed}{' and others' if len(meant) > MOST_LISTED else ''}."


def advice(ctx: Context, text: str) -> str:
    """For a name that is not known."""
    known = {name_key(one.name): one.name for one in names.starting_like(ctx.db, ctx.scope, text)}
    near = difflib.get_close_matches(name_key(text[:128]), known, 3, 0.5)
    if near:
        return f"Did you mean {' or '.join(repr(known[key]) for key in near)}?"
    return "Search finds what drawers say of it, and kg_add records a fact."


def _is_whole(ctx: Context, written: Entity, meant: Entity) -> bool:
    return written.keys <= meant.keys or meant in names.exactly(ctx.db, ctx.scope, written.name)


def _only(text: str, meant: list[Entity]) -> Entity | None:
    if len(meant) > 1:
        raise PalaceError(ambiguity(text, meant), "Give the whole name, or put a new name in double quotes.")
    return meant[0] if meant else None
