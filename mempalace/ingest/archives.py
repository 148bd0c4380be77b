"""The files in a zip, as streams. Nothing is unpacked to a path that the zip chooses."""

import shutil
import tempfile
import zipfile
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import IO

from mempalace.ingest.skips import Skipped, cannot_read

MOST_LEVELS = 4
MOST_FILES = 500_000
# Text shrinks about tenfold in a zip. One that was built to fill a disk shrinks a thousandfold.
MOST_GROWTH = 200
ALWAYS_ALLOWED_BYTES = 256_000_000

DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError)
CANNOT_UNPACK = "cannot be unpacked: damaged or encrypted"

_SIGNATURE = b"PK\x03\x04"
# These are zips too, and documents.
_DOCUMENTS = (".docx", ".xlsx", ".pptx", ".odt", ".ods", ".epub")


@dataclass
class _Allowance:
    """What is left for a zip and all the zips in it."""

    size: int
    files: int

    def spend(self, archive: zipfile.ZipFile) -> None:
        """`zipfile` never unpacks more than the size that a file declares."""
        self.size -= sum(one.file_size for one in archive.infolist())
        self.files -= len(archive.infolist())
        if self.size < 0:
            raise Skipped(f"it would unpack to over {MOST_GROWTH} times its size: unpack it yourself")
        if self.files < 0:
            raise Skipped(f"it holds over {MOST_FILES:,} files: unpack it yourself")
        check_compression(archive)


def is_archive(path: Path) -> bool:
    try:
        with path.open("rb") as file:
            return file.read(4) == _SIGNATURE and path.suffix.lower() not in _DOCUMENTS
    except OSError as error:
        raise Skipped(cannot_read(error)) from None


def check_compression(archive: zipfile.ZipFile) -> None:
    """With the other methods, `zipfile` sets no bound on the memory that one read takes."""
    if any(one.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) for one in archive.infolist()):
        raise Skipped("it is not compressed in the usual way, by Deflate: unpack it yourself")


def members(path: Path) -> Iterator[zipfile.Path]:
    """In name order, with the files of inner zips in their place. One that is not opened comes as it is."""
    try:
        allowance = _Allowance(max(ALWAYS_ALLOWED_BYTES, MOST_GROWTH * path.stat().st_size), MOST_FILES)
        with path.open("rb") as file:
            yield from _members(file, MOST_LEVELS, allowance)
    except OSError as error:
        raise Skipped(cannot_read(error)) from None
    except (*DAMAGE, ValueError):
        raise Skipped(CANNOT_UNPACK) from None


def _members(file: IO[bytes], levels: int, allowance: _Allowance) -> Iterator[zipfile.Path]:
    with zipfile.ZipFile(file) as archive:
        allowance.spend(archive)
        root = zipfile.Path(archive).root
        for name in sorted(set(archive.namelist())):
            if name.endswith("/") or name.startswith("__MACOSX/"):
                continue
            if levels > 1 and name.lower().endswith(".zip"):
                try:
                    # Seeking inside a compressed member would unpack it again from its start each time.
                    with archive.open(name) as inner, tempfile.TemporaryFile() as copy:
                        shutil.copyfileobj(inner, copy)
                        yield from _members(copy, levels - 1, allowance)
                    continue
                except (*DAMAGE, ValueError):
                    pass
            yield zipfile.Path(root, name)
