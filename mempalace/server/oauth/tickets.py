"""Secrets that stand for something during the few minutes of a sign-in. They are kept in memory."""

import secrets
import time
from typing import Generic, TypeVar

SECONDS = 10 * 60
_MOST = 1000

Value = TypeVar("Value")


class Tickets(Generic[Value]):
    def __init__(self) -> None:
        self._issued: dict[str, tuple[float, Value]] = {}

    def issue(self, value: Value, secret: str | None = None) -> str:
        if len(self._issued) >= _MOST:
            del self._issued[next(iter(self._issued))]
        secret = secret or secrets.token_urlsafe(32)
        self._issued[secret] = (time.time() + SECONDS, value)
        return secret

    def take(self, secret: str) -> Value | None:
        """Each serves once."""
        expires_at, value = self._issued.pop(secret, (0, None))
        return value if time.time() < expires_at else None
