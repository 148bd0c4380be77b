"""Long-term memory for agent hosts: verbatim, dated and local."""

# Hooks import this package on every turn, so it loads nothing until asked, not even `typing`.
TYPE_CHECKING = False
if TYPE_CHECKING:
    from mempalace.api import Palace
    from mempalace.errors import PalaceError

__version__ = "1.1.0"
__all__ = ["Palace", "PalaceError"]


def __getattr__(name: str) -> object:
    if name == "Palace":
        from mempalace.api import Palace

        return Palace
    if name == "PalaceError":
        from mempalace.errors import PalaceError

        return PalaceError
    raise AttributeError(f"module 'mempalace' has no attribute {name!r}")
