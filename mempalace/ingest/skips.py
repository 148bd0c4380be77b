"""Why a file gave nothing, or less than all of itself."""

from mempalace.errors import PalaceError

WHAT_CAN_BE_READ = "docs/importing.md lists what can be read."
EMPTY = "empty"
NOT_TEXT = "binary, or UTF-16 without a byte order mark: save that as UTF-8"


class Skipped(PalaceError):
    """A file that is not read. The message is the reason, in a few words that many files can share."""

    def __init__(self, reason: str) -> None:
        super().__init__(reason, WHAT_CAN_BE_READ)


def cannot_read(error: OSError) -> str:
    return f"cannot be read: {error.strerror or error}"
