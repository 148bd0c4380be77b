"""A pinned model that is published without an ONNX file, and so is converted once on each machine.

A child process fetches and converts it. That keeps a gigabyte out of the server, and outlives a short command.
"""

import subprocess
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from mempalace.errors import PalaceError
from mempalace.models import hub
from mempalace.models.pinned import TOKENIZER, Pinned

if TYPE_CHECKING:
    from filelock import BaseFileLock

# Raise it when the converter's graphs change.
_FORMAT = 1


class Converted:
    def __init__(self, pinned: Pinned, folder: Path | None = None) -> None:
        from huggingface_hub.constants import HF_ASSETS_CACHE

        self.pinned = pinned
        name = f"{pinned.repository.replace('/', '--')}--{pinned.revision[:12]}--{_FORMAT}"
        self.folder = folder or Path(HF_ASSETS_CACHE, "mempalace", name)
        self.model, self.tokenizer = self.folder / "model.onnx", self.folder / TOKENIZER
        self.checksums = self.folder / "checksums"
        """Written last, so that it also marks the model as complete."""
        self.failure = self.folder / "failure.txt"
        self._waiter: threading.Thread | None = None

    def is_whole(self) -> bool:
        try:
            return self.checksums.read_bytes() == self.present_checksums()
        except OSError:
            return False

    def present_checksums(self) -> bytes:
        return "".join(f"{hub.digest(one)}  {one.name}\n" for one in (self.model, self.tokenizer)).encode()

    def lock(self) -> "BaseFileLock":
        """Held by whichever process is converting."""
        from filelock import FileLock

        return FileLock(self.folder / "converting.lock")

    def is_under_way(self) -> bool:
        """Whichever process started it."""
        if self._waiter and self._waiter.is_alive():
            return True
        if not self.folder.is_dir():
            return False
        try:
            with self.lock().acquire(blocking=False):
                return False
        except OSError as error:  # a folder that may only be read has no lock to take
            return isinstance(error, TimeoutError)

    def wait(self, has_time: Callable[[], bool]) -> bool:
        """Returns whether nothing is under way any more."""
        while self.is_under_way():
            if not has_time():
                return False
            time.sleep(0.1)
        return True

    def last_failure(self, within_seconds: float = float("inf")) -> str | None:
        with suppress(OSError):
            if time.time() - self.failure.stat().st_mtime < within_seconds:
                return self.failure.read_text(encoding="utf-8")
        return None

    def start(self) -> threading.Thread:
        """The thread ends when the child does."""
        command = [sys.executable, "-P", "-m", "mempalace.models.conversion", self.pinned.repository]
        try:
            self.folder.mkdir(parents=True, exist_ok=True)
            self.failure.unlink(missing_ok=True)
            child = subprocess.Popen(
                [*command, str(self.folder)],
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                start_new_session=True,
                creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
            )
        except OSError as error:
            raise PalaceError(
                f"The model {self.pinned.repository} cannot be kept in {self.folder}: {error.strerror}.",
                "Set HF_HOME to a folder that may be written.",
            ) from error
        self._waiter = threading.Thread(target=self._wait_for, args=[child], name="conversion", daemon=True)
        self._waiter.start()
        return self._waiter

    def _wait_for(self, child: "subprocess.Popen[bytes]") -> None:
        if (status := child.wait()) and not self.last_failure():
            with suppress(OSError):
                message = f"Converting {self.pinned.repository} was cut short, with status {status}."
                self.failure.write_text(message, encoding="utf-8")
