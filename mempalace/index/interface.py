"""The small interface behind which a vector index sits, and the way to find the configured one."""

from collections.abc import Sequence
from importlib.metadata import entry_points
from typing import Protocol

from mempalace.config import Settings
from mempalace.errors import PalaceError
from mempalace.store.vectors import Position, Stored


class VectorIndex(Protocol):
    """It is derived from the stored vectors, so it may lose everything at any time.

    One process at a time calls `reset` and `apply`. A method that cannot reach the index raises `PalaceError`.
    """

    def position(self, *, check: bool = False) -> Position | None:
        """What it holds, or None if it must be built afresh. With `check`, look for damage first."""

    def reset(self, position: Position) -> None:
        """Drop everything, and stand at `position`."""

    def apply(self, added: Sequence[Stored], removed: Sequence[int], position: Position) -> None:
        """Make these changes, which is safe to repeat, and stand at `position`."""

    def nearest(self, vector: Sequence[float], count: int) -> tuple[list[int], Position] | None:
        """The nearest passages and the position that they reflect, or None rather than wait or fail."""

    def close(self) -> None:
        """Free its memory. It opens again when it is next used."""


def open_index(settings: Settings) -> VectorIndex:
    if settings.index != "chroma":
        for entry in entry_points(group="mempalace.indexes", name=settings.index):
            plugged: VectorIndex = entry.load()(settings)
            return plugged
        raise PalaceError(f"No vector index named {settings.index!r} is installed.", "Check `index`.")
    if settings.chroma_url:
        from mempalace.index.chroma_server import ChromaServer

        return ChromaServer(settings)
    from mempalace.index.chroma import ChromaIndex

    return ChromaIndex(settings)
