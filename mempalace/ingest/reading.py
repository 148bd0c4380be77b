"""How one run of `mine` reads a file: as a chat, or as a project's file."""

from collections.abc import Callable, Iterator
from contextlib import closing, suppress
from dataclasses import dataclass, replace
from pathlib import Path

from mempalace.errors import PalaceError
from mempalace.ingest.project_files import file_drafts
from mempalace.ingest.projects import lies_in, project_wing
from mempalace.ingest.skips import Skipped
from mempalace.ingest.tags import tags_of
from mempalace.ingest.transcripts import exchanges_in, format_of
from mempalace.ingest.transcripts.source import Source, sources_in
from mempalace.language.dates.spans import Order
from mempalace.records import Draft, name_key

Remark = Callable[[str, str], None]
"""Takes a file's name and what to say about it."""


@dataclass(frozen=True)
class Reader:
    wing: str | None
    """The one that was asked for. Without it, each exchange goes to its own project's."""
    files_wing: str | None
    """For all that is not a chat. Without it, only chats are read."""
    added_by: str
    date_order: Order | None
    subagents: bool
    tags: bool
    excluded: list[str]
    """Folders and wings whose chats are not wanted."""

    def drafts(self, path: Path, skip: Remark, warn: Remark) -> Iterator[Draft]:
        """A zip's members are skipped one by one. Where the whole file is, this raises `Skipped`."""
        if self.files_wing and not _is_transcript(path):
            warnings: set[str] = set()
            yield from file_drafts(
                path, wing=self.files_wing, added_by=self.added_by, order=self.date_order, warnings=warnings
            )
            for warning in sorted(warnings):
                warn(str(path), warning)
            return
        with closing(sources_in(path)) as sources:
            for source in sources:
                source.date_order = self.date_order
                try:
                    yield from self._exchanges(source)
                except Skipped as skipped:
                    if not source.member:
                        raise
                    skip(str(source.name), skipped.message)
                for warning in sorted(source.warnings):
                    warn(str(source.name), warning)

    def _exchanges(self, source: Source) -> Iterator[Draft]:
        has_speech = False
        for exchange in exchanges_in(source):
            conversation = exchange.opening.conversation
            if conversation.subagent and not self.subagents:
                raise Skipped("a subagent's transcript: ask for it with --include-subagents")
            own_wing = project_wing(conversation.cwd or "") or exchange.host
            if self._is_excluded(conversation.cwd, own_wing):
                raise Skipped("its project is in hooks.exclude: name a --wing to import it anyway")
            wing = self.wing or own_wing
            for draft in exchange.drafts(wing, str(source.path), self.added_by, source.modified):
                has_speech = True
                yield replace(draft, tags=tags_of(draft.content)) if self.tags else draft
        if not has_speech:
            raise Skipped("no conversation in it")

    def _is_excluded(self, cwd: str | None, wing: str) -> bool:
        return name_key(wing) in map(name_key, self.excluded) or bool(cwd and lies_in(cwd, self.excluded))


def _is_transcript(path: Path) -> bool:
    """Among a project's files, a host's transcript is still read as a chat, never as raw JSON."""
    with suppress(Skipped):
        return path.suffix.lower() in (".json", ".jsonl", ".zst", ".zstd") and bool(format_of(Source(path)))
    return False


def project_settings(root: Path) -> tuple[str | None, list[str]]:
    """The `wing` and `exclude_patterns` of the `mempalace.yaml` that MemPalace 3.x keeps in a project."""
    import yaml

    path = root / "mempalace.yaml"
    if not path.is_file():
        return None, []
    try:
        written = yaml.safe_load(path.read_bytes()) or {}
        wing, patterns = written.get("wing"), written.get("exclude_patterns") or []
        return wing and str(wing), [patterns] if isinstance(patterns, str) else [*map(str, patterns)]
    except (yaml.YAMLError, AttributeError, TypeError, ValueError, RecursionError) as error:
        raise PalaceError(f"Cannot read {path}: {error}.", "Correct the file, or remove it.") from None
