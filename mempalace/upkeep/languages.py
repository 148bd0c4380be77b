"""Changing a palace's languages, and noticing that it should be done."""

from mempalace.config import DEFAULT_MODEL
from mempalace.context import Context
from mempalace.language.identifying import languages_of
from mempalace.language.language import language
from mempalace.language.languages import Languages
from mempalace.store import passages, readings, vectors
from mempalace.store.database import record_languages
from mempalace.upkeep.findings import Finding

_SAMPLE = 40


def change(ctx: Context, languages: Languages) -> None:
    """Every process follows at once. Chores then read the drawers again, and make any vectors that it needs."""
    with ctx.db.transaction() as connection:
        record_languages(connection, languages)
        readings.forget_all(ctx.db)
        if vectors.embedder(ctx.db) not in (None, ctx.indexer.identity):
            vectors.change_model(ctx.db, ctx.indexer.identity)


def in_words(languages: Languages) -> str:
    return " and ".join(language(code).name for code in languages.codes)


def command_for(ctx: Context, languages: Languages) -> str:
    where = f' --palace "{ctx.settings.palace}"' if ctx.settings.palace_path else ""
    return f"mempalace{where} reindex --language {languages}"


def examine(ctx: Context) -> Finding:
    own, asked = ctx.languages, ctx.settings.language
    found = languages_of(passages.sample(ctx.db, ctx.scope, _SAMPLE))
    if missing := tuple(code for code in found.codes if code not in (*own.codes, "en")):
        return Finding(
            "warning",
            f"Much of the text is in {in_words(Languages(missing))}, and this palace reads {in_words(own)}.",
            f"Run `{command_for(ctx, Languages(missing + own.codes))}`.",
        )
    if asked and set(asked) != set(own.codes):
        return Finding(
            "warning",
            f"The setting `language` is {','.join(asked)}, but this palace was made for {own}.",
            f"To change it, run `{command_for(ctx, Languages(asked))}`.",
        )
    if not own.are_english and ctx.indexer.model.model == DEFAULT_MODEL:
        return Finding(
            "warning",
            f"This palace reads {in_words(own)}, but the setting `embedder` keeps it on the English model.",
            f"Remove that setting, and run `{command_for(ctx, own)}`.",
        )
    return Finding("ok", f"This palace reads {in_words(own)}.")
