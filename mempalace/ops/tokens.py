"""Who may call the HTTP server."""

import secrets
from typing import Annotated, Literal

from pydantic import Field

from mempalace.context import Context
from mempalace.drawers.filing import checked_name
from mempalace.errors import NotFoundError, PalaceError, UsageError
from mempalace.ops.registry import operation
from mempalace.records import Json, timestamp
from mempalace.store import tokens


@operation(writes=True, local=True, runs_here=True, tool=False, positional=("name",))
def token_create(
    ctx: Context,
    name: str,
    wings: Annotated[list[str], Field(min_length=1)] | None = None,
    access: Literal["read", "write"] = "write",
) -> Json:
    """Make a bearer token for `mempalace serve`. It is shown once, and only its hash is kept.

    Args:
        name: Whose it is. The write log shows this name.
        wings: The only wings that it may see and write. Default: all.
        access: With read, it may not change anything.
    """
    _require_whole_palace(ctx)
    named = wings and [checked_name("wing", wing) for wing in wings]
    token = tokens.Token(checked_name("token", name), access == "read", named, timestamp())
    secret = f"mpt_{secrets.token_urlsafe(32)}"
    with ctx.db.transaction():
        if not tokens.add(ctx.db, token, secret):
            raise UsageError(
                f"There is already a token named {token.name!r}.", "Revoke it, or pick another name."
            )
        ctx.log("create token", token.name)
    return {"success": True, "token": secret} | token._asdict()


@operation(local=True, runs_here=True, tool=False, command="token list")
def token_list(ctx: Context) -> Json:
    """The tokens, and what each may do."""
    _require_whole_palace(ctx)
    return {"tokens": [token._asdict() for token in tokens.every(ctx.db)]}


@operation(
    writes=True,
    destroys=True,
    local=True,
    runs_here=True,
    tool=False,
    command="token revoke",
    positional=("name",),
)
def token_revoke(ctx: Context, name: str) -> Json:
    """End a token. A running server refuses it from its next request."""
    _require_whole_palace(ctx)
    with ctx.db.transaction():
        if not tokens.remove(ctx.db, name.strip()):
            raise NotFoundError(
                f"There is no token named {name[:40]!r}.", "`mempalace token list` shows them."
            )
        ctx.log("revoke token", name.strip())
    return {"success": True, "revoked": name.strip()}


def _require_whole_palace(ctx: Context) -> None:
    if ctx.scope.wings is not None:
        raise PalaceError("Tokens belong to the whole palace.", "Open it without a limit on wings.")
