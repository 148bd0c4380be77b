"""Catching up: vectors for the passages that have none, then the index. Whichever process is there does it."""

import os
from collections.abc import Callable, Collection, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from functools import cached_property, partial
from typing import TYPE_CHECKING

from mempalace.background import Background, turn
from mempalace.config import EmbedderSettings, Settings
from mempalace.errors import DamagedError, PalaceError
from mempalace.index.chroma import ChromaIndex
from mempalace.index.interface import VectorIndex, open_index
from mempalace.language.languages import Languages
from mempalace.models import model_files
from mempalace.store import passages, vectors
from mempalace.store.database import Database
from mempalace.store.scope import Scope

if TYPE_CHECKING:
    from mempalace.models.embedder import Embedder

_EMBEDDING_BATCH = 32
_REMEMBERED = 2000
_INDEX_BATCH = 2000
# Each write makes every other process reopen the index. Until then, searches compare these exactly.
_WORTH_INDEXING = 1000
_WORKERS = min(os.cpu_count() or 1, 4)


class Indexer:
    def __init__(self, settings: Settings, db: Database, background: Background) -> None:
        self._background = background
        self._settings = settings
        self._db = db
        self._embedder: Embedder | None = None
        self.problem: str | None = None
        """Why the last attempt to catch up failed."""
        # A server has nothing to reopen.
        self._worth_indexing = 1 if settings.chroma_url else _WORTH_INDEXING

    @property
    def model(self) -> EmbedderSettings:
        """It follows the palace's languages, which another process may change."""
        return model_files.chosen(self._settings.embedder, self._db.languages)

    @property
    def identity(self) -> str:
        return model_files.identity(self.model)

    @property
    def embedder(self) -> "Embedder":
        return self.embedder_for(self._db.languages)

    def embedder_for(self, languages: Languages) -> "Embedder":
        """Only the latest is kept in memory."""
        from mempalace.models.embedder import Embedder

        model, embedder = model_files.chosen(self._settings.embedder, languages), self._embedder
        if embedder is None or embedder.settings.model != model.model:
            embedder = self._embedder = Embedder(model)
        return embedder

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
        indexed = held.added if held and _leads_to(held, wanted) else 0
        with self._db.snapshot():
            return vectors.pending_count(self._db, scope) + vectors.count_after(self._db, scope, indexed)

    def embed(self, deadline: float, progress: Callable[[int, int, str], None] | None = None) -> bool:
        """Give passages their vectors. Returns whether it finished."""
        with self._noting_problems():
            total = vectors.pending_count(self._db, Scope())
            if total:
                self._drop_outdated_index()
            while left := vectors.pending_count(self._db, Scope()):
                if progress:
                    progress(max(total - left, 0), total, "Making vectors")
                if not self._background.has_time(deadline):
                    return False
                self.check_model()
                embedder = self.embedder
                embedder.load(download=True)
                with turn(self._db.folder, "embedding") as is_ours:
                    if is_ours:
                        self._embed_batch(embedder)
        return True

    def vectors_of(self, texts: Collection[str]) -> dict[str, bytes]:
        """It stores none, but remembers the latest, since logs repeat themselves."""
        embedder = self.embedder
        recent = embedder.recent
        known = {text: recent.pop(text, None) or passages.vector_of(self._db, text) for text in {*texts}}
        found = {text: vector for text, vector in known.items() if vector}
        found |= self._embedded(embedder, [text for text in known if text not in found])
        recent.update(found)
        while len(recent) > _REMEMBERED:
            recent.popitem(last=False)
        return found

    def update_index(self, deadline: float, *, thorough: bool) -> bool:
        """Returns whether it finished. Unless `thorough`, a few vectors may stay out of the index."""
        has_waited = False
        while self._db.path.exists():
            if not self._background.has_time(deadline):
                return False
            with self._noting_problems(), turn(self._db.folder, "indexing") as is_ours:
                # Whoever had the turn has just opened it, and to check it again takes seconds.
                is_fresh = is_ours and has_waited and self.index.position() == vectors.position(self._db)
                if is_ours and self._update_index(deadline, thorough and not is_fresh):
                    self.problem = self.problem if vectors.pending_count(self._db, Scope()) else None
                    break
                has_waited = True
        return True

    def close(self) -> None:
        if "index" in vars(self):
            self.index.close()

    @contextmanager
    def _noting_problems(self) -> Iterator[None]:
        try:
            yield
        except DamagedError:
            raise  # every call says so itself, and stops saying so once it is restored
        except Exception as error:
            self.problem = str(error)
            raise

    def _drop_outdated_index(self) -> None:
        """Forgotten vectors must not wait for a missing model or a long backlog."""
        with (
            suppress(PalaceError),
            turn(self._db.folder, "indexing") as is_ours,
        ):  # `_update_index` reports a failure
            held, wanted = self.index.position(), vectors.position(self._db)
            if is_ours and held and not _leads_to(held, wanted):
                self.index.reset(wanted._replace(added=0))

    def _embed_batch(self, embedder: "Embedder") -> None:
        texts = vectors.next_pending(self._db, _EMBEDDING_BATCH)
        made = {text: known for at, text in texts.items() if (known := vectors.known_vector(self._db, at))}
        fresh = [text for text in dict.fromkeys(texts.values()) if text not in made]
        made |= self._embedded(embedder, fresh)
        for width in set(map(len, made.values())):
            vectors.check_width(self._db, width)
        vectors.save(self._db, embedder.identity, [(passage, made[text]) for passage, text in texts.items()])

    def _embedded(self, embedder: "Embedder", texts: list[str]) -> dict[str, bytes]:
        if texts and embedder.settings.url:
            return dict(zip(texts, embedder.passages(texts), strict=True))
        # The longest first, so that the workers finish together.
        texts = sorted(texts, key=len, reverse=True)
        with ThreadPoolExecutor(_WORKERS) as pool:
            return dict(zip(texts, pool.map(partial(self._embed_politely, embedder), texts), strict=True))

    def _embed_politely(self, embedder: "Embedder", text: str) -> bytes:
        self._background.give_way()
        return embedder.passages([text])[0]

    def _update_index(self, deadline: float, thorough: bool) -> bool:
        """Returns whether it finished."""
        if isinstance(self.index, ChromaIndex):
            self.index.sweep()
        held, wanted = self.index.position(), vectors.position(self._db)
        if held == wanted and not thorough:
            return True
        must_erase = held is not None and not _leads_to(held, wanted)
        behind = wanted.added - held.added + wanted.removed - held.removed if held else wanted.added
        if not thorough and not must_erase and behind < self._worth_indexing:
            return True
        if behind >= _WORTH_INDEXING and self._embedder and isinstance(self.index, ChromaIndex):
            self._embedder.make_room()  # for Chroma's process, which is as large as this one
        if vectors.is_mostly_dead(self._db):
            vectors.schedule_compaction(self._db)
        held = self.index.position(check=True)
        while (wanted := vectors.position(self._db)) != held:
            if not self._background.has_time(deadline):
                return False
            held = self._advance(held, wanted)
            if not thorough and held.added >= wanted.added:
                break  # what came meanwhile waits for the next batch
        if wanted.added <= self._settings.exact_limit:
            self.index.close()  # no search will ask it, so free its memory
        return True

    def _advance(self, held: vectors.Position | None, wanted: vectors.Position) -> vectors.Position:
        if held is None or not _leads_to(held, wanted):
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


def _leads_to(held: vectors.Position, wanted: vectors.Position) -> bool:
    """An index that is ahead of the database belongs to another, whose place an older copy has taken."""
    return held.epoch == wanted.epoch and held.added <= wanted.added and held.removed <= wanted.removed
