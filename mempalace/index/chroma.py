"""Chroma as the vector index. It runs in a child process, `chroma_child.py`.

A damaged index can crash its reader, and importing Chroma reads `.env`, holds the interpreter for a second
and keeps its memory for good. In a child, none of that reaches the server.
"""

import pickle
import shutil
import subprocess
import sys
import threading
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from mempalace import environment
from mempalace.config import Settings
from mempalace.errors import PalaceError
from mempalace.files import private_folder
from mempalace.index.chroma_state import FOLDER, REBUILT, IndexState, leftovers
from mempalace.store.vectors import Position, Stored

# About one query by another thread. Anything longer is a write or a reopening.
_PATIENCE_SECONDS = 0.01


class ChromaIndex:
    def __init__(self, settings: Settings) -> None:
        self._folder = settings.palace / FOLDER
        self._child: subprocess.Popen[bytes] | None = None
        self._pipe = threading.Lock()
        self._opened: str | None = None
        self._was_asked = False

    def position(self, *, check: bool = False) -> Position | None:
        if check and any(self._folder.glob("*")):
            # This also waits for any other process's write, during which there is no state.
            try:
                self._call("open")
            except PalaceError:
                return None
        state = IndexState.read(self._folder)
        if state:
            return state.position
        # Files that a crash left may hold forgotten vectors. An epoch that matches none has them erased.
        return Position("") if any(self._folder.glob("*")) else None

    def reset(self, position: Position) -> None:
        self.close()
        self._call("reset", position)

    def apply(self, added: Sequence[Stored], removed: Sequence[int], position: Position) -> None:
        self._call("apply", added, removed, position)

    def nearest(self, vector: Sequence[float], count: int) -> tuple[list[int], Position] | None:
        state = IndexState.read(self._folder)
        if state is None or not self._pipe.acquire(timeout=_PATIENCE_SECONDS):
            return None
        try:
            if state.generation == self._opened and self._child and self._child.poll() is None:
                found: tuple[list[int], Position] | None = self._exchange("nearest", vector, count)
                return found
            if self._was_asked:  # a command that searches once would be gone before it had opened
                threading.Thread(target=self.position, kwargs={"check": True}, daemon=True).start()
            self._was_asked = True
        except PalaceError:
            pass
        finally:
            self._pipe.release()
        return None

    def sweep(self) -> None:
        """Let go of old builds, and remove them if every other process has too. Not during a `reset`."""
        if old := leftovers(self._folder):
            with self._pipe:
                if (state := IndexState.read(self._folder)) and state.generation != self._opened:
                    self.close()
            for build in old:
                shutil.rmtree(build, ignore_errors=True)

    def close(self) -> None:
        child, self._child, self._opened = self._child, None, None
        if child is None:
            return
        assert child.stdin and child.stdout
        with suppress(OSError):
            child.stdin.close()
        try:
            child.wait(3)
        except subprocess.TimeoutExpired:
            child.kill()
            child.wait()
        child.stdout.close()

    def _call(self, method: str, *arguments: object) -> None:
        with self._pipe:
            self._exchange(method, *arguments)

    def _exchange(self, method: str, *arguments: object) -> Any:
        try:
            child = self._child = self._child or self._start()
            assert child.stdin and child.stdout
            child.stdin.write(pickle.dumps((method, arguments)))
            child.stdin.flush()
            failure, self._opened, result = pickle.load(child.stdout)
        except (OSError, EOFError, ValueError, pickle.UnpicklingError) as error:
            failure = f"its process ended ({error})", REBUILT
        if failure:
            if self._child:  # otherwise it was `close` that ended it, and nothing is amiss
                with suppress(OSError):
                    IndexState.discard(self._folder)
            self.close()
            cause, remedy = failure
            raise PalaceError(f"The vector index failed: {cause.rstrip('.')}.", remedy)
        return result

    def _start(self) -> "subprocess.Popen[bytes]":
        variables = {k: v for k, v in environment.variables().items() if not k.upper().startswith("CHROMA_")}
        return subprocess.Popen(
            [sys.executable, "-P", "-m", "mempalace.index.chroma_child", private_folder(self._folder)],
            env=variables,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
        )
