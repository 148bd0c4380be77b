"""Renaming and merging wings."""

from mempalace.config import load_settings, save_settings
from mempalace.context import Context
from mempalace.drawers import filing
from mempalace.drawers.finding import Hinted, place_hint
from mempalace.errors import NotFoundError, PalaceError
from mempalace.language.plurals import counted
from mempalace.masking import mask
from mempalace.ops.registry import operation
from mempalace.records import name_key
from mempalace.store import renaming


class RenamedWing(Hinted):
    success: bool
    wing: str
    to: str
    merged: bool
    drawers: int
    facts: int
    tunnels: int
    tokens: list[str]


@operation(
    writes=True,
    destroys=True,
    idempotent=True,
    whole_palace=True,
    command="wing rename",
    positional=("wing", "to"),
)
def rename_wing(ctx: Context, wing: str, to: str, merge: bool = False) -> RenamedWing:
    """Rename a wing, or merge it into another. Its drawers, facts, pins, tunnels, tokens and project follow.

    Args:
        wing: Its present name.
        to: Its new name.
        merge: Join it to the wing that has that name already. This cannot be undone.
    """
    db, to = ctx.db, filing.checked_name("wing", mask(to)[0])
    with db.transaction():
        old = renaming.name_of(db, wing)
        if old is None:
            hint = place_hint(ctx, wing).get("hint", "").rpartition("'. ")[2]
            raise NotFoundError(f"There is no wing {wing[:128]!r}.", hint)
        if old == to:
            raise PalaceError(f"The wing is called {to!r} already.", "Nothing was changed.")
        is_respelt = name_key(old) == name_key(to)
        other = None if is_respelt else renaming.name_of(db, to)
        if other and not merge:
            raise PalaceError(f"There is a wing {other!r} already.", "To join the two, pass merge.")
        to = other or to
        # Before the drawers, whose leaving would take the project's record and some facts with it.
        renaming.move_projects(db, old, to)
        facts = renaming.move_facts(db, old, to)
        result = RenamedWing(
            success=True,
            wing=old,
            to=to,
            merged=bool(other),
            drawers=renaming.move_drawers(db, old, to),
            facts=facts,
            tunnels=renaming.move_tunnels(db, old, to),
            tokens=renaming.move_tokens(db, old, to),
        )
        if not is_respelt and (events := renaming.event_count(db, old)):
            result["hint"] = (
                f"The log is never rewritten, so it keeps {counted(events, 'event')} under {old!r}."
            )
        ctx.log("rename", name_key(old), to)
    if not ctx.is_remote:
        _keep_excluded(old, to)
    return result


def _keep_excluded(old: str, new: str) -> None:
    rules = load_settings().hooks.exclude
    if name_key(old) in map(name_key, rules):
        save_settings({"hooks": {"exclude": list(dict.fromkeys([*rules, new]))}})
