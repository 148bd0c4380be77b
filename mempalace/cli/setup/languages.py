"""Proposing the palace's languages, from the locale and from the text that is about to be imported."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import chain, islice
from pathlib import Path

from mempalace import environment
from mempalace.cli import terminal
from mempalace.cli.setup.dialogue import Dialogue
from mempalace.context import Context
from mempalace.errors import PalaceError, UsageError
from mempalace.hosts import Host
from mempalace.ingest.names import prose_in
from mempalace.ingest.source import Source
from mempalace.ingest.transcripts import exchanges_in
from mempalace.language.identifying import languages_of
from mempalace.language.languages import Languages, is_known
from mempalace.store import passages
from mempalace.upkeep import languages

_TEXTS, _SESSIONS, _PROMPTS_OF_EACH = 40, 10, 4


def settle(
    ctx: Context, talk: Dialogue, given: Languages | None, hosts: list[Host], folder: Path | None
) -> None:
    """With `--yes`, only languages that were given are taken: another model is a large download."""
    own = ctx.languages
    chosen = given or _agreed(ctx, talk, _proposed(ctx, hosts, folder))
    talk.report["languages"] = list(chosen.codes)
    talk.say(f"  Languages: {languages.in_words(chosen)}")
    if set(chosen.codes) != set(own.codes) and not talk.dry_run:
        languages.change(ctx, chosen)


def _agreed(ctx: Context, talk: Dialogue, proposed: Languages) -> Languages:
    own = ctx.languages
    if proposed == own:
        return own
    talk.report["proposed_languages"] = list(proposed.codes)
    if not talk.asks:
        talk.say(f"  To read {languages.in_words(proposed)}: {languages.command_for(ctx, proposed)}")
        return own
    talk.say(f"  It seems that you write {languages.in_words(proposed)}. That takes a larger model.")
    while True:
        answer = talk.ask(f"Which languages should it read? [{proposed}]")
        try:
            return Languages.named(answer) if answer.lower() not in ("", "y", "yes") else proposed
        except UsageError as error:
            terminal.warn(f"  {error}")


def _proposed(ctx: Context, hosts: list[Host], folder: Path | None) -> Languages:
    """A palace that holds text was set up before, so its locale is not brought up again."""
    held = passages.sample(ctx.db, ctx.scope, _TEXTS)
    sources = (held, islice(prose_in(folder), _TEXTS) if folder else [], _prompts(hosts))
    codes = [code for texts in sources for code in languages_of(texts).codes]
    codes += [] if held else filter(is_known, [environment.locale_language()])
    own = ctx.languages.codes
    return Languages((*dict.fromkeys(code for code in codes if code not in (*own, "en")), *own))


def _prompts(hosts: list[Host]) -> Iterator[str]:
    for path in chain.from_iterable(host.sessions()[-_SESSIONS:] for host in hosts):
        with suppress(PalaceError):  # the import says what is wrong with it
            for exchange in islice(exchanges_in(Source(path)), _PROMPTS_OF_EACH):
                yield exchange.opening.text
