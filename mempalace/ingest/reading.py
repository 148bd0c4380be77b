"""How one run of `mine` reads a file: as an app's export, a chat or a note."""

from collections.abc import Callable, Iterator
from contextlib import closing, suppress
from dataclasses import dataclass, field, replace
from pathlib import Path, PurePosixPath

from mempalace.ingest import claude_memory, documents, exports, notes
from mempalace.ingest.archives import MOST_LEVELS, is_archive
from mempalace.ingest.excluding import lies_in
from mempalace.ingest.folders import APPS_COPY, is_left_out
from mempalace.ingest.parts import in_parts
from mempalace.ingest.skips import NOT_TEXT, Skipped
from mempalace.ingest.source import Source, sources_in
from mempalace.ingest.tags import tags_of
from mempalace.ingest.transcripts import exchanges_in, format_of, whatsapp
from mempalace.ingest.transcripts.turns import Conversation
from mempalace.language.dates.spans import Order
from mempalace.language.languages import ENGLISH, Languages
from mempalace.records import Draft, name_key
from mempalace.store.host_databases import is_database

VERSION = 2
"""Raise it when a reader changes what it makes of a file, so that the next `mine` reads every file again."""

Remark = Callable[[str, str], None]
"""Takes a file's name and what to say about it."""


@dataclass(frozen=True)
class Reader:
    wing: str | None
    """The one that was asked for. Without it, each exchange goes to its own project's."""
    files_wing: str | None
    """For notes, documents and code. Without it, only chats and exports are read."""
    added_by: str
    date_order: Order | None
    subagents: bool
    tags: bool
    excluded: list[str]
    """Folders and wings whose chats are not wanted."""
    actions: bool
    """Each turn keeps a record of what it did."""
    amends: bool
    """So does one that was filed without."""
    wing_of: Callable[[Conversation], str | None] = field(repr=False)
    opens_zips: bool = True
    languages: Languages = ENGLISH

    def drafts(self, path: Path, skip: Remark, warn: Remark) -> Iterator[Draft]:
        """Members and sessions are skipped one by one. Where the whole file is, this raises `Skipped`."""
        if not self.opens_zips and is_archive(path):
            raise Skipped("an archive, which is opened only when it is mined by its own name")
        if not self.opens_zips and is_database(path):
            raise Skipped(NOT_TEXT)
        with closing(sources_in(path)) as sources:
            for source in sources:
                source.date_order, source.languages = self.date_order, self.languages
                try:
                    yield from self._read(source)
                except Skipped as skipped:
                    if not (source.member or source.is_in_database):
                        raise
                    skip(str(source.name), skipped.message)
                for entry, reason in source.skipped:
                    skip(f"{source.name} ({entry})", reason)
                for warning in sorted(source.warnings):
                    warn(str(source.name), warning)

    def _read(self, source: Source) -> Iterator[Draft]:
        if source.is_in_database:  # It has no bytes for the other readers to look at.
            return self._exchanges(source)
        if source.member:
            _check_member(PurePosixPath(source.member.at))
        if export := exports.export_of(source):
            wing = self.wing or (not source.member and self.files_wing) or export.NAME
            entries = export.drafts(source, notes.blank_draft(source, wing, self.added_by))
            found = (replace(entry, details={**entry.details, "app": export.NAME}) for entry in entries)
            return (part for draft in found for part in in_parts(draft))
        if not (notes_wing := self._wing_as_a_note(source)):
            return self._exchanges(source)
        drafts = notes.drafts(source, notes.blank_draft(source, notes_wing, self.added_by))
        return (part for draft in drafts for part in in_parts(draft))

    def _wing_as_a_note(self, source: Source) -> str | None:
        """None for what is read as a chat."""
        if self.files_wing:
            return None if _is_chat(source) else self.files_wing
        if not (folder := claude_memory.project_folder(source.path)):
            return None
        return self._wing_for(Conversation(cwd=folder), "claude-code")

    def _exchanges(self, source: Source) -> Iterator[Draft]:
        has_speech = False
        for exchange in exchanges_in(source):
            conversation = exchange.opening.conversation
            if conversation.subagent and not self.subagents:
                raise Skipped("a subagent's transcript: ask for it with --include-subagents")
            wing, path = self._wing_for(conversation, exchange.host), str(source.path)
            for draft in exchange.drafts(wing, path, self.added_by, source.modified, actions=self.actions):
                has_speech = True
                if self.added_by == exchange.host:  # or any file could pass for a hook's capture
                    draft = replace(draft, details=draft.details | {"mined": True})
                yield replace(draft, tags=tags_of(draft.content)) if self.tags else draft
        if not has_speech:
            raise Skipped("no conversation in it")

    def _wing_for(self, conversation: Conversation, host: str) -> str:
        own, cwd = self.wing_of(conversation) or host, conversation.cwd
        if name_key(own) in map(name_key, self.excluded) or (cwd and lies_in(cwd, self.excluded)):
            raise Skipped("its project is in hooks.exclude: name a --wing to import it anyway")
        return self.wing or own


def _is_chat(source: Source) -> bool:
    """Among a project's files, a transcript is still read as a chat. In a zip, all is but notes and documents."""
    suffix = source.name.suffix.lower()
    if source.member and suffix not in (*notes.SUFFIXES, *documents.readers()):
        return True
    if source.member or suffix in (".json", ".jsonl", ".zst", ".zstd") or whatsapp.is_export(source):
        with suppress(Skipped):
            return bool(format_of(source))
    return False


def _check_member(name: PurePosixPath) -> None:
    if is_left_out(name):
        raise Skipped(APPS_COPY)
    if name.suffix.lower() == ".zip":
        raise Skipped(f"a zip that is damaged, or lies inside {MOST_LEVELS} others")
