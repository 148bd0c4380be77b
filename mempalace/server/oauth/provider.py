"""What the SDK's handlers ask of a server: its clients, codes and tokens."""

from mcp.server.auth.provider import AccessToken, AuthorizationCode, RefreshToken, TokenError
from mcp.shared.auth import OAuthClientInformationFull as Client
from mcp.shared.auth import OAuthToken
from starlette.concurrency import run_in_threadpool

from mempalace.server.oauth import clients
from mempalace.server.oauth.ledger import Approval, Ledger, Pair
from mempalace.server.oauth.tickets import Tickets
from mempalace.store import grants


class Code(AuthorizationCode):
    approval: Approval
    exchanged_for: str | None = None
    """A refresh token."""


class Provider:
    def __init__(self, ledger: Ledger, codes: Tickets[Code]) -> None:
        self._ledger = ledger
        self._codes = codes

    async def register_client(self, client: Client) -> None:
        clients.register(client)

    async def get_client(self, client_id: str) -> Client | None:
        if clients.find(client_id) is None:
            return None
        # `clients.Authenticator` checks its secret.
        return Client(client_id=client_id, token_endpoint_auth_method="none")

    async def load_authorization_code(self, client: Client, secret: str) -> Code | None:
        """A code has one try, so its verifier cannot be guessed."""
        return self._codes.take(secret)

    async def exchange_authorization_code(self, client: Client, code: Code) -> OAuthToken:
        if code.exchanged_for:
            await run_in_threadpool(self._ledger.end, code.exchanged_for)
            raise TokenError("invalid_grant", "The code was used before, so its grant has ended.")
        pair = await run_in_threadpool(self._ledger.begin, code.approval)
        if pair is None:
            raise TokenError("invalid_grant", "The token that approved this has been revoked.")
        self._codes.issue(code.model_copy(update={"exchanged_for": pair.refresh}), code.code)
        return _issued(pair)

    async def load_refresh_token(self, client: Client, secret: str) -> RefreshToken | None:
        if (grant := await run_in_threadpool(self._ledger.with_refresh, secret)) is None:
            return None
        end = int(grant.renewed_at + grants.REFRESH_SECONDS)
        return RefreshToken(
            token=secret, client_id=grant.client_id, scopes=grant.scope.split(), expires_at=end
        )

    async def exchange_refresh_token(self, client: Client, spent: RefreshToken, _: list[str]) -> OAuthToken:
        pair = await run_in_threadpool(self._ledger.renew, spent.token)
        if pair is None:
            raise TokenError("invalid_grant", "The refresh token was used before, so its grant has ended.")
        return _issued(pair)

    async def load_access_token(self, secret: str) -> AccessToken | None:
        """Only to revoke it. `guards.Bearer` lets callers in."""
        grant = await run_in_threadpool(self._ledger.with_access, secret)
        return AccessToken(token=secret, client_id=grant.client_id, scopes=[]) if grant else None

    async def revoke_token(self, token: AccessToken | RefreshToken) -> None:
        await run_in_threadpool(self._ledger.end, token.token)


def _issued(pair: Pair) -> OAuthToken:
    return OAuthToken(access_token=pair.access, refresh_token=pair.refresh, expires_in=grants.ACCESS_SECONDS)
