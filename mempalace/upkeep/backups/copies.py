"""The copies of a palace that mempalace makes unasked: the daily backups, and the one before a migration."""

import datetime as dt
import hashlib
import os
import re
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from mempalace import environment
from mempalace.context import Context
from mempalace.errors import DamagedError
from mempalace.files import expanded
from mempalace.store import backup_folders, schema

_NAME = re.compile(r"(\d{4}-\d\d-\d\d-\d{6})-([0-9a-f]{8})\.sqlite3\.zst")
_TIME = "%Y-%m-%d-%H%M%S"


@dataclass(frozen=True)
class Copy:
    path: Path
    made: dt.datetime
    """In local time."""
    last_change: str | None = None
    """Stands for the last change that it holds. A copy from before a migration has none."""

    @property
    def notice(self) -> Path:
        """It lies beside a copy that holds forgotten text, and says when that is to be cleared."""
        return self.path.with_name(f"{self.path.name}.clear-after")

    def cleared_at(self) -> dt.datetime | None:
        try:
            return dt.datetime.fromisoformat(self.notice.read_text("utf-8").strip()).astimezone()
        except FileNotFoundError:
            return None
        except ValueError:
            return self.made

    def is_due(self) -> bool:
        return (at := self.cleared_at()) is not None and at <= now()

    def size(self) -> int:
        return self.path.stat().st_size


def now() -> dt.datetime:
    return dt.datetime.now().astimezone()


def folder(ctx: Context) -> Path:
    """Each palace has its own, which is known by the palace's path, since its database may be lost."""
    root = environment.config_dir() / expanded(ctx.settings.backup_path or "backups")
    palace = ctx.db.folder.resolve()
    return root / f"{palace.name[:40]}-{hashlib.sha256(os.fsencode(palace)).hexdigest()[:8]}"


def folders(ctx: Context) -> list[Path]:
    """That one, and those that were used before the palace or its backups moved."""
    found = [folder(ctx)]
    with suppress(DamagedError):
        found += backup_folders.noted(ctx.db)
    return [*dict.fromkeys(path.resolve() for path in found)]


def name(made: dt.datetime, last_change: str) -> str:
    return f"{made:{_TIME}}-{last_change}.sqlite3.zst"


def daily(ctx: Context) -> list[Copy]:
    """The newest first. Files of other names are the user's."""
    found = []
    for path in (path for one in folders(ctx) for path in one.glob("*.zst")):
        if named := _NAME.fullmatch(path.name):
            with suppress(ValueError):
                found.append(Copy(path, dt.datetime.strptime(named[1], _TIME).astimezone(), named[2]))
    return sorted(found, key=lambda copy: copy.made, reverse=True)


def every(ctx: Context) -> list[Copy]:
    """The newest first."""
    found = daily(ctx)
    for path in ctx.db.folder.glob(schema.COPIES):
        with suppress(FileNotFoundError):
            found.append(Copy(path, dt.datetime.fromtimestamp(int(path.stat().st_mtime)).astimezone()))
    return sorted(found, key=lambda copy: copy.made, reverse=True)
