"""A palace of MemPalace 3.x: finding one, and reading it as the records of an export."""

import datetime as dt
import json
from collections import Counter
from collections.abc import Generator, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from mempalace import environment
from mempalace.archive import old_drawers
from mempalace.archive.exports import Complain, Entry
from mempalace.context import Context
from mempalace.inbox import read_record
from mempalace.records import Json
from mempalace.store import drawers, old_palace

_GRAPH_FILE, _LOG_FILE = "knowledge_graph.sqlite3", "logstream.sqlite3"


def not_yet_imported(ctx: Context) -> Path | None:
    """A palace of 3.x in this palace's folder, or wherever 3.x keeps one by default."""
    xdg = environment.variable("XDG_CONFIG_HOME") or "~/.config"
    for home in (None, f"{xdg}/mempalace", "~/.config/mempalace", "~/.mempalace"):
        # A folder that may not be looked into holds nothing to offer.
        with suppress(OSError):
            folder = _configured_palace(Path(home).expanduser()) if home else ctx.db.folder
            if (folder / old_palace.DRAWERS_FILE).is_file() and not old_palace.was_imported(ctx.db, folder):
                return folder
    return None


def _configured_palace(home: Path) -> Path:
    configured = read_record(home / "config.json").get("palace_path")
    return home / Path(str(configured or "palace")).expanduser()


class Reader:
    def __init__(self, folder: Path, scratch: Path, complain: Complain) -> None:
        self._folder, self._scratch, self._complain = folder, scratch, complain
        self.files: list[str] = []
        self.rows: Counter[str] = Counter()
        """As 3.x counts drawers: one for each chunk."""

    def entries(self) -> Generator[Entry, None, None]:
        # 3.x keeps facts beside the drawers only when it was started with --palace.
        graphs = self._found(self._folder / _GRAPH_FILE, Path.home() / ".mempalace" / _GRAPH_FILE)
        linked = [entry for path in graphs for entry in _graph(path, self._scratch)] + list(self._tunnels())
        # Facts and tunnels may name a chunk, and must then name the drawer that it becomes part of.
        links = [(entry.fields, key) for entry in linked for key in entry.fields if key.endswith("drawer_id")]
        whole_of = {fields[key]: fields[key] for fields, key in links}
        for chunks in self._wholes():
            whole_of |= {row["id"]: old_drawers.id_of(chunks) for row in chunks if row["id"] in whole_of}
            yield from old_drawers.entries(chunks)
        for fields, key in links:
            fields[key] = whole_of[fields[key]]
        yield from linked
        for path in self._found(self._folder / _LOG_FILE):
            with old_palace.opened(path, self._scratch) as log:
                yield from (_logged("artifact", row) for row in old_palace.artifacts(log))
                for row in old_palace.events(log):
                    yield _logged("event", row | {"body": row["body"] or ""})

    def _wholes(self) -> Iterator[list[Json]]:
        for path in self._found(self._folder / old_palace.DRAWERS_FILE):
            with old_palace.opened(path, self._scratch) as chroma:
                for chunks in old_drawers.wholes(old_palace.rows(chroma)):
                    kind = "chunks" if old_drawers.is_memory(chunks) else "empty or markers"
                    self.rows[kind] += len(chunks)
                    yield chunks

    def _found(self, *paths: Path) -> list[Path]:
        found = list(
            dict.fromkeys(path.resolve() for path in paths if path.is_file() and path.stat().st_size)
        )
        self.files += map(str, found)
        return found

    def _tunnels(self) -> Iterator[Entry]:
        for path in self._found(self._folder.parent / "tunnels.json"):
            try:
                for tunnel in json.loads(path.read_bytes()):
                    ends = {
                        f"{end}_{key}": v for end in ("source", "target") for key, v in tunnel[end].items()
                    }
                    given = {key: value for key, value in tunnel.items() if value is not None}
                    yield Entry("tunnel", given | ends, f"tunnel {tunnel.get('id')}")
            except (ValueError, TypeError, KeyError, AttributeError):
                self._complain(f"{path} is not a list of tunnels.")


def _graph(path: Path, scratch: Path) -> Iterator[Entry]:
    seen: Counter[str] = Counter()
    with old_palace.opened(path, scratch) as graph:
        yield from (Entry("name", row, "an entity") for row in old_palace.typed_entities(graph))
        for row in old_palace.triples(graph):
            fields = row | {"subject": row["subject_name"], "object": row["object_name"]}
            fields |= {"valid_from": _bound(row["valid_from"], 0), "valid_to": _bound(row["valid_to"], 1)}
            # Its own ids spell out the fact, and differ for a fact that stands in both files.
            seen[same := str([row[key] for key in ("subject", "predicate", "object", "valid_from")])] += 1
            fields["triple_id"] = f"fact_{drawers.digest(same, str(seen[same]))[:10].hex()}"
            fields["recorded_at"] = f"{row.get('extracted_at') or '1970-01-01 00:00'}Z"
            yield Entry("fact", fields, f"fact {row['id']}")


def _bound(text: Any, days_later: int) -> Any:
    """There, a fact holds through the day on which it ends. Here, up to it."""
    try:
        return str(dt.date.fromisoformat(text) + dt.timedelta(days_later))
    except OverflowError:
        return None
    except (TypeError, ValueError):
        return text or None


def _logged(kind: str, row: Json) -> Entry:
    metadata = row.get("metadata_json") or "{}"
    with suppress(ValueError):
        metadata = json.loads(metadata)
    return Entry(kind, row | {"metadata": metadata}, f"{kind} {row['id']}")
