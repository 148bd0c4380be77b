"""Facts, names and labels: what may be stored, and in which wing."""

from dataclasses import replace
from typing import NotRequired, TypedDict

from mempalace.context import Context
from mempalace.drawers.filing import checked_name, writable_wing
from mempalace.drawers.finding import find
from mempalace.errors import UsageError
from mempalace.masking import mask
from mempalace.records import name_key
from mempalace.store import facts, shelves


class Masked(TypedDict):
    masked: NotRequired[list[str]]
    """The kind of each secret that was masked."""


class Cleaner:
    """Masks and checks the words that are about to be stored."""

    def __init__(self) -> None:
        self._masked: list[str] = []

    def text(self, text: str) -> str:
        text, kinds = mask(text)
        self._masked += kinds
        return text

    def name(self, what: str, text: str) -> str:
        return checked_name(what, " ".join(self.text(text).split()))

    def predicate(self, text: str) -> str:
        return name_key(self.name("predicate", text))

    def value(self, predicate: str, text: str) -> str:
        """Read after its predicate, since only that tells a password from any other word."""
        label = f"{predicate}="
        return self.name("object", self.text(label + text.strip()).removeprefix(label))

    def report(self) -> Masked:
        return {"masked": self._masked} if self._masked else {}


def within(ctx: Context, wing: str | None) -> Context:
    return replace(ctx, scope=facts.scope_for(ctx.scope, wing))


def home(ctx: Context, wing: str | None, source_drawer_id: str | None) -> str | None:
    """The wing of a new fact. It may have none only if its writer could then still see it."""
    if source_drawer_id:
        own = find(ctx, source_drawer_id).wing
        if wing and name_key(wing) != name_key(own):
            raise UsageError(
                f"The source drawer is in the wing {own!r}, not {wing[:40]!r}.", "Leave out wing."
            )
        return own
    if not wing and ctx.scope.wings is None:
        return None
    if not wing and len(ctx.scope.wings or ()) != 1:
        allowed = ", ".join(sorted(ctx.scope.wings or ()))
        raise UsageError("It is not clear which wing this belongs to.", f"Give wing, one of: {allowed}.")
    wing = writable_wing(ctx, wing or min(ctx.scope.wings or ()))
    return next(iter(shelves.wing_counts(ctx.db, ctx.scope.narrowed(wing))), wing)
