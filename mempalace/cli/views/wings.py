"""A renamed wing in a terminal."""

from rich.text import Text

from mempalace.cli.views import Lines, notices, view
from mempalace.language.plurals import counted
from mempalace.records import Json


@view("rename_wing")
def _renamed(result: Json) -> Lines:
    moved = ", ".join(counted(result[f"{kind}s"], kind) for kind in ("drawer", "fact", "tunnel"))
    yield f"{result['wing']} is now {'part of ' if result['merged'] else ''}{result['to']}: {moved}."
    if result["tokens"]:
        yield Text(f"These tokens now reach all of {result['to']}: {', '.join(result['tokens'])}.", "yellow")
    yield from notices(result, "dim")
