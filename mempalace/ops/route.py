"""The one route: whether a caller works on the local palace or on a team server, and the way there."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

from mempalace.config import Settings
from mempalace.context import Context
from mempalace.errors import PalaceError
from mempalace.ops.arguments import as_json
from mempalace.ops.registry import operations
from mempalace.store import health


def open_context(
    settings: Settings, actor: str, wings: Iterable[str] | None = None, *, is_named: bool = False
) -> Context:
    """The team server if the settings have one, unless the caller named a palace.

    Hooks and MCP servers never count as having named one, since `init` writes --palace into their commands.
    """
    return routed(Context.open(settings, actor, wings), is_named=is_named)


def routed(ctx: Context, *, is_named: bool = False) -> Context:
    return replace(ctx, url=None if is_named else ctx.settings.url)


def call(ctx: Context, name: str, given: Mapping[str, Any], *, seconds: float | None = None) -> Any:
    """Run an operation where the caller's memories are. `seconds` limits the wait for a server."""
    operation = operations()[name]
    if not ctx.url or operation.runs_here:
        with health.blaming_damage(ctx.db):
            return operation(ctx, given)
    if operation.local:
        raise not_through_server(ctx, name)
    server, arguments = ctx.server(seconds), as_json(given)
    return server.call(name, arguments) if operation.tool else server.post(f"operations/{name}", arguments)


def not_through_server(ctx: Context, what: str) -> PalaceError:
    return PalaceError(
        f"{what} cannot run through the team server at {ctx.url}.",
        "Run it on the server. For a palace on this machine, name its folder, as --palace does.",
    )
