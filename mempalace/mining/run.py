"""One run of `mine`: from a folder's files to short transactions."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from itertools import islice
from pathlib import Path

from mempalace import __version__, environment
from mempalace.context import Context
from mempalace.drawers import filing
from mempalace.errors import PalaceError, UsageError
from mempalace.ingest import media
from mempalace.ingest.archives import is_archive
from mempalace.ingest.folders import APPS_COPY, Folder
from mempalace.ingest.reading import VERSION, Reader
from mempalace.ingest.skips import EMPTY, Skipped, cannot_read
from mempalace.mining import misread, past
from mempalace.mining.tally import Tally
from mempalace.records import Draft, Drawer
from mempalace.store import drawers, host_databases, sources

# Other writers wait for each batch. This much text is stored in a fraction of a second.
_BATCH_CHARACTERS = 100_000
_BATCH_DRAFTS = 100
_REREAD_BYTES = 10_000_000
_READER = f"{VERSION}:"

# A file that was left half-way has this after its stamp, and then how many of its drafts were dealt with.
_LEFT_AT = "@"


class _OutOfTime(Exception):
    pass


@dataclass
class Run:
    ctx: Context
    folder: Folder
    reader: Reader
    dry_run: bool
    moves: bool
    """The caller named the wing, so files that were mined into another move to it."""
    _foreseen: dict[str | None, int] = field(default_factory=dict)
    """In a dry run, the length that each origin's drawer would have by now."""
    _drafts_read: int = 0
    _drafts_done: int = 0
    """Both are of the file that is being read."""
    _position: tuple[int, int, str] = (0, 0, "")

    def __post_init__(self) -> None:
        self.tally = Tally(self.folder.root, self.dry_run)

    def read(self, entries: list[tuple[Path, str | None]], limit: int) -> None:
        own = (self.ctx.settings.palace.resolve(), environment.config_path().resolve())
        for done, (path, reason) in enumerate(entries):
            self._position = done, len(entries), self.tally.shown(str(path))
            try:
                self._report_progress()
                if reason or any(map(path.is_relative_to, own)):
                    raise Skipped(reason or "mempalace's own file")
                self._mine(path, is_past_limit=0 < limit <= self.tally.files["read"])
            except _OutOfTime:
                self.tally.stop(done, len(entries))
                return
            except (Skipped, UsageError) as error:
                self.tally.skip(str(path), self._explained(error.message.removesuffix("."), str(path)))
            except OSError as error:
                self.tally.skip(str(path), cannot_read(error))
        self.ctx.progress(len(entries), len(entries), "Mined")

    def _explained(self, reason: str, name: str) -> str:
        if reason in (EMPTY, APPS_COPY) and sources.has_mirrors_under(self.ctx.db, self.ctx.scope, name):
            return f"{reason}, but filed earlier: `mempalace sync` offers to drop that text"
        return reason

    def _report_progress(self) -> None:
        if self.ctx.resources.closing.is_set():
            raise PalaceError("Mining stopped, since the program is closing.", "Mine again to carry on.")
        self.ctx.progress(*self._position)
        if not self.ctx.resources.background.has_time():
            raise _OutOfTime

    def _mine(self, path: Path, is_past_limit: bool) -> None:
        name = str(path)
        if name.encode(errors="replace").decode() != name:
            raise Skipped("its name is not UTF-8")
        mined, last = self._as_it_is_now(path), sources.get(self.ctx.db, name)
        if last == mined:
            self.tally.files["unchanged"] += 1
            return
        if is_past_limit:
            raise Skipped("past the limit on files")
        if not self.dry_run and not (last and last.stamp.startswith(_READER)):
            misread.drop_exchanges(self.ctx, path, self.reader.drafts(path, _ignore, _ignore))
        earlier, warnings_before = past.drawers_of(self.ctx, name), self.tally.warning_count
        try:
            first = self._file_all(path, earlier, _resumed_at(last, mined))
        except _OutOfTime:
            if not self.dry_run:
                with self.ctx.db.transaction():
                    stamp = f"{mined.stamp}{_LEFT_AT}{self._drafts_done}"
                    sources.record(self.ctx.db, mined._replace(stamp=stamp))
            raise
        # A note that also reads as a chat stays a note, and a zip may have lost a member to damage.
        is_also_chat = self.folder.for_chats and first and first.kind == "exchange"
        gone = earlier if first and not is_also_chat and not is_archive(path) else {}
        self.tally.retired += len(gone)
        if self.dry_run:
            return
        with self.ctx.db.transaction():
            past.retire(self.ctx, name, gone)
            # A file with a warning is read, and warns, again, unless that would take long.
            is_done = warnings_before == self.tally.warning_count or path.stat().st_size > _REREAD_BYTES
            sources.record(self.ctx.db, mined if is_done else mined._replace(stamp=_READER))

    def _file_all(self, path: Path, earlier: dict[str | None, Drawer], start: int) -> Draft | None:
        """Takes from `earlier` each drawer that the file still has. Returns the first draft."""
        name, first = str(path), None
        drafts = self._counted(self.reader.drafts(path, self.tally.skip, self.tally.warn))
        for draft in islice(drafts, start):
            earlier.pop(draft.origin, None)
        for batch in _batches(self._with_their_past(self._allowed(drafts), earlier)):
            if first:
                self._report_progress()  # only between batches, so that a file which is done is never left
            else:
                first = batch[0]
                if not str(first.origin).startswith("file:"):
                    misread.refuse_if_forgotten(self.ctx, path)
                self.tally.files["read"] += 1
            for draft, filed in zip(batch, self._file(batch), strict=True):
                self.tally.add(name, draft, filed.drawer.wing, filed.outcome, filed.masked)
            self._drafts_done = self._drafts_read
        return first

    def _counted(self, drafts: Iterable[Draft]) -> Iterator[Draft]:
        for count, draft in enumerate(drafts, 1):
            self._drafts_read = count
            yield draft

    def _with_their_past(self, drafts: Iterable[Draft], earlier: dict[str | None, Drawer]) -> Iterator[Draft]:
        for draft in drafts:
            drawer = earlier.pop(draft.origin, None)
            if "app" in draft.details:  # Another export may have brought it.
                drawer = drawers.with_origin(self.ctx.db, self.ctx.scope, str(draft.origin))
            if drawer and drawer.details.get("edited", "") > draft.details.get("edited", ""):
                self.tally.skip(
                    str(draft.source_file), "the palace has a later version of some of its entries"
                )
            elif draft.kind == "exchange" and not self.reader.amends:
                yield past.as_first_filed(self.ctx, draft)
            else:
                yield past.following(draft, drawer, moves=self.moves) if drawer else draft

    def _as_it_is_now(self, path: Path) -> sources.Mined:
        """Taken before reading, so that a change made meanwhile is seen by the next run."""
        caption = media.caption_file(path) if media.media_kind(path) else None
        stats = [file.stat() for file in (path, caption) if file]
        states = [(stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns) for stat in stats]
        logged = host_databases.changed(path) if host_databases.is_database(path) else []
        how = (__version__, self.reader, self.moves, sorted(self.ctx.scope.wings or ()))
        root = self.folder.root
        obeys = self.folder.gitignore and not self.folder.is_included(path)
        stamp = _READER + drawers.digest(repr(([*states, *logged], how))).hex()
        return sources.Mined(str(path), stamp, str(root), str(root.stat().st_dev), obeys)

    def _allowed(self, drafts: Iterable[Draft]) -> Iterator[Draft]:
        for draft in drafts:
            if self.ctx.scope.allows(draft.wing):
                yield draft
            else:
                self.tally.skip(str(draft.source_file), "it belongs to a wing that you may not write to")

    def _file(self, batch: list[Draft]) -> list[filing.Filed]:
        if self.dry_run:
            return [self._amend(draft, self._foresee(draft)) for draft in batch]
        return list(map(self._amend, batch, filing.file_all(self.ctx, batch)))

    def _foresee(self, draft: Draft) -> filing.Filed:
        drawer, masked = filing.prepare(self.ctx, draft)
        earlier = drawers.duplicate_of(self.ctx.db, self.ctx.scope, drawer)
        filed = filing.foresee(self.ctx, drawer, earlier, masked)
        # Another file of this run may hold the same exchange.
        length = self._foreseen.get(draft.origin, 0)
        self._foreseen[draft.origin] = max(length, len(drawer.content))
        if length and filed.outcome != "forgotten":
            is_news = len(drawer.content) > length and filed.outcome != "already_exists"
            return replace(filed, outcome="revised" if is_news else "already_exists")
        return filed

    def _amend(self, draft: Draft, filed: filing.Filed) -> filing.Filed:
        drawer, amended = filed.drawer, past.relabelled(self.ctx, filed.drawer, draft)
        if filed.outcome != "already_exists" or amended == drawer:
            return filed
        if not self.dry_run:
            with self.ctx.db.transaction():
                if drawers.get(self.ctx.db, self.ctx.scope, drawer.drawer_id) == drawer:
                    filing.store(self.ctx, replace(amended, filed_at=drawer.filed_at), "update")
        return replace(filed, drawer=amended, outcome="revised")


def _resumed_at(last: sources.Mined | None, now: sources.Mined) -> int:
    """How many drafts to pass over in a file that was left half-way. One is read again, so that there is a first."""
    stamp, _, done = (last.stamp if last else "").partition(_LEFT_AT)
    return int(done) - 1 if done and stamp == now.stamp else 0


def _ignore(name: str, remark: str) -> None:
    pass


def _batches(drafts: Iterable[Draft]) -> Iterator[list[Draft]]:
    batch: list[Draft] = []
    size = 0
    try:
        for draft in drafts:
            batch.append(draft)
            size += len(draft.content)
            if size >= _BATCH_CHARACTERS or len(batch) >= _BATCH_DRAFTS:
                yield batch
                batch, size = [], 0
    except Skipped:
        # What came before the damage is still filed.
        if batch:
            yield batch
        raise
    if batch:
        yield batch
