"""What tells one git repository from another, read from its files, since `git` may not be installed."""

import re
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

_SECTION = re.compile(r'(?m)^\s*\[remote "([^"]+)"\][^\[]*?^\s*url\s*=\s*"?([^"\r\n]+)')
_ADDRESS = re.compile(r"(?:[a-z+]+://)?(?:[^/]*@)?([^/:]{2,})(?::\d+(?=/))?[:/]+(.+)")
_USUAL_BRANCHES = ("", "main", "master", "trunk", "develop", "HEAD")


class Checkout(NamedTuple):
    root: Path
    """Of this worktree."""
    main: Path
    """The folder that the repository is named for."""
    git: Path
    """What its worktrees have in common."""


def checkout_of(folder: Path) -> Checkout | None:
    if not folder.is_absolute():
        return None
    with suppress(OSError, ValueError):
        for root in (folder, *folder.parents):
            if root == Path.home():  # A repository of dotfiles is not everything's project.
                break
            if (root / ".git").is_dir():
                return Checkout(root, root, root / ".git")
            if (root / ".git").is_file():
                return _linked(root)
    return None


def checkout_that_was(folder: Path, branch: str) -> Checkout | None:
    """For a worktree that stood beside its repository, such as `shop-auth` beside `shop`, and was removed."""
    with suppress(OSError, ValueError):
        if not folder.is_absolute() or folder.exists():
            return None
        root = next(one for one in (folder, *folder.parents) if one.parent.is_dir())
        for main in sorted(root.parent.iterdir()):
            if (main / ".git").is_dir() and _was_a_worktree(root, main, branch):
                return Checkout(root, main, main / ".git")
    return None


def remote_of(checkout: Checkout, hops: int = 3) -> str:
    """Where it was cloned from. A clone of a folder on this machine counts as that folder's repository."""
    urls = dict(_SECTION.findall(_text(checkout.git / "config")))
    url = (urls.get("origin") or next(iter(urls.values()), "")).strip().removeprefix("file://")
    if not (url.startswith(".") or Path(url).is_absolute()):
        return address(url)
    path = (checkout.main / url).resolve()
    source = checkout_of(path)
    if source and path in (source.root, source.git) and hops:
        return remote_of(source, hops - 1) or stamp_of(source)
    return path.as_posix().removesuffix(".git")


def address(url: str) -> str:
    """The same for its SSH and HTTPS forms, and without any password."""
    parts = _ADDRESS.fullmatch(url.strip().rstrip("/").removesuffix(".git").lower())
    return f"{parts[1]}/{parts[2]}" if parts else ""


def stamp_of(checkout: Checkout) -> str:
    """It outlasts a rename of the folder. An inode is used again, so the time of creation goes with it."""
    with suppress(OSError):
        return f"{checkout.git.stat().st_ino}:{(checkout.git / 'description').stat().st_mtime_ns}"
    return str(checkout.git)


def _linked(root: Path) -> Checkout:
    """A worktree's `.git` file points to `<main>/.git/worktrees/<name>`. A submodule is its own project."""
    target = (root / _text(root / ".git").removeprefix("gitdir:").strip()).resolve()
    if target.parent.name != "worktrees":
        return Checkout(root, root, target)
    common = target.parent.parent
    return Checkout(root, common.parent if common.name.startswith(".") else common, common)


def _was_a_worktree(root: Path, main: Path, branch: str) -> bool:
    git = main / ".git"
    if any(Path(_text(link).strip()).parent == root for link in git.glob("worktrees/*/gitdir")):
        return True
    # Git forgets a worktree that it removed. Then the folder's name and its branch have to agree.
    suffix = re.fullmatch(rf"{re.escape(main.name)}[-_.]+(.+)", root.name)
    if not suffix or branch in _USUAL_BRANCHES:
        return False
    has_branch = (git / "refs/heads" / branch).is_file() or f"/{branch}\n" in _text(git / "packed-refs")
    return has_branch or suffix[1] in branch.replace("/", "-")


def _text(path: Path) -> str:
    try:
        return path.read_text("utf-8", "replace")
    except OSError:
        return ""
