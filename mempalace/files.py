"""Writing files that only their owner can read. Hooks use this, so it needs the standard library alone."""

import os
from pathlib import Path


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
