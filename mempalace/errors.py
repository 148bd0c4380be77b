"""Failures that a caller can act on."""


class PalaceError(Exception):
    """A refusal or failure: the message names the cause, and `hint` the next step."""

    def __init__(self, message: str, hint: str) -> None:
        super().__init__(message, hint)
        self.message = message
        self.hint = hint

    def __str__(self) -> str:
        return f"{self.message} {self.hint}"

    def report(self) -> dict[str, object]:
        return {"success": False, "error": self.message, "hint": self.hint}


class UsageError(PalaceError):
    """An argument is missing, unknown or malformed. The command line exits 2 for these."""


class NotFoundError(PalaceError):
    """It does not exist, or lies outside the caller's wings. The two must look the same."""
