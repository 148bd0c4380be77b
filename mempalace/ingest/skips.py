"""Why a file gave nothing, or less than all of itself."""

from mempalace.errors import PalaceError

EMPTY = "empty"
NOT_UTF8 = "binary, or text in another encoding such as UTF-16 or Windows-1252: save that as UTF-8"


class Skipped(PalaceError):
    """A file that is not read. The message is the reason, in a few words that many files can share."""

    def __init__(self, reason: str) -> None:
        super().__init__(reason, "docs/importing.md lists what can be read.")


def cannot_read(error: OSError) -> str:
    return f"cannot be read: {error.strerror or error}"
