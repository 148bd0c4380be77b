"""`index/state.json`: what the embedded index holds. It is absent during a write, so a crash leaves none."""

import json
from dataclasses import asdict, dataclass
from pathlib import Path

from mempalace import files
from mempalace.store.vectors import Position

FOLDER = "index"
REBUILT = "It is rebuilt from the stored vectors."
_NAME = "state.json"


@dataclass(frozen=True)
class IndexState:
    build: str
    """The folder that holds Chroma's files."""
    generation: str
    """Changes with each write. A client opened at another generation is stale, and must not be used."""
    position: Position
    sizes: dict[str, int]
    """Of Chroma's files: with one truncated, it can lose vectors without a word."""

    @classmethod
    def read(cls, folder: Path) -> "IndexState | None":
        try:
            fields = json.loads(files.read_bytes(folder / _NAME))
            return cls(**fields | {"position": Position(*fields["position"])})
        except (OSError, ValueError, TypeError, KeyError):
            return None

    def write(self, folder: Path) -> None:
        files.write_atomically(folder / _NAME, json.dumps(asdict(self)))

    @staticmethod
    def discard(folder: Path) -> None:
        files.remove(folder / _NAME)


def leftovers(folder: Path) -> list[Path]:
    """Old builds. Windows lets none be removed while another process has it open."""
    state = IndexState.read(folder)
    return [path for path in folder.glob("*") if path.is_dir() and path.name != state.build] if state else []
