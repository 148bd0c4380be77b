"""A file, or a member of a zip, as a stream of JSON records or of lines."""

import codecs
import datetime as dt
import io
import json
import re
import shutil
import tempfile
import zipfile
import zlib
from collections.abc import Generator, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from itertools import islice
from pathlib import Path, PurePath
from typing import IO, Any, Literal, cast

from mempalace.ingest.skips import NOT_UTF8, Skipped, cannot_read
from mempalace.language.dates.spans import Order
from mempalace.records import Json

MAX_RECORD_BYTES = 64_000_000
_ZSTANDARD = b"\x28\xb5\x2f\xfd"
_ZIP = b"PK\x03\x04"
_MAX_NESTING = 3
_CANNOT_UNPACK = "cannot be unpacked: damaged or encrypted"
_LIST = re.compile(rb'(?:\{\s*"conversations"\s*:\s*)?\[\s*[{\]]')
_BETWEEN_ITEMS = re.compile(r"[\s,]*")
_CHUNK = 1 << 18


@dataclass
class Source:
    path: Path
    """The file on disk. For a member of a zip, the outermost zip."""
    member: zipfile.Path | None = None
    start: int = 0
    end: int | None = None
    """Of a growing transcript, only rows that start before `end` are read, and `rows` skips to `start`."""
    date_order: Order | None = None
    warnings: set[str] = field(default_factory=set)

    @property
    def name(self) -> PurePath:
        return self.path / self.member.at if self.member else self.path

    @cached_property
    def modified(self) -> dt.datetime:
        return dt.datetime.fromtimestamp(self.path.stat().st_mtime, dt.UTC)

    def relative(self, levels_up: int, name: str) -> object:
        """The JSON in a companion file, such as an export's list of users, or None."""
        folder: Any = self.member or self.path
        for _ in range(levels_up + 1):
            folder = folder.parent
        try:
            return json.loads((folder / name).read_bytes())
        except (OSError, ValueError, KeyError):
            return None

    def speaker(self, role: str, speakers: Mapping[str, str | None]) -> str | None:
        """Who a role stands for. One that is not listed is reported, since a format may have changed."""
        if role and role not in speakers:
            self.warnings.add(f"messages from {role[:30]!r}, an unknown role, were left out")
        return speakers.get(role)

    @contextmanager
    def open(self) -> Iterator[IO[bytes]]:
        """Its bytes, decompressed and past any byte order mark. Damage becomes `Skipped`."""
        import zstandard

        try:
            with ExitStack() as stack:
                file = stack.enter_context((self.member or self.path).open("rb"))
                stream = cast(io.BufferedReader, file)
                if stream.peek(4).startswith(_ZSTANDARD):
                    if self.end is not None:
                        stream = cast(io.BufferedReader, io.BytesIO(stream.read(self.end)))
                    frames = zstandard.ZstdDecompressor().stream_reader(stream, read_across_frames=True)
                    stream = io.BufferedReader(cast(io.RawIOBase, frames))
                if stream.peek(3).startswith(codecs.BOM_UTF8):
                    stream.read(3)
                yield stream
        except OSError as error:
            raise Skipped(cannot_read(error)) from None
        except UnicodeDecodeError:
            raise Skipped(NOT_UTF8) from None
        except (json.JSONDecodeError, RecursionError):
            raise Skipped("its JSON is damaged or cut short") from None
        except (zipfile.BadZipFile, zlib.error, zstandard.ZstdError, EOFError, RuntimeError):
            raise Skipped(_CANNOT_UNPACK) from None

    @cached_property
    def shape(self) -> Literal["list", "document", "rows", "text"]:
        with self.open() as stream:
            opening = stream.read(16_384).lstrip()
        if b"\0" in opening:
            raise Skipped(NOT_UTF8)
        if _LIST.match(opening):
            return "list"
        if re.search(rb'^\{".*\}\r?$', opening, re.MULTILINE) and ".jsonl" in self.name.suffixes:
            return "rows"
        if not opening.startswith(b"{"):
            return "text"
        line, ended, _ = opening.partition(b"\n")
        return "document" if ended and not line.rstrip().endswith(b"}") else "rows"

    @cached_property
    def head(self) -> list[Json]:
        """The first records, by which a format knows its files."""
        return [record for _, record in islice(self._read(0, None), 40 if self.shape == "rows" else 1)]

    def is_empty(self) -> bool:
        """Also true of a transcript whose first row is still being written."""
        if self.shape == "text":
            return not any(line.strip() for line in self.lines())
        return not (self.head or self.warnings)

    def rows(self) -> Iterator[tuple[int, Json]]:
        """Each JSON object, with the offset from which reading can resume at it (0 if it cannot)."""
        return self._read(self.start, self.end)

    def records(self) -> Iterator[Json]:
        """Each JSON object in the whole file."""
        return (record for _, record in self._read(0, self.end))

    def lines(self) -> Iterator[str]:
        with self.open() as stream:
            for line in io.TextIOWrapper(stream, "utf-8", errors="surrogatepass"):
                yield line.removesuffix("\n")

    def _read(self, start: int, end: int | None) -> Iterator[tuple[int, Json]]:
        shape = self.shape
        with self.open() as stream:
            if shape == "rows":
                yield from self._rows(stream, start, end)
            elif shape == "document":
                yield 0, json.loads(_whole(stream))
            elif shape == "list":
                yield from ((0, item) for item in _items(stream) if isinstance(item, dict))

    def _rows(self, stream: IO[bytes], start: int, end: int | None) -> Iterator[tuple[int, Json]]:
        plain = stream.seekable() and not self.member
        if plain and start:
            stream.seek(start)
        offset = stream.tell() if plain else 0
        while (not plain or end is None or offset < end) and (line := stream.readline(MAX_RECORD_BYTES)):
            try:
                if isinstance(record := json.loads(line), dict):
                    yield offset, record
            except (ValueError, RecursionError):
                # A last line without its newline is still being written.
                if line.endswith(b"\n") and line.strip():
                    self.warnings.add("lines that are not UTF-8 JSON, or are over 64 MB, were left out")
            if plain:
                offset += len(line)


def _items(stream: IO[bytes]) -> Iterator[object]:
    """The items of the first JSON list, one in memory at a time.

    ijson would do this, but it gives up on a whole export at half an emoji, which chat apps do write.
    """
    text, decoder = io.TextIOWrapper(stream, "utf-8", errors="surrogatepass"), json.JSONDecoder()
    buffer, position = text.read(_CHUNK).partition("[")[2], 0
    while True:
        if gap := _BETWEEN_ITEMS.match(buffer, position):
            position = gap.end()
        if buffer.startswith("]", position):
            return
        try:
            item, position = decoder.raw_decode(buffer, position)
        except json.JSONDecodeError:
            if (waiting := len(buffer) - position) > MAX_RECORD_BYTES:
                raise Skipped("its JSON is damaged, or one conversation is over 64 MB") from None
            if not (more := text.read(max(_CHUNK, waiting))):
                raise
            buffer, position = buffer[position:] + more, 0
        else:
            yield item


def _whole(stream: IO[bytes]) -> bytes:
    data = stream.read(MAX_RECORD_BYTES)
    if stream.read(1):
        raise Skipped("one JSON object of over 64 MB")
    return data


def sources_in(path: Path) -> Generator[Source]:
    """The file itself, or each file in it if it is a zip."""
    try:
        with path.open("rb") as file:
            if file.read(4) == _ZIP:
                yield from _members(path, file, _MAX_NESTING)
                return
    except OSError as error:
        raise Skipped(cannot_read(error)) from None
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError):
        raise Skipped(_CANNOT_UNPACK) from None
    yield Source(path)


def _members(path: Path, file: IO[bytes], depth: int) -> Iterator[Source]:
    with zipfile.ZipFile(file) as archive:
        root = zipfile.Path(archive)
        for name in sorted(archive.namelist()):
            if name.endswith("/") or name.startswith("__MACOSX/"):
                continue
            if depth and name.lower().endswith(".zip"):
                # Seeking inside a compressed member would unpack it again from its start each time.
                with archive.open(name) as inner, tempfile.TemporaryFile() as copy:
                    shutil.copyfileobj(inner, copy)
                    yield from _members(path, copy, depth - 1)
            else:
                yield Source(path, root / name)
