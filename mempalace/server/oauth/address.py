"""The address by which clients reach the server. It is configured, and never read from a request."""

from typing import NamedTuple

from pydantic import AnyUrl, ValidationError

from mempalace.errors import UsageError
from mempalace.server.listening import is_loopback

# Their servers may send these as Origin. No page of theirs gains by it: there is neither a cookie nor CORS.
_CONNECTORS = ("https://claude.ai", "https://claude.com", "https://chatgpt.com")


class Address(NamedTuple):
    origin: str
    """Also the issuer."""
    host: str

    @classmethod
    def read(cls, text: str) -> "Address":
        """With or without `/mcp`."""
        try:
            url = AnyUrl(text)
        except ValidationError:
            url = None
        if url is None or not is_safe(url) or (url.path or "").rstrip("/") not in ("", "/mcp"):
            raise UsageError(
                f"{text[:80]!r} cannot be the address for OAuth.",
                "Give https:// and a host name, with no path, such as https://memory.example.com.",
            )
        port = "" if url.port == {"https": 443, "http": 80}[url.scheme] else f":{url.port}"
        return cls(f"{url.scheme}://{url.host}{port}", url.host or "")

    @property
    def resource(self) -> str:
        return f"{self.origin}/mcp"

    @property
    def trusted_origins(self) -> list[str]:
        return [self.origin, *_CONNECTORS]

    def challenge(self, *, was_sent: bool) -> str:
        """For `WWW-Authenticate`. It reports an error only if a token was sent."""
        error = 'error="invalid_token", ' if was_sent else ""
        return f'Bearer {error}resource_metadata="{self.origin}/.well-known/oauth-protected-resource/mcp"'

    def is_meant_by(self, resource: str | None) -> bool:
        """Clients of MCP before 2025-06-18 name no resource, and there is only the one."""
        try:
            return not resource or Address.read(resource) == self
        except UsageError:
            return False


def is_safe(url: AnyUrl) -> bool:
    """Whether a secret may be sent there: it is encrypted or stays on the machine, and hides no other host."""
    return (url.scheme == "https" or is_local(url)) and not (url.username or url.password or "#" in str(url))


def is_local(url: AnyUrl) -> bool:
    return url.scheme == "http" and is_loopback((url.host or "").strip("[]"))
