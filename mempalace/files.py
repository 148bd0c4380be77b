"""Reading a user's text files, and writing private ones. Hooks use this: import nothing heavy."""

import os
import sys
import time
from pathlib import Path

from mempalace.errors import PalaceError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import TypeVar

    T = TypeVar("T")

# Windows refuses to replace or remove a file while another program, such as a virus scanner, has it open,
# and to open one that is being replaced or removed.
_PAUSES_WHILE_IN_USE = (0.01, 0.05, 0.2, 0.5, 1) if sys.platform == "win32" else ()
_PARTIAL = ".mempalace-{process}-{nonce}.partial"
_LONGEST_WRITE_SECONDS = 86_400


def decode(data: bytes) -> str:
    """Text as people save it: UTF-8, UTF-16 with its byte order mark, or Windows-1252."""
    try:
        # The library would garble UTF-8 that holds half an emoji, and is too slow to load for a hook.
        return data.decode("utf-8-sig", "surrogatepass")
    except UnicodeDecodeError:
        from bs4 import UnicodeDammit

        # Latin-1 fits any bytes, so the library never guesses: it would take UTF-8 that is cut short for Mac Roman.
        read = UnicodeDammit(data, user_encodings=["windows-1252", "latin-1"])
        if read.original_encoding == "latin-1":
            return data.decode("utf-8-sig", "replace")
        return read.unicode_markup or ""


def read_text(path: Path) -> str:
    try:
        return decode(path.read_bytes()).replace("\r\n", "\n").replace("\r", "\n")
    except OSError as error:
        raise PalaceError(f"Cannot read {path}: {error.strerror}.", "Check the path.") from None


def read_bytes(path: Path) -> bytes:
    """For a file that other processes replace or remove."""
    return _patiently(path.read_bytes)


def expanded(typed: str | Path) -> Path:
    """With the home folder for its `~`."""
    if "\0" in str(typed):
        raise _unusable(typed, "it holds a NUL")
    try:
        return Path(typed).expanduser()
    except RuntimeError as error:
        raise _unusable(typed, error) from None


def absolute(typed: str) -> Path:
    """One spelling for a file, however it was reached."""
    try:
        return expanded(typed).resolve()
    except (OSError, ValueError, RuntimeError) as error:
        raise _unusable(typed, error) from None


def _unusable(typed: str | Path, cause: object) -> PalaceError:
    message = f"{str(typed)[:200]!r} is not a usable path: {str(cause).rstrip('.')}."
    return PalaceError(message, "Give a full path.")


def plain_path(sent: str) -> str:
    r"""A Windows path as people write it. Editors send `/c:/x`, Git Bash `/c/x` and Rust programs `\\?\C:\x`."""
    if sent.startswith("\\\\?\\UNC\\"):
        return "\\" + sent[7:]
    if sent[:1] == "/" and sent[1:2].isalpha():
        if sent[2:4] in (":", ":/", ":\\"):
            return f"{sent[1]}:/{sent[4:]}"
        if sent[2:3] in ("", "/") and sys.platform == "win32":
            return f"{sent[1]}:/{sent[3:]}"
    return sent.removeprefix("\\\\?\\")


def private_folder(path: Path) -> Path:
    if not path.is_dir():
        if path.parent != path:  # a drive or share that is not there is its own parent
            private_folder(path.parent)
        path.mkdir(mode=0o700, exist_ok=True)
    return path


def private_opener(path: str, flags: int) -> int:
    """An `opener` for `open`, so that a new file is never readable by others."""
    return os.open(path, flags, 0o600)


def write_atomically(path: Path, text: str) -> None:
    """After a crash the file holds either its old text or all of the new."""
    partial = partial_in(path.parent)
    try:
        with open(partial, "wb", opener=private_opener) as file:
            file.write(text.encode())
            file.flush()
            os.fsync(file.fileno())
        replace(partial, path)
    finally:
        remove(partial)


def replace(source: Path, target: Path) -> None:
    _patiently(lambda: source.replace(target))


def remove(path: Path) -> None:
    _patiently(lambda: path.unlink(missing_ok=True))


def sync(path: Path) -> None:
    with path.open("ab") as written:
        os.fsync(written.fileno())


def partial_in(folder: Path) -> Path:
    """A name for a file or folder that is being written. It names the writer, for `sweep_partials`."""
    return private_folder(folder) / _PARTIAL.format(process=os.getpid(), nonce=os.urandom(4).hex())


def sweep_partials(folder: Path) -> None:
    """Remove what writers that were killed have left in a folder."""
    import shutil
    from contextlib import suppress

    # The last star takes in SQLite's journals.
    for partial in folder.glob(_PARTIAL.format(process="[0-9]*", nonce="*") + "*"):
        with suppress(OSError, ValueError):
            if not _is_abandoned(partial):
                continue
            if partial.is_dir():
                shutil.rmtree(partial)
            else:
                partial.unlink()


def _is_abandoned(partial: Path) -> bool:
    # After that long, its writer's number has gone to another process.
    is_old = time.time() - partial.stat().st_mtime > _LONGEST_WRITE_SECONDS
    return is_old or not _is_running(int(partial.name.split("-")[1]))


def _is_running(process: int) -> bool:
    if sys.platform == "win32":  # where `os.kill` would end it
        import _winapi

        try:
            handle = _winapi.OpenProcess(_winapi.SYNCHRONIZE, False, process)
        except OSError as error:
            return isinstance(error, PermissionError)
        try:
            return _winapi.WaitForSingleObject(handle, 0) == _winapi.WAIT_TIMEOUT
        finally:
            _winapi.CloseHandle(handle)
    try:
        os.kill(process, 0)
    except OSError as error:
        return isinstance(error, PermissionError)
    return True


def _patiently(act: "Callable[[], T]") -> "T":
    for pause in _PAUSES_WHILE_IN_USE:
        try:
            return act()
        except PermissionError:
            time.sleep(pause)
    return act()
