"""What one of the doctor's checks gives."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

FIX = "Run `mempalace doctor --fix`."


@dataclass(frozen=True)
class Finding:
    status: Literal["ok", "warning", "problem"]
    message: str
    remedy: str | None = None
    repair: Callable[[], object] | None = None
