"""The agenda in a terminal."""

from rich.text import Text

from mempalace.cli.views import Lines, notices, view
from mempalace.records import Json


@view("agenda")
def _agenda(result: Json) -> Lines:
    items = [*result["upcoming"], *result["open"]]
    for title, key in (("Coming up", "upcoming"), ("Open", "open")):
        if result[key]:
            yield Text(title, "bold")
        for item in result[key]:
            yield from _item(item)
    if not items and "left_out" not in result:
        yield "Nothing is open or coming up."
    if any(item.get("proposed") for item in items):
        yield Text(
            "`mempalace confirm PIN_ID` accepts a proposal, and `mempalace unpin PIN_ID` rejects it.", "dim"
        )
    yield from notices(result)


def _item(item: Json) -> Lines:
    due = (f"{item['due']}, overdue  ", "bold red") if item.get("overdue") else None
    due = due or (f"{item['due']}  " if "due" in item else "", "bold cyan")
    yield Text.assemble("  ", due, " ".join(item["text"].split()))
    proposed = ", proposed" if item.get("proposed") else ""
    yield Text(f"    {item['wing']}, noted {item['date']}{proposed}  {item['pin_id']}", "dim")
