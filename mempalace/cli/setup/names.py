"""Confirming who and what a folder is about."""

import re
from dataclasses import asdict
from pathlib import Path

from mempalace.cli import running, terminal
from mempalace.cli.setup.dialogue import Dialogue, short
from mempalace.context import Context
from mempalace.errors import PalaceError, UsageError
from mempalace.ingest.names import FolderNames, find_names, prose_in, reviewed

# A name, then perhaps its other names in brackets.
_LISTED = re.compile(r"([^,()]+)(?:\(([^()]*)\))?")


def confirm(ctx: Context, talk: Dialogue, folder: Path, *, use_llm: bool) -> None:
    texts = list(prose_in(folder))
    found = find_names(folder, texts)
    talk.heading(f"Names in {short(folder)}")
    if use_llm and texts and ctx.settings.llm.url and not talk.dry_run:
        try:
            found = reviewed(found, texts, ctx.settings.llm)
        except PalaceError as error:
            terminal.warn(f"  {error}")
    if talk.asks:
        talk.say("  Enter keeps a list, - empties it. Or type your own: Ada Byron (Ada, AB), Tom Reed", "dim")
    proposed = FolderNames(
        _edited(talk, "People", found.people),
        _edited(talk, "Projects", found.projects),
        _edited(talk, "Topics", found.topics),
    )
    talk.report["names"] = asdict(proposed)
    if talk.dry_run:
        return
    for kind, named in zip(("person", "project", "topic"), vars(proposed).values(), strict=True):
        for name, aliases in named.items():
            try:
                running.call(ctx, "kg_name", {"name": name, "kind": kind, "aliases": aliases})
            except UsageError as error:
                terminal.warn(f"  {name} was left out: {error}")


def _edited(talk: Dialogue, title: str, names: dict[str, list[str]]) -> dict[str, list[str]]:
    listed = (f"{name} ({', '.join(aliases)})" if aliases else name for name, aliases in names.items())
    talk.say(f"  {title}: {', '.join(listed) or 'none found'}")
    answer = talk.ask(f"{title} to keep:")
    if answer in ("", "-"):
        return {} if answer else names
    return {
        name.strip(): [alias.strip() for alias in aliases.split(",") if alias.strip()]
        for name, aliases in _LISTED.findall(answer)
        if name.strip()
    }
