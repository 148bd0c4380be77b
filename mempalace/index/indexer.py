"""Catching up: vectors for the passages that have none, then the index. Whichever process is there does it."""

import logging
import os
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from functools import cached_property
from typing import TYPE_CHECKING

from mempalace.config import Settings
from mempalace.errors import PalaceError
from mempalace.index.interface import VectorIndex, open_index
from mempalace.models import model_files
from mempalace.store import vectors
from mempalace.store.database import Database
from mempalace.store.scope import Scope

if TYPE_CHECKING:
    from mempalace.models.embedder import Embedder

_log = logging.getLogger(__name__)
_EMBEDDING_BATCH = 32
_INDEX_BATCH = 2000
# Each write makes every other process reopen the index. Until then, searches compare these exactly.
_WORTH_INDEXING = 1000
_RETRY_SECONDS = 30
# Calls come in runs, so embedding waits for a lull. Not for ever: a busy server must still make its vectors.
_LULL_SECONDS, _MOST_POLITE_SECONDS = 0.01, 0.2
_WORKERS = min(os.cpu_count() or 1, 4)


class Indexer:
    def __init__(self, settings: Settings, db: Database) -> None:
        self._settings = settings
        self._db = db
        self.identity = model_files.identity(settings.embedder)
        self.problem: str | None = None
        """Why the last attempt to catch up failed."""
        # A server has nothing to reopen.
        self._worth_indexing = 1 if settings.chroma_url else _WORTH_INDEXING
        self._thread: threading.Thread | None = None
        self._woken = threading.Event()
        self._closing = threading.Event()
        self._lock = threading.Lock()
        self._callers = 0
        self._quiet_from = 0.0

    @cached_property
    def embedder(self) -> "Embedder":
        from mempalace.models.embedder import Embedder

        return Embedder(self._settings.embedder)

    @cached_property
    def index(self) -> VectorIndex:
        return open_index(self._settings)

    def check_model(self) -> None:
        recorded = vectors.embedder(self._db)
        if recorded not in (None, self.identity):
            raise PalaceError(
                f"This palace's vectors were made by {recorded}, but the settings name {self.identity}.",
                "Run `mempalace reindex` to change model, or restore the settings.",
            )

    def backlog(self, scope: Scope) -> int:
        """How many passages have no vector, or have one that the index lacks."""
        held, wanted = self.index.position(), vectors.position(self._db)
        indexed = held.added if held and held.epoch == wanted.epoch else 0
        with self._db.snapshot():
            return vectors.pending_count(self._db, scope) + vectors.count_after(self._db, scope, indexed)

    def catch_up(
        self,
        seconds: float = float("inf"),
        progress: Callable[[int, int, str], None] | None = None,
        *,
        thorough: bool = True,
    ) -> None:
        """Work until done or out of time. Unless `thorough`, a few vectors may stay out of the index."""
        deadline = time.monotonic() + seconds
        total = vectors.pending_count(self._db, Scope())
        if total:
            self._drop_outdated_index()
        while not self._closing.is_set() and (left := vectors.pending_count(self._db, Scope())):
            if progress:
                progress(max(total - left, 0), total, "Making vectors")
            if time.monotonic() >= deadline:
                return
            self.check_model()
            self.embedder.load(download=True)
            with self._turn("embedding") as is_ours:
                if is_ours:
                    self._embed_batch()
        while self._db.path.exists() and not self._closing.is_set() and time.monotonic() < deadline:
            with self._turn("indexing") as is_ours:
                if is_ours and self._update_index(deadline, thorough):
                    self.problem = None
                    return

    def wake(self) -> None:
        """Catch up in the background. An idle indexer sleeps until this is called again."""
        if self._db.read_only or self._closing.is_set():
            return
        self._woken.set()
        with self._lock:
            if self._thread is None:
                self._thread = threading.Thread(target=self._work, name="indexer", daemon=True)
                self._thread.start()

    @contextmanager
    def held_back(self) -> Iterator[None]:
        """No new passage is embedded during this block, so that a caller who waits has the processor."""
        with self._lock:
            self._callers += 1
        try:
            yield
        finally:
            with self._lock:
                self._callers -= 1
                self._quiet_from = time.monotonic() + _LULL_SECONDS

    def close(self) -> None:
        self._closing.set()
        self._woken.set()
        if self._thread:
            self._thread.join(2)
        if "index" in vars(self):
            self.index.close()

    def _work(self) -> None:
        while self._woken.wait() and not self._closing.is_set():
            self._woken.clear()
            try:
                self.catch_up(thorough=False)
            except Exception as error:
                self.problem = str(error)
                _log.warning("Vectors are on hold: %s", error)
                self._closing.wait(_RETRY_SECONDS)
                self._woken.set()
            else:
                # Looking again after every call would cost more than the calls.
                self._closing.wait(0.05)

    @contextmanager
    def _turn(self, work: str) -> Iterator[bool]:
        """One worker at a time, and only for one batch, so that another carries on if it dies."""
        from filelock import FileLock, Timeout

        lock = FileLock(self._db.folder / f"{work}.lock", mode=0o600)
        with suppress(Timeout):
            lock.acquire(timeout=0.5, poll_interval=0.1)
        try:
            yield lock.is_locked
        finally:
            lock.release()

    def _drop_outdated_index(self) -> None:
        """Forgotten vectors must not wait for a missing model or a long backlog."""
        with suppress(PalaceError), self._turn("indexing") as is_ours:  # `_update_index` reports a failure
            wanted, held = vectors.position(self._db), self.index.position()
            if is_ours and held and held.epoch != wanted.epoch:
                self.index.reset(wanted._replace(added=0))

    def _embed_batch(self) -> None:
        texts = vectors.next_pending(self._db, _EMBEDDING_BATCH)
        made = {text: known for at, text in texts.items() if (known := vectors.known_vector(self._db, at))}
        fresh = [text for text in dict.fromkeys(texts.values()) if text not in made]
        if fresh and self._settings.embedder.url:
            made.update(zip(fresh, self.embedder.passages(fresh), strict=True))
        elif fresh:
            with ThreadPoolExecutor(_WORKERS) as pool:
                made.update(zip(fresh, pool.map(self._embed_politely, fresh), strict=True))
        for width in set(map(len, made.values())):
            vectors.check_width(self._db, width)
        vectors.save(self._db, self.identity, [(passage, made[text]) for passage, text in texts.items()])

    def _embed_politely(self, text: str) -> bytes:
        deadline = time.monotonic() + _MOST_POLITE_SECONDS
        while (now := time.monotonic()) < deadline and (self._callers or now < self._quiet_from):
            time.sleep(_LULL_SECONDS)
        return self.embedder.passages([text])[0]

    def _update_index(self, deadline: float, thorough: bool) -> bool:
        """Returns whether it finished."""
        wanted, held = vectors.position(self._db), self.index.position()
        if held == wanted and not thorough:
            return True
        must_erase = held is not None and held.epoch != wanted.epoch
        behind = wanted.added - held.added + wanted.removed - held.removed if held else wanted.added
        if not thorough and not must_erase and behind < self._worth_indexing:
            return True
        if vectors.is_mostly_dead(self._db):
            vectors.schedule_compaction(self._db)
        held = self.index.position(check=True)
        while (wanted := vectors.position(self._db)) != held:
            if self._closing.is_set() or time.monotonic() >= deadline:
                return False
            held = self._advance(held, wanted)
            if not thorough and held.added + self._worth_indexing > wanted.added:
                break
        if wanted.added <= self._settings.exact_limit:
            self.index.close()  # no search will ask it, so free its memory
        return True

    def _advance(self, held: vectors.Position | None, wanted: vectors.Position) -> vectors.Position:
        if held is None or held.epoch != wanted.epoch or held.added > wanted.added:
            held = wanted._replace(added=0)
            self.index.reset(held)
        with self._db.snapshot():
            reached = vectors.position(self._db)._replace(epoch=held.epoch)
            added = vectors.added_after(self._db, held.added, _INDEX_BATCH)
            removed = vectors.removed_after(self._db, held.removed)
        if len(added) == _INDEX_BATCH:
            reached = reached._replace(added=added[-1].serial)
        self.index.apply(added, removed, reached)
        return reached
