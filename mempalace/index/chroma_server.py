"""The vector index on a Chroma server or cluster.

It speaks Chroma's HTTP API itself: Chroma's own client has no timeout, and would need the child process.
The collection's metadata holds its position, so a server that was wiped or restored is simply caught up.
"""

import hashlib
import json
import shutil
import time
from array import array
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import httpx2

from mempalace.config import Settings
from mempalace.errors import NotFoundError, PalaceError
from mempalace.records import Json
from mempalace.store import events
from mempalace.store.database import Database
from mempalace.store.vectors import Position, Stored

_DEFAULT_DATABASE = "/tenants/default_tenant/databases/default_database"
# Chroma Cloud takes no more records in a write, though its pre-flight check says 1,000.
_MOST_RECORDS = 300
_READ_SECONDS = 3
_WRITE_SECONDS = 120
# After a failure, searches leave the server alone for this long rather than each wait for it.
_REST_SECONDS = 10


class ChromaServer:
    def __init__(self, settings: Settings) -> None:
        self._db = Database(settings.palace, read_only=True)
        root, _, database = (settings.chroma_url or "").strip().rstrip("/").partition("/api/v2")
        self._api = f"{root}/api/v2"
        self._collections = f"{database or _DEFAULT_DATABASE}/collections"
        token = (settings.chroma_token or "").strip()
        # Chroma's cloud reads the first, and most proxies the second.
        headers = {"X-Chroma-Token": token, "Authorization": f"Bearer {token}"} if token else {}
        self._client = httpx2.Client(headers=headers)
        self._resting_until = 0.0

    def position(self, *, check: bool = False) -> Position | None:
        if not check and time.monotonic() < self._resting_until:
            return None
        try:
            return self._collection()[1]
        except NotFoundError:
            return None
        except PalaceError:
            if check:
                raise  # an outage is no reason to rebuild
            return None

    def reset(self, position: Position) -> None:
        # An embedded index from before `chroma_url` was set would keep forgotten vectors.
        shutil.rmtree(self._db.folder / "index", ignore_errors=True)
        with suppress(NotFoundError):
            self._send("DELETE", f"{self._collections}/{self._name}", seconds=_WRITE_SECONDS)
        created = {
            "name": self._name,
            "configuration": {"hnsw": {"space": "cosine"}},
            "metadata": _stamp(position),
        }
        self._send("POST", self._collections, created, _WRITE_SECONDS)

    def apply(self, added: Sequence[Stored], removed: Sequence[int], position: Position) -> None:
        path, _ = self._collection()
        most = min(self._send("GET", "/pre-flight-checks")["max_batch_size"], _MOST_RECORDS)
        for start in range(0, len(added), most):
            batch = added[start : start + most]
            records = {
                "ids": [str(stored.passage) for stored in batch],
                "embeddings": [array("b", stored.vector).tolist() for stored in batch],
                "metadatas": [
                    {"wing": stored.wing, "room": stored.room, "date": stored.date} for stored in batch
                ],
            }
            self._send("POST", f"{path}/upsert", records, _WRITE_SECONDS)
        for start in range(0, len(removed), most):
            ids = [str(passage) for passage in removed[start : start + most]]
            self._send("POST", f"{path}/delete", {"ids": ids}, _WRITE_SECONDS)
        self._send("PUT", path, {"new_metadata": _stamp(position)}, _WRITE_SECONDS)

    def nearest(self, vector: Sequence[float], count: int) -> tuple[list[int], Position] | None:
        if time.monotonic() < self._resting_until:
            return None
        try:
            path, position = self._collection()
            asked = {
                "query_embeddings": [[float(part) for part in vector]],
                "n_results": count,
                "include": [],
            }
            found = self._send("POST", f"{path}/query", asked)
        except PalaceError:
            return None
        return [int(passage) for passage in found["ids"][0]], position

    def close(self) -> None:
        """The server holds the memory, and idle connections expire."""
        self._db.close()

    @property
    def _name(self) -> str:
        """Palaces may share a server, and so may copies of one palace."""
        owner = f"{events.replica(self._db)} {self._db.folder.resolve()}"
        return f"mempalace-{hashlib.sha256(owner.encode(errors='replace')).hexdigest()[:24]}"

    def _collection(self) -> tuple[str, Position]:
        if not self._db.path.exists():
            raise NotFoundError("The palace is empty.", "File something first.")  # it has no replica id yet
        found = self._send("GET", f"{self._collections}/{self._name}")
        try:
            return f"{self._collections}/{found['id']}", Position(*json.loads(found["metadata"]["position"]))
        except (KeyError, TypeError, ValueError):
            raise NotFoundError("The Chroma collection has no position.", "It is rebuilt.") from None

    def _send(self, method: str, path: str, body: Json | None = None, seconds: float = _READ_SECONDS) -> Any:
        try:
            timeout = httpx2.Timeout(seconds, connect=_READ_SECONDS)
            response = self._client.request(method, self._api + path, json=body, timeout=timeout)
            if response.is_success:
                self._resting_until = 0
                return response.json()
            failure = f"it answered {response.status_code} {response.reason_phrase}"
            if response.status_code == 404:
                raise NotFoundError(f"The Chroma server has no {path}.", "Check `chroma_url`.")
        except (httpx2.HTTPError, httpx2.InvalidURL, ValueError) as error:
            failure = str(error) or type(error).__name__
        self._resting_until = time.monotonic() + _REST_SECONDS
        raise PalaceError(
            f"The Chroma server cannot be used: {failure}.",
            "Check it, `chroma_url` and `chroma_token`. Filing and search go on, and the index catches up afterwards.",
        )


def _stamp(position: Position) -> Json:
    return {"position": json.dumps(position)}
