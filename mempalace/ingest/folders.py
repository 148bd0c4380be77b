"""Walks a folder, giving a reason for each thing that it leaves out."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from fnmatch import translate
from functools import cache
from os.path import normcase
from pathlib import Path, PurePath
from typing import TYPE_CHECKING

from mempalace.files import decode
from mempalace.ingest.skips import cannot_read

if TYPE_CHECKING:
    from pathspec import GitIgnoreSpec

IGNORED = "ignored by .gitignore"
APPS_COPY = "an app's own copy, index or settings"

_APPS_COPIES = (
    ".stversions .stfolder .smart-env .smart-connections .makemd .history .dropbox.cache .Trash* "
    "*.sync-conflict-* *[Cc]onflicted?copy* *.msf"
)
_IN_LOGSEQ = "bak .recycle version-files *.edn custom.css custom.js export.css"
_NEVER_CHATS = {
    "a tool's own folder": ".git .hg .svn __MACOSX node_modules",
    "tools' output, which is not conversation": "tool-results",
}
_TOOLS_FOLDERS = ".git .hg .svn .idea .obsidian .trash .mempalace .ssh .gnupg .aws __MACOSX"
_FOLDERS = {
    "a tool's own folder": _TOOLS_FOLDERS,
    "a build or dependency folder": "node_modules target build dist coverage venv .venv site-packages "
    "__pycache__ *.egg-info .*_cache .cache .tox .gradle .next .nuxt .terraform",
}
_FILES = {
    "a lockfile": "*.lock *.lockb *-lock.json *-lock.yaml *.lock.json go.sum npm-shrinkwrap.json",
    "a generated file": "*.min.js *.min.css *.js.map *.css.map *.pyc .DS_Store Thumbs.db desktop.ini ._* ~$*",
    "a file for secrets": ".env .env.* *.pem *.p12 *.pfx id_rsa id_ecdsa id_ed25519 .netrc .pgpass",
    "a tool's own file": ".git .gitignore .gitkeep mempalace.yaml",
}


@dataclass
class Folder:
    root: Path
    for_chats: bool = False
    """Among chats, `build` may be a channel's name, and nothing is ignored."""
    gitignore: bool = True
    include: Sequence[str] = ()
    """Paths under the root that are read whatever the rules say."""
    exclude: Sequence[str] = ()
    """More patterns, as in a `.gitignore` at the root."""
    _specs: "dict[Path, GitIgnoreSpec]" = field(default_factory=dict)

    def walk(self) -> Iterator[tuple[Path, str | None]]:
        """Each file in name order, and each folder that is not entered, with the reason to skip it."""
        waiting: list[tuple[Path, str | None]] = [(self.root, None)]
        while waiting:
            path, reason = waiting.pop()
            try:
                if path.is_dir() and (not reason or self._leads_to_included(path)):
                    inner = sorted(path.iterdir(), reverse=True)
                    waiting += [(child, self._reason(child, inherited=reason)) for child in inner]
                    continue
            except OSError as error:
                reason = cannot_read(error)
            yield path, reason

    def ignores(self, path: Path) -> bool:
        """Whether a `.gitignore` covers this file or a folder between it and the root, or it is an app's copy."""
        steps = (step for step in (path, *path.parents) if self.root in step.parents)
        return any(is_apps_copy(step) or self._is_ignored(step) for step in steps)

    def is_included(self, path: Path) -> bool:
        return any(path.is_relative_to(self.root / included) for included in self.include)

    def _leads_to_included(self, folder: Path) -> bool:
        return not folder.is_symlink() and any(folder in (self.root / path).parents for path in self.include)

    def _reason(self, path: Path, inherited: str | None) -> str | None:
        if path.is_symlink():
            return "a link, which is not followed"
        if not (path.is_dir() or path.is_file()):
            return "not an ordinary file"
        if self.is_included(path):
            return None
        if is_apps_copy(path):
            return APPS_COPY
        if self.for_chats:
            return _by_name(path, _NEVER_CHATS)
        by_name = _by_name(path, _FOLDERS if path.is_dir() else _FILES)
        return inherited or by_name or (IGNORED if self._is_ignored(path) else None)

    def _is_ignored(self, path: Path) -> bool:
        """As in git, the nearest file that has a rule for the path decides."""
        suffix = "/" if path.is_dir() else ""
        for folder in path.parents:
            verdict = self._spec(folder).check_file(path.relative_to(folder).as_posix() + suffix).include
            if verdict is not None or folder == self.root:
                return bool(verdict)
        return False

    def _spec(self, folder: Path) -> "GitIgnoreSpec":
        from pathspec import GitIgnoreSpec

        if folder not in self._specs:
            rules = folder / ".gitignore"
            written = decode(rules.read_bytes()) if self.gitignore and rules.is_file() else ""
            lines = [*written.splitlines(), *(self.exclude if folder == self.root else ())]
            self._specs[folder] = GitIgnoreSpec.from_lines(filter(_is_pattern, lines))
        return self._specs[folder]


def is_apps_copy(path: PurePath) -> bool:
    """Filed beside the live note, an old copy would seem to revise it."""
    is_logseqs = path.parent.name == "logseq" and _is_named(path, _IN_LOGSEQ)
    return is_logseqs or _is_named(path, _APPS_COPIES)


def is_left_out(member: PurePath) -> bool:
    """For a file in a zip, where no walk has passed its folders."""
    return any(is_apps_copy(step) or _is_named(step, _TOOLS_FOLDERS) for step in (member, *member.parents))


def _by_name(path: PurePath, rules: dict[str, str]) -> str | None:
    return next((why for why, names in rules.items() if _is_named(path, names)), None)


def _is_named(path: PurePath, names: str) -> bool:
    return bool(_any_of(names).match(normcase(path.name)))


@cache
def _any_of(names: str) -> re.Pattern[str]:
    return re.compile("|".join(map(translate, normcase(names).split())))


def _is_pattern(line: str) -> bool:
    """Git passes over a malformed line, where pathspec would refuse the whole file."""
    from pathspec import GitIgnoreSpec

    try:
        return bool(GitIgnoreSpec.from_lines([line]))
    except ValueError:
        return False
