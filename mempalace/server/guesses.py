"""A limit on wrong secrets. It is one for all callers, since behind a proxy they all have one address."""

import threading
import time
from typing import ClassVar

from mempalace.errors import PalaceError
from mempalace.store import tokens

MOST = 10
_SECONDS = 60


class TooManyGuessesError(PalaceError):
    status = 429
    headers: ClassVar = {"Retry-After": str(_SECONDS)}


class Guesses:
    def __init__(self) -> None:
        self._wrong: dict[bytes, float] = {}
        self._lock = threading.Lock()

    def judge(self, secret: str, *, is_right: bool) -> None:
        """Past the limit, a right guess is refused like a wrong one. A client that repeats itself counts once."""
        digest, now = tokens.digest(secret), time.monotonic()
        with self._lock:
            self._wrong = {one: at for one, at in self._wrong.items() if now - at < _SECONDS}
            if digest not in self._wrong and len(self._wrong) >= MOST:
                raise TooManyGuessesError("Too many wrong tokens have been tried.", "Try again in a minute.")
            if not is_right:
                self._wrong.setdefault(digest, now)
