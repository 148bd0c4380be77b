"""Which project a working folder belongs to. Hooks use this, so it needs the standard library alone."""

import re
from pathlib import Path

# Where hosts put worktrees. These name the project even when the folder is gone or on another machine.
_WORKTREE = re.compile(
    r"/\.(?:cursor/worktrees|codex/worktrees/[^/]+)/([^/]+)"
    r"|/([^/]+)(?:/\.claude/worktrees|/\.worktrees|\.worktrees)/[^/]"
)


def project_wing(cwd: str) -> str | None:
    """The name of the repository that holds `cwd`, else of the folder. A root folder has none."""
    path = cwd.replace("\\", "/").rstrip("/")
    if repository := _repository(Path(cwd)):
        name = repository.name.removesuffix(".git")
    elif worktree := _WORKTREE.search(path):
        name = worktree[1] or worktree[2]
    else:
        name = "" if path.endswith(":") else path.rpartition("/")[2]
    return as_name(name)


def lies_in(folder: str, rules: list[str]) -> bool:
    """Whether `folder` is under one of the rules that are paths. The other rules name wings."""
    paths = (Path(rule).expanduser() for rule in rules)
    return any(path.is_absolute() and Path(folder).resolve().is_relative_to(path.resolve()) for path in paths)


def as_name(text: str) -> str | None:
    """A folder's name as a wing's: printable, and not too long."""
    return "".join(c for c in text if c.isprintable())[:128].strip() or None


def _repository(folder: Path) -> Path | None:
    if not folder.is_absolute():
        return None
    try:
        for root in (folder, *folder.parents):
            if root == Path.home():  # A repository of dotfiles is not everything's project.
                break
            if (root / ".git").is_dir():
                return root
            if (root / ".git").is_file():
                return _main_checkout(root)
    except (OSError, ValueError):
        pass
    return None


def _main_checkout(root: Path) -> Path:
    """A worktree's `.git` file points to `<main>/.git/worktrees/<name>`. A submodule is its own project."""
    link = (root / ".git").read_text("utf-8").removeprefix("gitdir:").strip()
    target = (root / link).resolve()
    if target.parent.name != "worktrees":
        return root
    common = target.parent.parent
    return common.parent if common.name.startswith(".") else common
