"""Clients. Registering stores nothing, so strangers can neither fill the palace nor crowd a client out.

A client's id is its registration, encoded. It needs no signature: anybody may register anything, so an altered
id is one more client that nobody has approved.
"""

import base64
import secrets
from urllib.parse import unquote

from mcp.server.auth.middleware.client_auth import AuthenticationError, ClientAuthenticator
from mcp.server.auth.provider import RegistrationError
from mcp.shared.auth import OAuthClientInformationFull
from pydantic import AnyUrl, BaseModel, Field, field_validator
from starlette.requests import Request

from mempalace.server.oauth.address import is_local, is_safe
from mempalace.store import tokens

# It travels in addresses, which proxies limit to a few kilobytes.
_LONGEST_ID = 2000
_LONGEST_NAME = 60


class Registration(BaseModel):
    name: str
    to: list[AnyUrl] = Field(min_length=1)
    """Where a browser may be sent with a code."""
    key: str | None
    """The digest of its secret, if it asked for one."""
    salt: str

    @field_validator("name")
    @classmethod
    def _one_short_line(cls, name: str) -> str:
        shown = "".join(character for character in " ".join(name.split()) if character.isprintable())
        return shown[:_LONGEST_NAME].strip() or "An unnamed app"

    def allows(self, address: AnyUrl) -> bool:
        return is_safe(address) and _compared(address) in map(_compared, self.to)


def register(client: OAuthClientInformationFull) -> None:
    """Gives it its id."""
    addresses = client.redirect_uris or []
    if not addresses or not all(map(is_safe, addresses)):
        raise RegistrationError("invalid_redirect_uri", "Each must be https, or http on loopback.")
    key = client.client_secret and tokens.digest(client.client_secret).hex()
    kept = Registration(name=client.client_name or "", to=addresses, key=key, salt=secrets.token_urlsafe(9))
    client.client_id = base64.urlsafe_b64encode(kept.model_dump_json().encode()).decode().rstrip("=")
    if len(client.client_id) > _LONGEST_ID:
        raise RegistrationError("invalid_redirect_uri", "They are too many, or too long.")


def find(client_id: str) -> Registration | None:
    if len(client_id) > _LONGEST_ID:
        return None
    try:
        return Registration.model_validate_json(base64.urlsafe_b64decode(client_id + "=="))
    except ValueError:
        return None


class Authenticator(ClientAuthenticator):
    """The SDK compares a client's secret with one that the server has kept. This compares digests."""

    async def authenticate_request(self, request: Request) -> OAuthClientInformationFull:
        client = await super().authenticate_request(request)
        registration = find(client.client_id)
        if registration and registration.key not in (None, tokens.digest(await _secret_in(request)).hex()):
            raise AuthenticationError("Invalid client_secret")
        return client


async def _secret_in(request: Request) -> str:
    if secret := (await request.form()).get("client_secret"):
        return str(secret)
    try:
        basic = base64.b64decode(request.headers.get("authorization", "").removeprefix("Basic ")).decode()
    except ValueError:
        return ""
    return unquote(basic.partition(":")[2])


def _compared(address: AnyUrl) -> object:
    # A program on the owner's machine listens on whichever port is free (RFC 8252).
    return (address.host, address.path, address.query) if is_local(address) else str(address)
