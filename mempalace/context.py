"""What an operation works on."""

import datetime as dt
import threading
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING

from mempalace.background import Background
from mempalace.config import Settings
from mempalace.errors import UsageError
from mempalace.index.indexer import Indexer
from mempalace.language.dates.reading import parse_span
from mempalace.language.dates.spans import Calendar, Span
from mempalace.language.languages import ENGLISH, Languages
from mempalace.store import shelves, write_log
from mempalace.store.database import Database
from mempalace.store.scope import Scope

if TYPE_CHECKING:
    from mempalace.remote import Remote
    from mempalace.store.catalogue import Catalogue

Progress = Callable[[int, int, str], None]
"""Takes how many are done, out of how many (0 if unknown), and a few words."""


def no_progress(done: int, total: int, words: str) -> None:
    pass


class Resources:
    """What every caller of one palace shares in a process. Nothing is opened until it is needed."""

    def __init__(self, settings: Settings) -> None:
        if_new = Languages(settings.language) if settings.language else ENGLISH
        self.reader = Database(settings.palace, read_only=True, if_new=if_new)
        self.writer = self.reader if settings.read_only else Database(settings.palace, if_new=if_new)
        self.closing = threading.Event()
        """Set when the process is about to end. Whatever waits or runs long should stop."""
        self.background = Background(self.closing)
        self.finishing = threading.Lock()
        """Held by the thread that is reading skimmed drawers."""
        self.indexer = Indexer(settings, self.writer, self.background)
        self._catalogue: tuple[int, Catalogue] | None = None

    @property
    def catalogue(self) -> "Catalogue":
        """Take it inside a snapshot, by when a file that has taken the database's place is known."""
        from mempalace.store.catalogue import Catalogue

        if self._catalogue is None or self._catalogue[0] != self.reader.era:
            self._catalogue = (self.reader.era, Catalogue())
        return self._catalogue[1]

    def close(self) -> None:
        self.closing.set()
        self.background.close()
        self.indexer.close()
        self.reader.close()
        self.writer.close()


@dataclass(frozen=True)
class Context:
    """One caller's hold on a palace. It is cheap to copy with `dataclasses.replace`."""

    settings: Settings
    resources: Resources
    actor: str
    """Who the write log names."""
    read_only: bool
    scope: Scope = field(default_factory=Scope)
    is_remote: bool = False
    """A remote caller may not reach this machine's files or settings."""
    is_person: bool = False
    """Someone in the viewer, at a terminal, or answering an elicitation. Every other caller is an agent."""
    url: str | None = None
    """The team server that has this caller's memories. `ops/route.py` decides."""
    by_meaning: bool = True
    """False for a caller who cannot wait for the model to load."""
    progress: Progress = no_progress

    @classmethod
    def open(cls, settings: Settings, actor: str, wings: Iterable[str] | None = None) -> "Context":
        return cls(settings, Resources(settings), actor, settings.read_only, Scope().within(_named(wings)))

    def close(self) -> None:
        self.resources.close()

    def for_remote(
        self,
        actor: str,
        *,
        read_only: bool = False,
        wings: Iterable[str] | None = None,
        is_person: bool = False,
    ) -> "Context":
        """The same palace, for a caller who may do no more than this one."""
        scope, read_only = self.scope.within(_named(wings)), self.read_only or read_only
        return replace(
            self, actor=actor, read_only=read_only, scope=scope, is_remote=True, is_person=is_person
        )

    def server(self, seconds: float | None = None, *, core_only: bool = False) -> "Remote":
        """A client of the team server at `url`, with this caller's limits."""
        from mempalace.remote import Remote

        return Remote(
            self.url or "",
            self.settings.token,
            seconds,
            read_only=self.read_only,
            wings=self.scope.wings,
            core_only=core_only,
            is_person=self.is_person,
        )

    @property
    def db(self) -> Database:
        return self.resources.reader if self.read_only else self.resources.writer

    @property
    def indexer(self) -> Indexer:
        return self.resources.indexer

    @property
    def languages(self) -> Languages:
        return self.db.languages

    def log(self, action: str, target: str, wing: str | None = None) -> None:
        """Note a change in the write log. Call it inside the change's transaction."""
        write_log.record(self.db, self.actor, action, target, wing)

    def calendar(self, scope: Scope | None = None) -> Calendar:
        filled = shelves.filled_days(self.db, scope or self.scope)
        return Calendar(dt.date.today(), self.settings.date_order, filled, languages=self.languages)

    def span(self, text: str, wing: str | None = None) -> Span:
        """Read a date argument. A missing year comes from what the palace holds."""
        return parse_span(text, self.calendar(self.scope.narrowed(wing)))

    def narrowed(
        self,
        wing: str | None = None,
        room: str | None = None,
        *,
        since: str | None = None,
        before: str | None = None,
        as_of: str | None = None,
        source_file: str | None = None,
    ) -> Scope:
        """The caller's scope, narrowed by an operation's arguments."""
        first = self.span(since, wing).first if since else None
        end = self.span(before, wing).first if before else None
        if first and end and first >= end:
            raise UsageError(f"since ({first}) is not earlier than before ({end}).", "`before` is left out.")
        scope = self.scope.narrowed(wing, room, first, end, source_file)
        return scope.narrowed(before=self.span(as_of, wing).end) if as_of else scope


def _named(wings: Iterable[str] | None) -> list[str] | None:
    # A blank name is the key of the facts that have no wing, which a limited caller must not see.
    return None if wings is None else [wing for wing in wings if wing.strip()]
