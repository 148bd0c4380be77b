"""Bringing in what came before: hosts' sessions, a MemPalace 3.x palace, the project's files."""

import time
from collections import Counter
from pathlib import Path

from mempalace.archive.old_palace import not_yet_imported
from mempalace.capture.session import Entry, Session
from mempalace.cli import running, terminal
from mempalace.cli.setup.dialogue import Dialogue, short
from mempalace.context import Context
from mempalace.hosts import Host
from mempalace.ingest.excluding import lies_in
from mempalace.ingest.skips import Skipped
from mempalace.ingest.source import Source
from mempalace.ingest.transcripts import exchanges_in
from mempalace.language.plurals import counted


def offer_sessions(ctx: Context, talk: Dialogue, hosts: list[Host]) -> None:
    for host in hosts:
        if paths := host.sessions():
            talk.heading(f"Past sessions of {host.title}: {len(paths):,}")
            if not ctx.settings.hooks.auto_save:
                talk.say("  Left alone, since capture is paused.")
            elif talk.agrees("Import them?"):
                with talk.attempt():
                    _import_sessions(ctx, talk, host, paths)


def offer_old_palace(ctx: Context, talk: Dialogue) -> None:
    if folder := not_yet_imported(ctx):
        talk.heading(f"A MemPalace 3.x palace: {short(folder)}")
        if talk.agrees("Import it? It is only read."):
            _run(ctx, talk, "import_from", {"path": str(folder)})


def offer_folder(ctx: Context, talk: Dialogue, folder: Path, *, suggested: bool) -> None:
    talk.heading(f"The files in {short(folder)}")
    if talk.agrees("File them too?", suggested=suggested):
        _run(ctx, talk, "mine", {"source": str(folder)})
    else:
        talk.say(f'  To file them: mempalace mine "{folder}"')


def _run(ctx: Context, talk: Dialogue, operation: str, arguments: dict[str, str]) -> None:
    with talk.attempt():
        result = talk.report[operation] = running.call(ctx, operation, arguments)
        if not talk.as_json:
            terminal.show(operation, result)


def _import_sessions(ctx: Context, talk: Dialogue, host: Host, paths: list[Path]) -> None:
    """As a hook would and not as `mine` does, so that pauses and a team server count."""
    added, skips = 0, Counter[str]()
    with terminal.progress_bar(ctx) as watched:
        for done, path in enumerate(paths):
            watched.progress(done, len(paths), host.title)
            entry = Entry(id="", event="stop", host=host.name, at=time.time(), transcript=str(path))
            try:
                if ctx.settings.hooks.exclude and _is_in_excluded_folder(path, ctx.settings.hooks.exclude):
                    raise Skipped("in an excluded folder")
                added += Session(ctx, entry).file([entry])
            except Skipped as skip:
                skips[skip.message] += 1
    talk.report.setdefault("sessions", {})[host.name] = {"filed": added, "skipped": skips}
    talk.say(f"  Filed {counted(added, 'new exchange')}.", "green")
    for reason, count in skips.most_common():
        talk.say(f"  Left out {counted(count, 'session')}: {reason}.")


def _is_in_excluded_folder(path: Path, rules: list[str]) -> bool:
    folders = {exchange.opening.conversation.cwd for exchange in exchanges_in(Source(path))}
    return any(lies_in(folder, rules) for folder in folders if folder)
