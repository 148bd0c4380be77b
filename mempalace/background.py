"""The thread that does what no caller waits for, and its manners towards callers and other processes."""

import atexit
import logging
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from pathlib import Path

_log = logging.getLogger(__name__)
_RETRY_SECONDS = 30
# Calls come in runs, so work waits for a lull. Not for ever: a busy server must still do it.
_LULL_SECONDS, _MOST_POLITE_SECONDS = 0.01, 0.2

PATIENT_KEY = "mempalace/patient"
"""In a tool call's `_meta`: the caller has no time-out, so the call may run to its end."""


class Patience:
    """How long a caller will still wait. Its work learns of that from `Background.has_time`."""

    def __init__(self) -> None:
        self.until = float("inf")
        self.has_ended = False
        self.at_end: list[Callable[[], None]] = []

    def end(self) -> None:
        """The caller has cancelled, or left."""
        self.has_ended = True
        for stop in self.at_end:
            stop()


patience: ContextVar[Patience | None] = ContextVar("patience", default=None)
"""That of the host whose call this thread is running. Commands and Python have none, and wait to the end."""


def deadline_in(seconds: float) -> float:
    """For a wait whose length the caller chose, which therefore holds even past a host's usual time-out."""
    deadline = time.monotonic() + seconds
    if caller := patience.get():
        caller.until = max(caller.until, deadline)
    return deadline


class Background:
    def __init__(self, closing: threading.Event) -> None:
        self.closing = closing
        self._thread: threading.Thread | None = None
        self._woken = threading.Event()
        self._lock = threading.Lock()
        self._callers = 0
        self._quiet_from = 0.0
        self._follower = ThreadPoolExecutor(1, "follow-up")

    @property
    def is_running(self) -> bool:
        """Only a process that lasts has the thread."""
        return self._thread is not None and not self.closing.is_set()

    def wake(self, work: Callable[[], None]) -> None:
        """Have the work done soon. An idle thread sleeps until this is called again."""
        self._woken.set()
        with self._lock:
            if self._thread is None and not self.closing.is_set():
                self._thread = threading.Thread(target=self._run, args=(work,), name="chores", daemon=True)
                self._thread.start()
                # A thread that is inside a model when Python ends aborts the process.
                atexit.register(self.close)

    def follow_up(self, work: Callable[[], object]) -> None:
        """Have the last part of a call done beside the chores, and before closing. If it fails, they see to it."""
        with suppress(RuntimeError):  # the process is ending
            self._follower.submit(work)

    @contextmanager
    def held_back(self) -> Iterator[None]:
        """No new step is begun during this block, so that a caller who waits has the processor."""
        with self._lock:
            self._callers += 1
        try:
            yield
        finally:
            with self._lock:
                self._callers -= 1
                self._quiet_from = time.monotonic() + _LULL_SECONDS

    def give_way(self) -> None:
        """Call it before each step."""
        deadline = time.monotonic() + _MOST_POLITE_SECONDS
        while (now := time.monotonic()) < deadline and (self._callers or now < self._quiet_from):
            time.sleep(_LULL_SECONDS)

    def has_time(self, deadline: float = float("inf")) -> bool:
        """Whether long work may go on. Ask wherever it can stop and lose nothing."""
        if caller := patience.get():
            deadline = float("-inf") if caller.has_ended else min(deadline, caller.until)
        return not self.closing.is_set() and time.monotonic() < deadline

    def close(self) -> None:
        atexit.unregister(self.close)
        self.closing.set()
        self._woken.set()
        self._follower.shutdown()
        if self._thread:
            self._thread.join(2)

    def _run(self, work: Callable[[], None]) -> None:
        patience.set(None)  # some builds of Python hand a new thread its starter's
        while self._woken.wait() and not self.closing.is_set():
            self._woken.clear()
            try:
                work()
            except Exception as error:
                if not self.closing.is_set():
                    _log.warning("Background work is on hold: %s", error)
                self.closing.wait(_RETRY_SECONDS)
                self._woken.set()
            else:
                # Looking again after every call would cost more than the calls.
                self.closing.wait(0.05)
                self.give_way()


@contextmanager
def turn(palace: Path, work: str, wait: float = 0.5) -> Iterator[bool]:
    """Whether this process may do some work now. Take it for one batch, so that another carries on if it dies."""
    from filelock import FileLock, Timeout

    lock = FileLock(palace / f"{work}.lock", mode=0o600)
    with suppress(Timeout):
        lock.acquire(timeout=wait, poll_interval=0.1)
    try:
        yield lock.is_locked
    finally:
        lock.release()
