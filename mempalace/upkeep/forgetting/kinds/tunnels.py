"""Tunnels. One goes with either of its wings, or with the text that its label quotes."""

from collections.abc import Iterator
from functools import partial

from mempalace.context import Context
from mempalace.drawers import tombstones
from mempalace.store import tunnels
from mempalace.upkeep.forgetting.items import Record, Request
from mempalace.upkeep.forgetting.losses import Losses


def records(ctx: Context, request: Request, losses: Losses) -> Iterator[Record]:
    for tunnel in tunnels.everything(ctx.db, ctx.scope):
        wings = (tunnel.source_wing, tunnel.target_wing)
        yield Record(
            *("tunnel", tunnel.tunnel_id, max(wings, key=ctx.narrowed(request.wing).allows), tunnel.label),
            erase=partial(_erase, ctx, tunnel.tunnel_id),
            preview=tunnel.label or " to ".join(wings),
            labels={"ends": "\n".join([*wings, tunnel.source_room, tunnel.target_room]), "kind": tunnel.kind},
            follows="Its label quotes what is erased." if losses.include_quotation(tunnel.label) else None,
        )


def _erase(ctx: Context, tunnel_id: str) -> None:
    tombstones.add_record(ctx.db, "tunnel", tunnel_id)
    tunnels.delete(ctx.db, tunnel_id)
