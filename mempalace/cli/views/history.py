"""A history in a terminal."""

from rich.text import Text

from mempalace.cli.views import Lines, notices, view
from mempalace.records import Json


@view("history")
def _history(result: Json) -> Lines:
    for version in result["versions"]:
        days = dict.fromkeys([version["first_seen"], version["last_seen"]])
        yield Text.assemble((" to ".join(days), "bold cyan"), "  ", (" to ".join(version["values"]), "bold"))
        yield f"  {version['quote']}"
    if mentions := result.get("mentions"):
        yield Text("These may bear on it too:", "dim")
        for mention in mentions:
            yield Text.assemble("  ", (mention["date"], "cyan"), "  ", " ".join(mention["text"].split()))
    for fact in result.get("facts", []):
        held = f"{fact['valid_from'] or '…'} to {fact['valid_to'] or 'now'}"
        yield f"Fact, {held}: {fact['subject']} → {fact['predicate']} → {fact['object']}"
    for other in result.get("related", []):
        yield Text(f"Something else fits too, on {other['date']}: {other['quote']}", "dim")
    yield from notices(result, "dim")
