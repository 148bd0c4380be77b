"""Names, with their aliases."""

from collections.abc import Iterator
from functools import partial

from mempalace.context import Context
from mempalace.drawers import tombstones
from mempalace.store import names
from mempalace.upkeep.forgetting.items import Record, Request
from mempalace.upkeep.forgetting.losses import Losses


def records(ctx: Context, request: Request, losses: Losses) -> Iterator[Record]:
    for name in names.everything(ctx.db, ctx.scope):
        text = ", ".join([name.name, *name.aliases])
        labels = {"wing": name.wing, "kind": name.kind}
        yield Record("name", name.name, name.wing, text, partial(_erase, ctx, name), labels=labels)


def _erase(ctx: Context, name: names.Name) -> None:
    tombstones.add_record(ctx.db, "name", name.name)
    names.erase(ctx.db, name)
