"""What a run of `mine` did, and what it left out."""

import os
from collections import Counter
from collections.abc import Iterable
from pathlib import Path
from typing import NotRequired, TypedDict

from mempalace.errors import PalaceError
from mempalace.language.plurals import counted
from mempalace.masking import mask
from mempalace.records import Draft

# Every file is counted. A result names only so many, since a model may have to read it.
_NAMED_PER_REASON = 20
_REASONS = 20
_NAMED_IN_WORDS = 3


class Remark(TypedDict):
    reason: str
    count: int
    paths: list[str]


class FileCounts(TypedDict):
    read: int
    unchanged: int
    skipped: int


class TallyReport(TypedDict):
    output: str
    finished: bool
    files: FileCounts
    drawers: dict[str, int]
    """How many were added, revised, already_exists or forgotten."""
    wings: NotRequired[dict[str, int]]
    changed_files: NotRequired[list[str]]
    dates_guessed: NotRequired[int]
    undated_files: NotRequired[list[str]]
    masked: NotRequired[dict[str, int]]
    skipped: NotRequired[list[Remark]]
    warnings: NotRequired[list[Remark]]


class Tally:
    def __init__(self, root: Path, dry_run: bool) -> None:
        self.root, self.dry_run = root, dry_run
        self.files: Counter[str] = Counter(read=0, unchanged=0)
        self.warning_count = 0
        self.retired = 0
        """Drawers for a part or a day that their file no longer has."""
        self._stopped = ""
        self._drawers: Counter[str] = Counter(added=0, revised=0, already_exists=0, forgotten=0)
        self._wings: Counter[str] = Counter()
        self._masked: Counter[str] = Counter()
        self._days: set[str] = set()
        self._guessed = 0
        # Dicts, as sets that keep their order.
        self._changed: dict[str, None] = {}
        self._undated: dict[str, None] = {}
        self._skipped: dict[str, dict[str, None]] = {}
        self._warnings: dict[str, dict[str, None]] = {}

    def shown(self, name: str) -> str:
        relative = name.removeprefix(f"{self.root}{os.sep}")
        return mask(relative.encode(errors="replace").decode())[0]

    def skip(self, name: str, reason: str) -> None:
        self._skipped.setdefault(reason, {})[self.shown(name)] = None

    def warn(self, name: str, warning: str) -> None:
        self.warning_count += 1
        self._warnings.setdefault(mask(warning)[0], {})[self.shown(name)] = None

    def stop(self, done: int, total: int) -> None:
        again = "" if self.dry_run else " What is filed stays: call mine again in the same way to go on."
        self._stopped = (
            f"Not finished: time ran out after {done:,} of {counted(total, 'file')}.{again} "
            "`mempalace mine` at a terminal has no time-out."
        )

    def add(self, name: str, draft: Draft, wing: str, outcome: str, masked: list[str]) -> None:
        self._drawers[outcome] += 1
        if outcome in ("added", "revised"):
            self._changed[name] = None
            self._wings[wing] += 1
            self._masked.update(masked)
            self._days.add(str(draft.date))
            if draft.date_source == "mtime":
                self._guessed += 1
                self._undated[self.shown(name)] = None

    def report(self, hint: str) -> TallyReport:
        """`hint` is for when nothing could be read."""
        if self._skipped and not (self.files.total() or self._stopped):
            why = " ".join(_in_words("Skipped", self._skipped))
            raise PalaceError(f"Nothing could be mined from {self.root}. {why}", hint)
        skipped = sum(map(len, self._skipped.values()))
        report: TallyReport = {
            "output": "\n".join(self._lines()),
            "finished": not self._stopped,
            "files": {"read": self.files["read"], "unchanged": self.files["unchanged"], "skipped": skipped},
            "drawers": dict(self._drawers),
        }
        if self._changed:
            report["wings"] = dict(self._wings.most_common(_REASONS))
            report["changed_files"] = [self.shown(name) for name in list(self._changed)[:_NAMED_PER_REASON]]
        if self._guessed:
            report["dates_guessed"] = self._guessed
            report["undated_files"] = list(self._undated)[:_NAMED_PER_REASON]
        if self._masked:
            report["masked"] = dict(self._masked)
        if self._skipped:
            report["skipped"] = _listed(self._skipped)
        if self._warnings:
            report["warnings"] = _listed(self._warnings)
        return report

    def _lines(self) -> Iterable[str]:
        added, revised = self._drawers["added"], self._drawers["revised"]
        if self._stopped:
            yield self._stopped
        if added or revised:
            days = " to ".join(sorted({min(self._days), max(self._days)}))
            file, revise = ("Would file", "revise") if self.dry_run else ("Filed", "revised")
            done = f"{file} {counted(added, 'new drawer')}"
            if revised:
                done += f" and {revise} {revised:,}"
            yield f"{done} from {counted(len(self._changed), 'file')} in {_some(self._wings)}, dated {days}."
        elif not self._stopped:
            yield "Nothing new to file." if self.files.total() else "There are no files here."
        retire = "to be taken out" if self.dry_run else "taken out"
        counts = (
            (self.files["unchanged"], "Unchanged since the last run: {}.", "file"),
            (self._drawers["already_exists"], "Already in the palace: {}.", "drawer"),
            (self.retired, f"No longer in their files, and {retire}: {{}}.", "drawer"),
            (self._drawers["forgotten"], "Forgotten earlier, and not filed again: {}.", "drawer"),
            (self._masked.total(), f"Masked {{}}: {', '.join(self._masked)}.", "secret"),
        )
        yield from (words.format(counted(count, noun)) for count, words, noun in counts if count)
        if self._guessed:
            guessed = f"{counted(self._guessed, 'drawer')}, from {_some(self._undated)}"
            yield f"Dated by the file's last change, which is a guess: {guessed}."
        yield from _in_words("Skipped", self._skipped)
        yield from _in_words("Check", self._warnings)


def _listed(remarks: dict[str, dict[str, None]]) -> list[Remark]:
    return [
        {"reason": reason, "count": len(names), "paths": list(names)[:_NAMED_PER_REASON]}
        for reason, names in _commonest(remarks)[:_REASONS]
    ]


def _in_words(verb: str, remarks: dict[str, dict[str, None]]) -> Iterable[str]:
    ordered = _commonest(remarks)
    yield from (f"{verb} {_some(names)}: {reason}." for reason, names in ordered[:_REASONS])
    if rest := [name for _, names in ordered[_REASONS:] for name in names]:
        yield f"{verb} {_some(rest)}, for other reasons."


def _commonest(remarks: dict[str, dict[str, None]]) -> list[tuple[str, dict[str, None]]]:
    return sorted(remarks.items(), key=lambda remark: -len(remark[1]))


def _some(names: Iterable[str]) -> str:
    every = list(names)
    more = len(every) - _NAMED_IN_WORDS
    return ", ".join(every[:_NAMED_IN_WORDS]) + (f" and {more:,} more" if more > 0 else "")
