"""An answer in a terminal, or the evidence where there is none."""

from rich.text import Text

from mempalace.cli.views import Lines, view, view_of
from mempalace.records import Json


@view("ask")
def _answer(result: Json) -> Lines:
    if result["answer"]:
        yield result["answer"] + "\n"
        for citation in result["citations"]:
            place = f"[{citation['number']}] {citation['date']}"
            yield Text.assemble((place, "bold cyan"), f"  {citation['drawer_id'] or 'a fact'}")
            yield f"    {citation['quote']}"
        return
    if refusal := result.get("refusal"):
        yield Text(refusal, "bold yellow")
        yield Text(result["reason"] + "\n", "dim")
    yield from view_of("search")(result)
