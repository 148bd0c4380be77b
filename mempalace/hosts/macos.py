"""macOS keeps some folders from an app, and from what it starts, until the user lets it in."""

import sys
from pathlib import Path

_GUARDED = ("Documents", "Desktop", "Downloads", "Library/Mobile Documents", "Library/CloudStorage")
REMEDY = (
    "Move it out (`uv tool install` and pipx use a safe place) and run `mempalace init` again, "
    "or give the host access in System Settings, under Privacy & Security."
)


def guarded(palace: Path) -> str | None:
    """A warning, if something that the server needs is in such a folder. A terminal is usually let in."""
    if sys.platform != "darwin":
        return None
    needed = [("This installation", Path(path)) for path in (sys.prefix, sys.base_prefix, __file__)]
    for what, path in [*needed, ("The palace", palace)]:
        for name in _GUARDED:
            if any(_folded(place).is_relative_to(_folded(home / name)) for place, home in _both(path)):
                return (
                    f"{what} is in ~/{name}, where macOS may not let a host such as Claude Desktop reach it."
                )
    return None


def _both(path: Path) -> list[tuple[Path, Path]]:
    """A link is no way round, whether it leads into the folder or out of it."""
    return [(path, Path.home()), (path.resolve(), Path.home().resolve())]


def _folded(path: Path) -> Path:
    return Path(str(path).casefold())
