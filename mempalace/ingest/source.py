"""A file, a member of a zip or a session in a database, as text, or as a stream of JSON records or of lines."""

import codecs
import datetime as dt
import io
import json
import re
import sqlite3
import zipfile
from collections.abc import Generator, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field
from functools import cached_property, partial
from itertools import islice
from pathlib import Path, PurePath
from typing import IO, Any, Literal, cast

from pydantic_core import from_json

from mempalace.files import decode
from mempalace.ingest import archives
from mempalace.ingest.skips import NOT_TEXT, Skipped, cannot_read
from mempalace.language.dates.spans import Order
from mempalace.language.languages import ENGLISH, Languages
from mempalace.records import Json
from mempalace.store import host_databases

MAX_RECORD_BYTES = 64_000_000
_TOO_LARGE = "over 64 MB"
_ZSTANDARD = b"\x28\xb5\x2f\xfd"
_UTF16 = (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)
# A list, alone or as the one thing of any size in an object.
_LIST = re.compile(
    rb'(?:\{\s*(?:"metadata"\s*:\s*\{[^{}\[]*\}\s*,\s*)?"(?:conversations|entries)"\s*:\s*)?\[\s*[{\]]'
)
# What Windows-1252 makes of a binary file, of another script, or of UTF-8 with a broken character in it.
_GARBLED = re.compile("[\xc0-\xff][\xa1-\xff]{5}|[ÂÃ][\xa0-\xbf]|â€|[\x01-\x08\x0e-\x19\ufffd]")
_NO_YEAR = 1980  # What a zip says when it does not know.
_SMALL_BYTES = 8_000_000
_BETWEEN_ITEMS = re.compile(r"[\s,]*")
_MOST_OPENINGS = 40
_CHUNK = 1 << 18


@dataclass
class Source:
    path: Path
    """The file on disk. For a member of a zip, the outermost zip."""
    member: zipfile.Path | None = None
    start: int = 0
    end: int | None = None
    """Of a growing transcript, only rows that start before `end` are read, and `rows` skips to `start`."""
    until: int | None = None
    """What `end` is to a file, for a session in a database: an instant, in milliseconds."""
    date_order: Order | None = None
    languages: Languages = ENGLISH
    warnings: set[str] = field(default_factory=set)
    skipped: list[tuple[str, str]] = field(default_factory=list)
    """The entries that were left out, each with the reason."""

    @property
    def name(self) -> PurePath:
        return self.path / self.member.at if self.member else self.path

    @cached_property
    def is_in_database(self) -> bool:
        """Its path is then the database's, and the session's id."""
        return self.path.parent.is_file()

    @cached_property
    def modified(self) -> dt.datetime:
        if self.member and (packed := self.member.root.getinfo(self.member.at).date_time)[0] > _NO_YEAR:
            with suppress(ValueError):
                return dt.datetime(*packed).astimezone()
        file = self.path.parent if self.is_in_database else self.path
        return dt.datetime.fromtimestamp(file.stat().st_mtime, dt.UTC)

    @cached_property
    def size(self) -> int:
        return self.member.root.getinfo(self.member.at).file_size if self.member else self.path.stat().st_size

    def relative(self, levels_up: int, name: str) -> object:
        """The JSON in a companion file, such as an export's list of users, or None."""
        folder: Any = self.member or self.path
        for _ in range(levels_up + 1):
            folder = folder.parent
        companion = folder / name
        try:
            return json.loads(
                Source(self.path, companion).text() if self.member else Source(companion).text()
            )
        except (Skipped, OSError, ValueError, KeyError, RecursionError):
            return None

    def speaker(self, role: str, speakers: Mapping[str, str | None]) -> str | None:
        """Who a role stands for. One that is not listed is reported, since a format may have changed."""
        if role not in speakers:
            whose = f"from {role[:30]!r}, an unknown role," if role else "with no role"
            self.warnings.add(f"messages {whose} were left out")
        return speakers.get(role)

    @contextmanager
    def open(self) -> Iterator[IO[bytes]]:
        """Its bytes, decompressed, past any byte order mark and never UTF-16. Damage becomes `Skipped`."""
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
                elif stream.peek(2).startswith(_UTF16):
                    recoded = decode(_whole(stream)).encode(errors="surrogatepass")
                    stream = cast(io.BufferedReader, io.BytesIO(recoded))
                yield stream
        except OSError as error:
            raise Skipped(cannot_read(error)) from None
        except UnicodeDecodeError:
            raise Skipped("over 8 MB, and not UTF-8: save it as UTF-8") from None
        except (json.JSONDecodeError, RecursionError):
            raise Skipped("its JSON is damaged or cut short") from None
        except (*archives.DAMAGE, zstandard.ZstdError):
            raise Skipped(archives.CANNOT_UNPACK) from None

    def opening(self) -> bytes:
        with self.open() as stream:
            return stream.read(16_384)

    def data(self) -> bytes:
        if self.size > MAX_RECORD_BYTES:
            raise Skipped(_TOO_LARGE)
        with self.open() as stream:
            return _whole(stream)

    def text(self) -> str:
        data = self.data()
        # An early NUL is git's test for a binary file. A note is allowed a stray one.
        if b"\0" in data[: 4 if self.name.suffix.lower() in (".md", ".txt") else 8000]:
            raise Skipped(NOT_TEXT)
        text = decode(data)
        if text.encode(errors="surrogatepass") != data and _GARBLED.search(text):
            raise Skipped("binary, or not all in UTF-8, UTF-16 or Windows-1252: save it as UTF-8")
        return text

    @cached_property
    def shape(self) -> Literal["list", "document", "rows", "text"]:
        if self.is_in_database:
            return "rows"
        opening = self.opening().lstrip().replace(b"\r", b"\n")
        if b"\0" in opening:
            raise Skipped(NOT_TEXT)
        if _LIST.match(opening):
            return "list"
        if re.search(rb'^\{".*\}$', opening, re.MULTILINE) and ".jsonl" in self.name.suffixes:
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
        with self._characters() as text:
            for line in text:
                yield line.removesuffix("\n")

    @contextmanager
    def _characters(self) -> Iterator[IO[str]]:
        """Only programs write large files, so those are streamed as UTF-8."""
        with self.open() as stream:
            if self.size > _SMALL_BYTES or self.name.suffix.startswith(".zst"):
                yield io.TextIOWrapper(stream, "utf-8", errors="surrogatepass")
            else:
                yield io.StringIO(self.text(), newline=None)

    def _read(self, start: int, end: int | None) -> Iterator[tuple[int, Json]]:
        if self.is_in_database:
            with _as_a_skip():
                yield from ((0, row) for row in host_databases.rows(self.path, self.until))
            return
        shape = self.shape
        if shape == "list":
            with self._characters() as text:
                yield from ((0, item) for item in _items(text) if isinstance(item, dict))
            return
        with self.open() as stream:
            if shape == "rows":
                yield from self._rows(stream, start, end)
            elif shape == "document":
                yield 0, self._document(decode(_whole(stream)))

    def _document(self, text: str) -> Json:
        try:
            document: Json = json.loads(text)
        except json.JSONDecodeError as error:
            try:
                document = from_json(text, allow_partial=True)
            except ValueError:
                raise error from None
            self.warnings.add("its JSON is cut short, and was read as far as it goes")
        return document

    def _rows(self, stream: IO[bytes], start: int, end: int | None) -> Iterator[tuple[int, Json]]:
        plain = stream.seekable() and not self.member
        if plain and start:
            stream.seek(start)
        offset = stream.tell() if plain else 0
        # `readline` does not stop at a lone carriage return.
        blocks = iter(partial(stream.readline, MAX_RECORD_BYTES), b"")
        for line in (line for block in blocks for line in block.splitlines(keepends=True)):
            if plain and end is not None and offset >= end:
                return
            try:
                if isinstance(record := json.loads(decode(line)), dict):
                    yield offset, record
            except (ValueError, RecursionError):
                # A last line without its newline is still being written.
                if line.endswith((b"\n", b"\r")) and line.strip():
                    self.warnings.add("lines that are not JSON, or are over 64 MB, were left out")
                    yield from ((offset, row) for row in _written_after_a_torn_row(line))
            if plain:
                offset += len(line)


def _written_after_a_torn_row(line: bytes) -> Iterator[Json]:
    """A host that was killed in mid-row goes on in the same line."""
    for opening in islice(re.finditer(rb'\{"', line), _MOST_OPENINGS):
        with suppress(ValueError, RecursionError):
            yield json.loads(line[opening.start() :])
            return


def _items(text: IO[str]) -> Iterator[object]:
    """The items of the first JSON list, one in memory at a time.

    ijson would do this, but it gives up on a whole export at half an emoji, which chat apps do write.
    """
    decoder = json.JSONDecoder()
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
    data = bytearray()
    while chunk := stream.read(_CHUNK):
        data += chunk
        if len(data) > MAX_RECORD_BYTES:
            raise Skipped(_TOO_LARGE)
    return bytes(data)


@contextmanager
def _as_a_skip() -> Iterator[None]:
    try:
        yield
    except sqlite3.Error as error:
        raise Skipped(f"a database whose sessions cannot be read: {error}") from None


def sources_in(path: Path) -> Generator[Source]:
    """The file itself, each file in a zip, or each session in a host's database."""
    if archives.is_archive(path):
        yield from (Source(path, member) for member in archives.members(path))
    elif host_databases.is_database(path):
        with _as_a_skip():
            sessions = host_databases.sessions(path)
        yield from map(Source, sessions)
    else:
        yield Source(path)
