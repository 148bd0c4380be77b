"""The queue between hooks and the palace: one file for each entry, removed only once it is filed.

Hooks use this on every turn, so it needs the standard library alone.

    inbox/*.json      entries that wait, in order of name
    inbox/failed/     entries set aside, and notes of what never became an entry
    inbox/.state/     the worker's lock, when each host was heard, what is known of each session
"""

import json
import os
import sys
import time
import zlib
from pathlib import Path

from mempalace import environment
from mempalace.errors import PalaceError
from mempalace.files import private_folder, private_opener, read_bytes, remove, write_atomically

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import BinaryIO

    from mempalace.records import Json

MAX_ENTRIES = 5_000
MAX_NOTES = 100
MAX_ENTRY_CHARACTERS = 4_000_000
_YEAR_3000 = 32_503_680_000  # in seconds. Windows has no later time.


class Inbox:
    def __init__(self, palace: Path) -> None:
        self.folder = palace / "inbox"
        self.failed = self.folder / "failed"
        self.state = self.folder / ".state"

    def put(self, entry: "Json") -> None:
        """Queue an entry durably, with its secrets masked and what is private left out."""
        if sum(map(len, _texts(entry).values())) > MAX_ENTRY_CHARACTERS:
            raise PalaceError(
                f"A turn of over {MAX_ENTRY_CHARACTERS:,} characters was not queued.",
                "Save it to a file and import that with `mempalace mine`.",
            )
        if len(_names(self.folder)) + len(_names(self.failed)) >= MAX_ENTRIES:
            raise PalaceError(
                f"The inbox is full, with {MAX_ENTRIES:,} entries.",
                "Run `mempalace hook drain --retry` to see why they are not being filed.",
            )
        texts = {field: _masked(text) for field, text in _texts(entry).items()}
        name = _new_name()
        write_atomically(self.folder / f"{name}.json", json.dumps({"id": name, **entry, **texts}))

    def waiting(self) -> list[Path]:
        return [self.folder / name for name in sorted(_names(self.folder))]

    def note_failure(self, host: str, reason: str, entry: "Json | None" = None) -> None:
        note = {"at": time.time(), "host": host, "reason": _masked(reason), "entry": entry}
        # Old notes make room for new ones, but text that may exist nowhere else stays.
        kind = "turn" if entry and not entry.get("transcript") and _texts(entry) else "note"
        write_atomically(self.failed / f"{kind}-{_new_name()}.json", json.dumps(note))
        for name in sorted(name for name in _names(self.failed) if name.startswith("note"))[:-MAX_NOTES]:
            remove(self.failed / name)

    def set_aside(self, path: Path, reason: str) -> None:
        try:
            entry = read_record(path) or {"reply": _masked(path.read_text("utf-8", "replace"))}
        except FileNotFoundError:
            return  # Forgotten meanwhile.
        self.note_failure(str(entry.get("host", "unknown")), reason, entry)
        remove(path)

    def retry(self) -> None:
        """Queue again what was set aside, and clear the notes and what is no entry."""
        for name in _names(self.failed):
            entry = read_record(self.failed / name).get("entry") or {}
            if "event" in entry:
                write_atomically(self.folder / f"{_new_name()}.json", json.dumps(entry))
            remove(self.failed / name)

    def read_state(self, name: str) -> "Json":
        """A small record that hooks or the worker keep between runs."""
        return read_record(self.state / name)

    def write_state(self, name: str, record: "Json") -> None:
        write_atomically(self.state / name, json.dumps(record))

    def clear_state(self, name: str) -> None:
        remove(self.state / name)

    def heard(self, host: str) -> None:
        (private_folder(self.state) / f"heard-{host}").touch(mode=0o600)

    def tidy(self) -> None:
        """Remove what a killed hook half wrote, and the records of sessions that ended long ago."""
        from contextlib import suppress

        for folder, pattern, days in ((self.folder, ".*.partial", 1), (self.state, "*-*", 400)):
            for path in folder.glob(pattern):
                with suppress(FileNotFoundError):
                    if time.time() - path.stat().st_mtime > days * 86_400:
                        remove(path)

    def failures(self) -> "list[Json]":
        """The notes of what failed, newest first."""
        notes = (read_record(self.failed / name) for name in _names(self.failed))
        return sorted(filter(_is_note, notes), key=lambda note: note["at"], reverse=True)

    def last_heard(self) -> dict[str, str | None]:
        heard = sorted(self.state.glob("heard-*"))
        return {path.name.removeprefix("heard-"): instant(path.stat().st_mtime) for path in heard}

    def claim(self) -> "BinaryIO | None":
        """The right to drain, until the file is closed or its process dies. None while another has it.

        `filelock` would do, but importing it takes longer than a hook may.
        """
        file = open(private_folder(self.state) / "lock", "ab", opener=private_opener)  # noqa: SIM115
        try:
            if sys.platform == "win32":
                import msvcrt

                msvcrt.locking(file.fileno(), msvcrt.LK_NBLCK, 1)
            else:
                import fcntl

                fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except (BlockingIOError, PermissionError):
            file.close()
            return None
        return file

    def wake_worker(self) -> None:
        """Start a worker unless one is draining. That one looks again after it lets go, so none is missed."""
        claim = self.claim()
        if claim is None:
            return
        claim.close()
        start_detached([sys.executable, "-P", "-m", "mempalace.hook.worker", str(self.folder.parent)])


def start_detached(command: list[str]) -> None:
    """A host waits for every pipe that it gave its hook, and may end the hook's process group."""
    if sys.platform == "win32":
        import subprocess

        flags, nothing = subprocess.CREATE_NO_WINDOW | subprocess.CREATE_NEW_PROCESS_GROUP, subprocess.DEVNULL
        # No one could move or delete the caller's folder while the child, or its launcher, was in it.
        root = Path(command[0]).anchor
        subprocess.Popen(
            command, cwd=root, stdin=nothing, stdout=nothing, stderr=nothing, creationflags=flags
        )
    else:
        # Importing `subprocess` would be a sixth of a hook's time.
        streams = [(os.POSIX_SPAWN_OPEN, number, os.devnull, os.O_RDWR, 0) for number in range(3)]
        os.posix_spawn(command[0], command, environment.variables(), file_actions=streams, setpgroup=0)


def read_record(path: Path) -> "Json":
    """Empty if the file is gone or is not a JSON object."""
    try:
        record = json.loads(read_bytes(path))
    except (FileNotFoundError, ValueError, RecursionError):
        return {}
    return record if isinstance(record, dict) else {}


def session_key(entry: "Json") -> str:
    """Names the records of an entry's transcript, or of its session if it has none."""
    name = entry["transcript"] or entry["session"]
    return f"{file_safe(name[-42:])}-{zlib.crc32(name.encode(errors='replace')):08x}"


def file_safe(name: str) -> str:
    return "".join(letter if letter.isascii() and letter.isalnum() else "-" for letter in name[:64])


def instant(seconds: object) -> str | None:
    if not isinstance(seconds, float) or not 0 <= seconds < _YEAR_3000:
        return None
    return time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(seconds))


def _is_note(record: "Json") -> bool:
    """Someone may have moved an entry, or another file, among them."""
    kinds = {"at": (int, float), "host": (str,), "reason": (str,), "entry": (dict, type(None))}
    return all(isinstance(record.get(field), allowed) for field, allowed in kinds.items())


def _names(folder: Path) -> list[str]:
    try:
        return [name for name in os.listdir(folder) if name.endswith(".json")]  # noqa: PTH208 (far quicker)
    except FileNotFoundError:
        return []


def _texts(entry: "Json") -> dict[str, str]:
    return {field: str(entry[field]) for field in ("prompt", "reply") if entry.get(field)}


def _new_name() -> str:
    return f"{time.time_ns():020d}-{os.urandom(4).hex()}"


def _masked(text: str) -> str:
    from mempalace.markup import without_private
    from mempalace.masking import mask

    return mask(without_private(text))[0]
