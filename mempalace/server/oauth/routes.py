"""The routes that OAuth adds. None needs a token, and none fetches an address that a client names."""

from collections.abc import Awaitable, Callable
from typing import Any

from mcp.server.auth.handlers.metadata import MetadataHandler, ProtectedResourceMetadataHandler
from mcp.server.auth.handlers.register import RegistrationHandler
from mcp.server.auth.handlers.revoke import RevocationHandler
from mcp.server.auth.handlers.token import TokenHandler
from mcp.server.auth.routes import build_metadata
from mcp.server.auth.settings import AuthSettings, ClientRegistrationOptions, RevocationOptions
from mcp.server.transport_security import RequestBodyLimitMiddleware
from mcp.shared.auth import ProtectedResourceMetadata
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route, request_response

from mempalace.context import Context
from mempalace.errors import PalaceError
from mempalace.server.guards import Callers
from mempalace.server.guesses import Guesses, TooManyGuessesError
from mempalace.server.oauth.address import Address
from mempalace.server.oauth.clients import Authenticator
from mempalace.server.oauth.consent import Consent
from mempalace.server.oauth.ledger import Ledger
from mempalace.server.oauth.provider import Code, Provider
from mempalace.server.oauth.tickets import Tickets

Handler = Callable[[Request], Awaitable[Response]]

# Room for a form that names some hundreds of wings.
_MOST_BYTES = 64 * 1024


def routes(ctx: Context, address: Address, callers: Callers) -> list[Route]:
    codes = Tickets[Code]()
    provider: Any = Provider(Ledger(ctx, address.resource), codes)  # `Consent` does its `authorize`
    authenticator, guesses = Authenticator(provider), Guesses()
    register = RegistrationHandler(provider, ClientRegistrationOptions(enabled=True)).handle
    token = _checked(TokenHandler(provider, authenticator).handle, address, guesses)
    revoke = _checked(RevocationHandler(provider, authenticator).handle, address, guesses)
    return [
        *_discovery(address),
        _route("/register", register, "POST"),
        _route("/authorize", Consent(address, callers, codes).answer, "GET", "POST"),
        _route("/token", token, "POST"),
        _route("/revoke", revoke, "POST"),
    ]


def _discovery(address: Address) -> list[Route]:
    # Clients compare the issuer as text, and only by way of its settings does the SDK add no slash to it.
    issuer = AuthSettings.model_validate(
        {"issuer_url": address.origin, "resource_server_url": None}
    ).issuer_url
    server = build_metadata(
        issuer, None, ClientRegistrationOptions(enabled=True), RevocationOptions(enabled=True)
    )
    server.authorization_response_iss_parameter_supported = True
    found = [_route("/.well-known/oauth-authorization-server", MetadataHandler(server).handle, "GET")]
    for path in ("/mcp", ""):
        resource = ProtectedResourceMetadata.model_validate(
            {
                "resource": address.origin + path,
                "authorization_servers": [issuer],
                "resource_name": "mempalace",
            }
        )
        describe = ProtectedResourceMetadataHandler(resource).handle
        found.append(_route(f"/.well-known/oauth-protected-resource{path}", describe, "GET"))
    return found


def _route(path: str, handler: Handler, *methods: str) -> Route:
    return Route(path, RequestBodyLimitMiddleware(request_response(handler), _MOST_BYTES), methods=methods)


def _checked(handler: Handler, address: Address, guesses: Guesses) -> Handler:
    """Adds what the SDK leaves out: whether the token is wanted for this server, and a limit on guessing."""

    async def answer(request: Request) -> Response:
        form = await request.form()
        if not all(address.is_meant_by(str(resource)) for resource in form.getlist("resource")):
            return _error(400, "invalid_target", f"This server is {address.resource}.")
        try:
            reply = await handler(request)
            if reply.status_code != 200:
                guesses.judge(f"{form} {request.headers.get('authorization')}", is_right=False)
        except TooManyGuessesError as error:
            return _error(429, "temporarily_unavailable", str(error), error.headers)
        except PalaceError as error:
            return _error(503, "temporarily_unavailable", f"The server cannot keep grants. {error.hint}")
        return reply

    return answer


def _error(status: int, code: str, description: str, headers: dict[str, str] | None = None) -> Response:
    return JSONResponse({"error": code, "error_description": description}, status, headers)
