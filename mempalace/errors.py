"""Failures that a caller can act on."""

STATUS_KEY = "mempalace/status"
"""Where a tool's failure carries its `status`, in `_meta`."""


class PalaceError(Exception):
    """A refusal or failure: the message names the cause, and `hint` the next step."""

    status = 409
    """As HTTP has it. This is how the error's class reaches a remote caller."""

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

    status = 400


class NotFoundError(PalaceError):
    """It does not exist, or lies outside the caller's wings. The two must look the same."""

    status = 404


class DamagedError(PalaceError):
    """The database's file no longer holds what was written to it."""


def error_with(status: object, report: dict[str, object]) -> PalaceError:
    """The error that a server reported."""
    kind = next((one for one in (UsageError, NotFoundError) if one.status == status), PalaceError)
    return kind(str(report.get("error")), str(report.get("hint")))


def about_a_file(error: OSError, name: object = None) -> PalaceError:
    """`name` stands in for the file that the error names, if it names one."""
    name = name or error.filename
    cause = f"{name}: {error.strerror or error}." if name else f"{error}."
    return PalaceError(cause, "Check the path, its permissions and the disk's space.")
