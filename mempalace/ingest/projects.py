"""Which project a working folder belongs to. `drawers/wings.py` knows which wing a project has."""

import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from mempalace.errors import PalaceError
from mempalace.files import decode, plain_path
from mempalace.ingest import repositories

# Where hosts put worktrees. These name the project even when the folder is gone or on another machine.
_WORKTREE = re.compile(
    r"/\.(?:cursor/worktrees|codex/worktrees/[^/]+)/([^/]+)"
    r"|/([^/]+)(?:/\.claude/worktrees|/\.worktrees|\.worktrees)/[^/]"
)


@dataclass(frozen=True)
class Project:
    name: str
    """Of its repository, else of its folder."""
    folder: str
    """The root of the checkout."""
    is_named: bool = False
    """`name` is the wing that its `mempalace.yaml` asks for."""
    remote: str = ""
    stamp: str = ""
    """What its repository is known by on this machine."""

    @property
    def is_repository(self) -> bool:
        return bool(self.remote or self.stamp)

    @property
    def owner(self) -> str:
        """What tells it from a namesake."""
        return PurePosixPath(self.remote if "/" in self.remote else self.folder).parent.name


def project_of(cwd: str, *, branch: str = "", remote: str = "") -> Project | None:
    """A root folder has none. `branch` and `remote` are a transcript's, and help where the folder is gone."""
    cwd = plain_path(cwd)
    checkout = repositories.checkout_of(Path(cwd)) or repositories.checkout_that_was(Path(cwd), branch)
    path = (checkout.root.as_posix() if checkout else cwd.replace("\\", "/")).rstrip("/")
    if named := _named_wing(Path(cwd), checkout):
        return Project(named, path, is_named=True)
    if checkout:
        name = as_name(checkout.main.name.removesuffix(".git"))
        remote, stamp = repositories.remote_of(checkout), repositories.stamp_of(checkout)
    else:
        worktree = _WORKTREE.search(path)
        name = as_name((worktree[1] or worktree[2]) if worktree else path.rpartition("/")[2])
        remote, stamp = repositories.address(remote), ""
    return Project(name, path, remote=remote, stamp=stamp) if name and not path.endswith(":") else None


def project_wing(cwd: str) -> str | None:
    """The wing that a folder's project has, unless a namesake has that one or it was renamed."""
    project = project_of(cwd)
    return project.name if project else None


def project_root(cwd: str) -> str:
    checkout = repositories.checkout_of(Path(cwd))
    return str(checkout.root) if checkout else cwd


def undashed(root: Path, name: str, dashed: Callable[[str], str]) -> str:
    """The path that a host has spelt with dashes. Only the disk can tell `shop/api` from `shop-api`.

    `dashed` spells one folder's name as that host does.
    """
    folder, rest = root, name
    with suppress(OSError):
        while rest:
            children = {dashed(child.name): child for child in folder.iterdir()}
            step = max((one for one in children if f"{rest}-".startswith(f"{one}-")), key=len, default=None)
            if not step:
                break
            folder, rest = children[step], rest[len(step) + 1 :]
    return str(folder / rest)


def project_settings(root: Path) -> tuple[str | None, list[str]]:
    """The `wing` and `exclude_patterns` of the `mempalace.yaml` that MemPalace 3.x keeps in a project."""
    path = root / "mempalace.yaml"
    if not path.is_file():
        return None, []
    import yaml

    try:
        written = yaml.safe_load(decode(path.read_bytes())) or {}
        wing, patterns = written.get("wing"), written.get("exclude_patterns") or []
        return wing and str(wing), [patterns] if isinstance(patterns, str) else [*map(str, patterns)]
    except (yaml.YAMLError, AttributeError, TypeError, ValueError, RecursionError) as error:
        raise PalaceError(f"Cannot read {path}: {error}.", "Correct the file, or remove it.") from None


def as_name(text: str) -> str | None:
    """A folder's name as a wing's: printable, and not too long."""
    return "".join(c for c in text if c.isprintable())[:128].strip() or None


def _named_wing(folder: Path, checkout: repositories.Checkout | None) -> str | None:
    """From the nearest `mempalace.yaml` that names one. A worktree may lack a file that is not committed."""
    if not folder.is_absolute():
        return None
    inside = [one for one in folder.parents if one.is_relative_to(checkout.root)] if checkout else []
    for one in (folder, *inside, *([checkout.main] if checkout else [])):
        # A faulty file must not cost the turn. `mine` reports it.
        with suppress(PalaceError, OSError, ValueError):
            if wing := project_settings(one)[0]:
                return as_name(wing)
    return None
