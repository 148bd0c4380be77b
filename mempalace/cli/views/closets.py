"""Closets in a terminal."""

from rich.text import Text

from mempalace.cli.views import Lines, view
from mempalace.language.plurals import counted
from mempalace.records import Json


@view("closets")
def _closets(result: Json) -> Lines:
    for closet in result["closets"]:
        place = f"{closet['date']}  {closet['wing']}  "
        yield Text.assemble((place, "bold cyan"), (closet.get("source_file", closet["drawer_id"]), "dim"))
        yield from (f"  {line.strip(' |')}" for line in closet["lines"])
        if closet.get("rewritten") is False:
            yield Text("  Not rewritten: the model gave no usable line, or the drawer changed.", "yellow")
    yield result.get("hint") or f"{len(result['closets'])} of {counted(result['total'], 'drawer')}."
