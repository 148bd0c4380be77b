"""Reading a user's text files, and writing private ones. Hooks use this: the standard library alone."""

import os
from pathlib import Path

from mempalace.errors import PalaceError


def read_text(path: Path) -> str:
    try:
        return path.read_text(encoding="utf-8-sig")
    except OSError as error:
        raise PalaceError(f"Cannot read {path}: {error.strerror}.", "Check the path.") from None
    except UnicodeDecodeError:
        raise PalaceError(f"{path} is not UTF-8.", "Save it as UTF-8.") from None


def private_folder(path: Path) -> Path:
    if not path.is_dir():
        private_folder(path.parent)
        path.mkdir(mode=0o700, exist_ok=True)
    return path


def private_opener(path: str, flags: int) -> int:
    """An `opener` for `open`, so that a new file is never readable by others."""
    return os.open(path, flags, 0o600)


def write_atomically(path: Path, text: str) -> None:
    """After a crash the file holds either its old text or all of the new."""
    partial = private_folder(path.parent) / f".{path.name}.{os.urandom(4).hex()}.partial"
    try:
        with open(partial, "wb", opener=private_opener) as file:
            file.write(text.encode())
            file.flush()
            os.fsync(file.fileno())
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)
