"""The catalogue's arrays, with an entry for each passage: mapped from a build if there is one, and then caught up."""

from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mempalace import files
from mempalace.store import catalogue_files, signs, vectors
from mempalace.store.catalogue_files import Build, State
from mempalace.store.database import Database

Rows = NDArray[np.intp]

_KINDS = {
    "id": "i8",
    "drawer": "i4",
    "shelf": "i4",
    "length": "i4",
    "serial": "i8",
    "scale": "f4",
    "alive": "?",
}
# Empty rows at the end of a build, which last until well after the next one is due.
_SPARE_ROWS = 4 * catalogue_files.WORTH_SAVING
_BATCH = 4096


class Columns:
    """They grow by doubling, and a row never moves, so a view stays valid while others append."""

    def __init__(self, epoch: str) -> None:
        self.state = State(epoch)
        self.count = 0
        self.arrays: dict[str, Any] = {name: np.zeros(0, kind) for name, kind in _KINDS.items()}
        self.arrays["vector"] = np.zeros((0, 0), np.int8)
        self.signs: signs.Signs | None = None
        """Of the vectors that were mapped."""

    @classmethod
    def opened(cls, db: Database, epoch: str, build: Build | None) -> "Columns":
        """Empty, unless the build is sound."""
        columns = cls(epoch)
        if build and (arrays := _mapped(build.path, [*columns.arrays, "signs", "centre"])):
            columns.signs = signs.Signs(arrays.pop("signs"), arrays.pop("centre"), build.state.added)
            columns.state, columns.count, columns.arrays = (
                build.state,
                len(arrays["id"]) - _SPARE_ROWS,
                arrays,
            )
        elif build and not db.read_only:
            catalogue_files.remove(build.path)
        return columns

    def follow(self, db: Database, now: State, *, with_vectors: bool) -> None:
        if now.newest > self.state.newest:
            self._append(db)
            self.state = self.state._replace(newest=now.newest)
        if now.removed > self.state.removed:
            removed = np.array(vectors.removed_after(db, self.state.removed), np.int64)
            self.arrays["alive"][rows_of(self.arrays["id"][: self.count], removed)] = False
            self.state = self.state._replace(removed=now.removed)
        if with_vectors and now.added > self.state.added:
            self._load_vectors(db)
            self.state = self.state._replace(added=now.added)

    def write(self, folder: Path) -> None:
        """Without the passages that were removed."""
        living = np.flatnonzero(self.arrays["alive"])
        written = {}
        for name, column in self.arrays.items():
            shape = (len(living) + _SPARE_ROWS, *column.shape[1:])
            written[name] = _write(folder / f"{name}.npy", column, living, shape)
        bits, centre = signs.of(written["vector"][: len(living)], written["scale"][: len(living)])
        written["signs"] = _write(folder / "signs.npy", bits, np.arange(len(bits)), bits.shape)
        written["centre"] = _write(folder / "centre.npy", centre, np.arange(len(centre)), centre.shape)
        with open(folder / "sums", "wb", opener=files.private_opener) as file:
            file.write(_sums(written))

    def _append(self, db: Database) -> None:
        names = ("id", "drawer", "shelf", "length")
        # As text, since a million rows would otherwise be four million Python objects.
        texts = db.rows(
            f"""SELECT {", ".join(f"group_concat({name})" for name in names)}
            FROM passages INDEXED BY passage_outlines WHERE id > ?""",
            self.state.newest,
        )[0]
        fresh = dict(zip(names, map(numbers, texts), strict=True))
        start, end = self.count, self.count + len(fresh["id"])
        if end > len(self.arrays["id"]):
            for name, column in self.arrays.items():
                self.arrays[name] = np.zeros((2 * end, *column.shape[1:]), column.dtype)
                self.arrays[name][:start] = column[:start]
        order = np.argsort(fresh["id"], kind="stable")
        for name, column in fresh.items():
            self.arrays[name][start:end] = column[order]
        self.arrays["alive"][start:end] = True
        self.count = end

    def _load_vectors(self, db: Database) -> None:
        after = self.state.added
        sql = "SELECT serial, passage, vector FROM vectors WHERE serial > ? ORDER BY serial LIMIT ?"
        while batch := db.rows(sql, after, _BATCH):
            serials, passages, blobs = zip(*batch, strict=True)
            block = np.frombuffer(b"".join(blobs), np.int8).reshape(len(batch), -1)
            if self.arrays["vector"].shape[1] == 0:
                self.arrays["vector"] = np.zeros((len(self.arrays["id"]), block.shape[1]), np.int8)
            rows = np.searchsorted(self.arrays["id"][: self.count], passages)
            self.arrays["vector"][rows] = block
            self.arrays["scale"][rows] = 1 / np.maximum(np.linalg.norm(block.astype(np.float32), axis=1), 1)
            self.arrays["serial"][rows] = serials
            after = serials[-1]


def save(db: Database) -> None:
    """Make a new build, from the last one and what has changed since."""
    # Before anything is read, so that whoever forgets a passage that this will hold also finds it, and removes it.
    partial = files.private_folder(files.partial_in(db.folder / catalogue_files.FOLDER))
    try:
        with db.snapshot():
            now = catalogue_files.state_of(db)
            columns = Columns.opened(db, now.epoch, catalogue_files.latest(db, now))
            columns.follow(db, now, with_vectors=True)
            name = catalogue_files.name_for(db, now)
        columns.write(partial)
        files.replace(partial, partial.with_name(name))
    finally:
        catalogue_files.remove(partial)


def numbers(text: str | None) -> NDArray[np.int64]:
    """What `group_concat` gave."""
    return np.fromstring(text or "", np.int64, sep=",")


def rows_of(ids: NDArray[np.int64], wanted: NDArray[np.int64]) -> Rows:
    rows: Rows = np.searchsorted(ids, wanted)
    inside = rows < len(ids)
    found: Rows = rows[inside][ids[rows[inside]] == wanted[inside]]
    return found


def _mapped(folder: Path, names: list[str]) -> dict[str, Any] | None:
    """Copy on write: the pages that catching up changes become this process's own, and the rest stay shared."""
    try:
        arrays = {name: np.asarray(np.lib.format.open_memmap(folder / f"{name}.npy", "c")) for name in names}
        return arrays if (folder / "sums").read_bytes() == _sums(arrays) else None
    except Exception:  # numpy raises many kinds for a damaged header
        return None


def _write(path: Path, array: Any, rows: Rows, shape: tuple[int, ...]) -> Any:
    """Some of an array's rows, and then zeros. Not through a map, which crashes when the disk is full."""
    header = {"descr": array.dtype.str, "fortran_order": False, "shape": shape}
    with open(path, "wb", opener=files.private_opener) as file:
        np.lib.format.write_array_header_1_0(file, header)
        end = file.tell() + int(np.prod(shape)) * array.itemsize
        for start in range(0, len(rows), _BATCH):
            file.write(array[rows[start : start + _BATCH]].tobytes())
        file.truncate(end)
    return np.load(path, "r")


def _sums(arrays: dict[str, Any]) -> bytes:
    """Enough to find a file that a crash or a bad disk has damaged, and many times quicker than a hash."""

    def total(array: Any) -> int:
        data = array.reshape(-1).view(np.uint8)
        odd = len(data) % 8
        return int(data[:odd].sum()) + int(data[odd:].view(np.uint64).sum())

    return "".join(f"{name} {one.dtype} {one.shape} {total(one)}\n" for name, one in arrays.items()).encode()
