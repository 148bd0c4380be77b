"""Which folders are never captured. Hooks use this on every turn, so it needs the standard library alone."""

import os
import re
import sys
from pathlib import Path, PurePath, PureWindowsPath

from mempalace.files import plain_path


def lies_in(folder: str, rules: list[str]) -> bool:
    """Whether `folder` is under one of the rules that are paths. The other rules name wings."""
    paths = (plain_path(expanded(rule)) for rule in rules)
    return any(
        _comparable(plain_path(folder)).is_relative_to(_comparable(path))
        for path in paths
        if Path(path).is_absolute() or PureWindowsPath(path).is_absolute()
    )


def expanded(rule: str) -> str:
    """With `~` as the home folder. A wing may begin with one too, and `Path.expanduser` would raise."""
    return os.path.expanduser(rule)  # noqa: PTH111


def _comparable(path: str) -> PurePath:
    """The same for every spelling of one folder."""
    if sys.platform != "win32" and not path.startswith("/") and PureWindowsPath(path).is_absolute():
        return PureWindowsPath(path)  # from another machine's transcript
    resolved = str(Path(path).resolve())
    # A Mac's disk ignores case and how an accent is encoded, and Windows' disks ignore case under WSL too.
    if sys.platform == "darwin" or re.match(r"/mnt/[a-z]/", resolved):
        import unicodedata

        resolved = unicodedata.normalize("NFC", resolved).casefold()
    return PurePath(resolved)
