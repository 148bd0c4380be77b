"""From the inbox to the palace. An entry leaves only once it is filed, and filing twice is harmless."""

import time
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from pydantic import ValidationError

from mempalace import files
from mempalace.capture.session import Entry, Session
from mempalace.config import load_settings
from mempalace.context import Context
from mempalace.errors import PalaceError, UsageError
from mempalace.inbox import Inbox, read_record, session_key
from mempalace.ingest.skips import Skipped
from mempalace.store.scope import Scope

# A transcript can lag its hook, so an entry is read at once and again until it is this old.
SETTLE_SECONDS = 3.0
_PAUSE_SECONDS = 0.2


class Drain:
    def __init__(self, ctx: Context) -> None:
        # The inbox holds every wing's turns, whichever wings the caller may see.
        self._ctx = replace(ctx, scope=Scope())
        self._inbox = Inbox(ctx.settings.palace)
        self._entries: dict[Path, Entry] = {}
        self._last_read: dict[str, object] = {}
        self.filed = 0
        self.blocked: PalaceError | None = None

    def run(self, retry_pauses: Sequence[float] = ()) -> None:
        """Until the inbox is empty, another process has it, or the palace will not take what is left."""
        pauses, closing = iter(retry_pauses), self._ctx.resources.closing
        # A hook that found the claim taken started no worker, so look again after letting go.
        while self._inbox.waiting() and (claim := self._inbox.claim()):
            with claim:
                self._inbox.tidy()
                while self.one_pass():
                    pause = next(pauses, None) if self.blocked else _PAUSE_SECONDS
                    if pause is None or closing.wait(pause):
                        return

    def one_pass(self) -> bool:
        """Gives whether anything is left."""
        self.blocked = None
        waiting = self._by_session()
        # Read afresh, and after listing, so that no entry is judged by settings older than itself.
        settings = self._ctx.settings.model_copy(update={"hooks": load_settings().hooks})
        for key, paths in waiting.items():
            try:
                self._take(replace(self._ctx, settings=settings), key, paths)
            except PalaceError as error:
                self.blocked = error
            except OSError as error:
                self.blocked = PalaceError(f"{error}.", "Check the permissions and the disk's space.")
        if self.blocked:
            self._inbox.write_state("blocked", {"reason": str(self.blocked)})
        else:
            self._inbox.clear_state("blocked")
        return bool(self._inbox.waiting())

    def _by_session(self) -> dict[str, list[Path]]:
        known, self._entries = self._entries, {}
        sessions = defaultdict(list)
        for path in self._inbox.waiting():
            try:
                entry = self._entries[path] = known.get(path) or Entry.model_validate(read_record(path))
            except ValidationError:
                self._inbox.set_aside(path, f"{path.name} in the inbox is damaged, or is not an entry.")
                continue
            # One that may turn out to hold nothing must not take its session's other turns with it.
            is_doubtful = entry.event == "stop" and not (entry.transcript or entry.prompt)
            sessions[path.name if is_doubtful else session_key(vars(entry))].append(path)
        return sessions

    def _take(self, ctx: Context, key: str, paths: list[Path]) -> None:
        entries = [self._entries[path] for path in paths]
        # Judged before reading, so that the last read comes after it. A clock can be set back.
        settled = [path for path in paths if not 0 <= time.time() - self._entries[path].at < SETTLE_SECONDS]
        session = Session(ctx, entries[-1])
        try:
            mark = (paths[-1], session.size())
            if self._last_read.get(key) != mark:
                self.filed += session.file(entries)
                self._last_read[key] = mark
            done = settled if session.transcript else paths
            if any(self._entries[path].event != "stop" for path in done):
                session.checkpoint()
        except Exception as error:  # One entry, however it fails, must not hold up the others.
            if isinstance(error, PalaceError | OSError) and not isinstance(error, Skipped | UsageError):
                raise
            for path in settled:
                self._give_up(path, error)
        else:
            for path in done:
                files.remove(path)

    def _give_up(self, path: Path, error: Exception) -> None:
        entry = self._entries[path]
        if entry.event == "session-end" and entry.transcript and not entry.size:
            files.remove(path)  # A session with no turns leaves no transcript.
        else:
            reason = error.message if isinstance(error, PalaceError) else repr(error)
            self._inbox.set_aside(path, f"{entry.transcript or 'A turn'}: {reason}")
