"""Who may call the HTTP server."""

import secrets
from typing import Annotated, Literal, TypedDict

from pydantic import Field

from mempalace.context import Context
from mempalace.drawers.filing import checked_name
from mempalace.errors import NotFoundError, UsageError
from mempalace.ops.registry import operation
from mempalace.records import timestamp
from mempalace.store import tokens


class TokenReport(TypedDict):
    name: str
    read_only: bool
    wings: list[str] | None
    created_at: str


class NewToken(TokenReport):
    success: bool
    token: str


@operation(writes=True, local=True, runs_here=True, whole_palace=True, tool=False, positional=("name",))
def token_create(
    ctx: Context,
    name: str,
    wings: Annotated[list[str], Field(min_length=1)] | None = None,
    access: Literal["read", "write"] = "write",
) -> NewToken:
    """Make a bearer token for `mempalace serve`. It is shown once, and only its hash is kept.

    Args:
        name: Whose it is. The write log shows this name.
        wings: The only wings that it may see and write. Default: all.
        access: With read, it may not change anything.
    """
    named = wings and [checked_name("wing", wing) for wing in wings]
    token = tokens.Token(checked_name("token", name), access == "read", named, timestamp())
    secret = f"mpt_{secrets.token_urlsafe(32)}"
    with ctx.db.transaction():
        if not tokens.add(ctx.db, token, secret):
            raise UsageError(
                f"There is already a token named {token.name!r}.", "Revoke it, or pick another name."
            )
        ctx.log("create token", token.name)
    return {"success": True, "token": secret, **_described(token)}


class Tokens(TypedDict):
    tokens: list[TokenReport]


@operation(local=True, runs_here=True, whole_palace=True, tool=False, command="token list")
def token_list(ctx: Context) -> Tokens:
    """The tokens, and what each may do."""
    return {"tokens": [_described(token) for token in tokens.every(ctx.db)]}


class Revoked(TypedDict):
    success: bool
    revoked: str


@operation(
    writes=True,
    destroys=True,
    local=True,
    runs_here=True,
    whole_palace=True,
    tool=False,
    command="token revoke",
    positional=("name",),
)
def token_revoke(ctx: Context, name: str) -> Revoked:
    """End a token. A running server refuses it from its next request."""
    with ctx.db.transaction():
        if not tokens.remove(ctx.db, name.strip()):
            raise NotFoundError(
                f"There is no token named {name[:40]!r}.", "`mempalace token list` shows them."
            )
        ctx.log("revoke token", name.strip())
    return {"success": True, "revoked": name.strip()}


def _described(token: tokens.Token) -> TokenReport:
    return {
        "name": token.name,
        "read_only": token.read_only,
        "wings": token.wings,
        "created_at": token.created_at,
    }
