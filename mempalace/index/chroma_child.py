"""The only importer of Chroma: a process that serves `chroma.py` over its pipes until they close.

Every use of the files is under one lock, and a client is reopened once another process has written, since
a stale one misses new vectors and damages the index when it writes.
"""

import os
import pickle
import secrets
import shutil
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from filelock import FileLock, Timeout

from mempalace.index.chroma_state import REBUILT, IndexState
from mempalace.models.runtime import import_remedy, return_freed_memory
from mempalace.store.vectors import Position, Stored

# Chroma's memory peaks with the size of a batch.
_BATCH = 250


def change(collection: Any, added: Sequence[Stored], removed: Sequence[int]) -> None:
    for start in range(0, len(added), _BATCH):
        batch = added[start : start + _BATCH]
        collection.upsert(
            ids=[str(stored.passage) for stored in batch],
            embeddings=np.array([np.frombuffer(stored.vector, np.int8) for stored in batch], np.float32),
            metadatas=[{"wing": stored.wing, "room": stored.room, "date": stored.date} for stored in batch],
        )
        return_freed_memory()
    for start in range(0, len(removed), _BATCH):
        collection.delete(ids=[str(passage) for passage in removed[start : start + _BATCH]])


def query(collection: Any, vector: Sequence[float], count: int) -> list[int]:
    found = collection.query(query_embeddings=[list(vector)], n_results=count, include=[])
    return [int(passage) for passage in found["ids"][0]]


class Embedded:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._lock = FileLock(folder.with_name("index.lock"), mode=0o600)
        self._client: Any = None
        self._collection: Any = None
        self._opened_file = 0
        self.generation: str | None = None

    def open(self) -> None:
        with self._using() as state:
            # Chroma reads its vector files only when it needs them.
            sample = self._collection.get(limit=1, include=["embeddings"])["embeddings"]
            if len(sample):
                query(self._collection, sample[0].tolist(), 1)
            self._publish(state)

    def reset(self, position: Position) -> None:
        with self._lock:
            IndexState.discard(self._folder)
            for old in self._folder.iterdir():
                # On Windows another process may hold these open. `ChromaIndex.sweep` tries again.
                shutil.rmtree(old, ignore_errors=True)
            state = IndexState(secrets.token_hex(4), secrets.token_hex(8), position, {})
            self._connect(state.build)
            self._publish(state)

    def apply(self, added: Sequence[Stored], removed: Sequence[int], position: Position) -> None:
        with self._using() as state:
            # Until `_publish` there is no state, so a crash leads to a rebuild.
            IndexState.discard(self._folder)
            change(self._collection, added, removed)
            self._publish(replace(state, generation=secrets.token_hex(8), position=position))

    def nearest(self, vector: Sequence[float], count: int) -> tuple[list[int], Position] | None:
        try:
            with self._lock.acquire(blocking=False):
                state = IndexState.read(self._folder)
                if state is None or state.generation != self.generation:
                    return None
                return query(self._collection, vector, count), state.position
        except Timeout:
            return None

    @contextmanager
    def _using(self) -> Iterator[IndexState]:
        """The lock, and a client that has seen the last write."""
        with self._lock:
            state = IndexState.read(self._folder)
            if state is None:
                raise RuntimeError("a write to it was interrupted")
            sizes = self._sizes(state.build)
            if any(sizes.get(name, -1) < size for name, size in state.sizes.items()):
                raise RuntimeError("one of its files is missing or cut short")
            # A copy of the folder may have taken its place, at the same generation.
            if state.generation != self.generation or self._file_number(state.build) != self._opened_file:
                self._connect(state.build)
            yield state

    def _connect(self, build: str) -> None:
        import chromadb  # here, so that the parent is told why if it cannot be

        if self._client:
            self._client.close()
        settings = chromadb.config.Settings(anonymized_telemetry=False)
        # On Windows, Chroma silently writes no vectors to a path that is not ASCII. We run in the index's folder.
        path = build if sys.platform == "win32" else self._folder / build
        self._client = chromadb.PersistentClient(path, settings)
        self._collection = self._client.get_or_create_collection(
            "drawers", embedding_function=None, configuration={"hnsw": {"space": "cosine"}}
        )
        self._opened_file = self._file_number(build)

    def _file_number(self, build: str) -> int:
        return (self._folder / build / "chroma.sqlite3").stat().st_ino

    def _publish(self, state: IndexState) -> None:
        replace(state, sizes=self._sizes(state.build)).write(self._folder)
        self.generation = state.generation

    def _sizes(self, build: str) -> dict[str, int]:
        root = self._folder / build
        files = [root / "chroma.sqlite3", *root.glob("*/*")]
        return {file.relative_to(root).as_posix(): file.stat().st_size for file in files if file.is_file()}


def main() -> None:
    os.umask(0o077)
    # Whatever a library prints must stay out of the replies.
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    # `reset` empties this folder. A process that cannot start in a share may silently be started in another.
    os.chdir(sys.argv[1])
    index = Embedded(Path.cwd())
    requests = os.fdopen(0, "rb")
    while requests.peek(1):
        method, arguments = pickle.load(requests)
        failure = result = None
        try:
            result = getattr(index, method)(*arguments)
        except ImportError as error:
            failure = (
                f"Chroma cannot be imported: {error}",
                f"{import_remedy(error)} Search works without it.",
            )
        except Exception as error:
            failure = str(error) or type(error).__name__, REBUILT
        replies.write(pickle.dumps((failure, index.generation, result)))
        replies.flush()


if __name__ == "__main__":
    main()
    # Closing the client would touch its files outside the lock.
    os._exit(0)
