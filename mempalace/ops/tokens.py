"""Who may call the HTTP server."""

from typing import Annotated, Literal, NotRequired, TypedDict

from pydantic import Field

from mempalace.context import Context
from mempalace.drawers.filing import checked_name
from mempalace.errors import NotFoundError, UsageError
from mempalace.ops.registry import operation
from mempalace.records import timestamp
from mempalace.store import grants, tokens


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
    secret = tokens.new_secret()
    with ctx.db.transaction():
        if not tokens.add(ctx.db, token, secret):
            raise UsageError(
                f"There is already a token named {token.name!r}.", "Revoke it, or pick another name."
            )
        ctx.log("create token", token.name)
    return {"success": True, "token": secret, **_described(token)}


class GrantReport(TokenReport):
    app: str
    approved_by: str | None


class Tokens(TypedDict):
    tokens: list[GrantReport | TokenReport]


@operation(local=True, runs_here=True, whole_palace=True, tool=False, command="token list")
def token_list(ctx: Context) -> Tokens:
    """The tokens, and what each may do. One that OAuth gave names its app's host, and the token that approved."""
    granted = grants.every(ctx.db)
    listed: list[GrantReport | TokenReport] = []
    for token in tokens.every(ctx.db):
        if grant := granted.get(token.name):
            listed.append({**_described(token), "app": grant.client_host, "approved_by": grant.approved_by})
        else:
            listed.append(_described(token))
    return {"tokens": listed}


class Revoked(TypedDict):
    success: bool
    revoked: str
    also_revoked: NotRequired[list[str]]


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
    """End a token, and those that it approved for apps. A running server refuses them from its next request."""
    with ctx.db.transaction():
        if not tokens.remove(ctx.db, name.strip()):
            raise NotFoundError(
                f"There is no token named {name[:40]!r}.", "`mempalace token list` shows them."
            )
        ctx.log("revoke token", name.strip())
        revoked: Revoked = {"success": True, "revoked": name.strip()}
        for approved in grants.approved_by(ctx.db, name.strip()):
            tokens.remove(ctx.db, approved)
            ctx.log("revoke token", approved)
            revoked.setdefault("also_revoked", []).append(approved)
    return revoked


def _described(token: tokens.Token) -> TokenReport:
    return {
        "name": token.name,
        "read_only": token.read_only,
        "wings": token.wings,
        "created_at": token.created_at,
    }
