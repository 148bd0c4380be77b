"""Hits and days in a terminal."""

from rich.text import Text

from mempalace.cli.views import Lines, view
from mempalace.language.plurals import counted
from mempalace.records import Json


@view("search")
def _hits(result: Json) -> Lines:
    if read := result.get("dates_read"):
        yield Text(f"{read}\n", "dim")
    for hit in result["results"]:
        date = hit["date"] + (" (guessed)" if hit.get("date_guessed") else "")
        place = [hit["wing"], hit["room"] != hit["date"] and hit["room"], hit.get("heading")]
        yield Text.assemble(
            (f"{date}  {' / '.join(filter(None, place))}", "bold cyan"), f"  {hit['drawer_id']}"
        )
        yield hit["text"]
        yield from _notes(hit)
        yield ""
    for fact in result.get("facts", []):
        yield f"Fact: {fact['subject']} → {fact['predicate']} → {fact['object']}"
    if result["evidence"] != "strong":
        yield Text("No evidence." if result["evidence"] == "none" else "The evidence is weak.", "bold yellow")
    if hint := result.get("hint"):
        yield Text(hint.replace("Say that you have no record, or try", "Try"), "dim")


def _notes(hit: Json) -> Lines:
    if also := hit.get("also_on"):
        yield Text(f"Said on {counted(also['days'], 'day')}, from {also['first']} to {also['last']}.", "dim")
    for revised in filter(None, [hit.get("revised"), *hit.get("also_revised", [])]):
        steps = [
            f"{' to '.join(one['values'])} on {one['date']}"
            for one in (revised, revised.get("latest"))
            if one
        ]
        yield Text(f"Revised: {' to '.join(revised['was'])} became {', and last '.join(steps)}.", "yellow")
    if later := hit.get("later"):
        yield Text("Said later, perhaps of the same thing. If so, the newest holds:", "yellow")
        for one in later:
            yield Text.assemble((f"  {one['date']}  ", "cyan"), " ".join(one["text"].split()))
    if hit.get("file_exists") is False:
        yield Text("The file is no longer there.", "yellow")
    if explained := hit.get("explain"):
        yield Text(", ".join(f"{name} {part:+.2f}" for name, part in explained.items()), "dim")


@view("read_day")
def _days(result: Json) -> Lines:
    for day in result["days"]:
        for drawer in day["drawers"]:
            yield Text.assemble((f"{day['date']}  {drawer['wing']}", "bold cyan"), f"  {drawer['drawer_id']}")
            yield drawer["text"] + "\n"
    if left_out := result.get("left_out"):
        yield Text(f"{counted(left_out, 'character')} left out. A larger --budget shows more.", "dim")
    elif hint := result.get("hint"):
        yield hint
    if result["next_cursor"]:
        yield Text(f"More with --cursor {result['next_cursor']}", "dim")


@view("wake_up")
def _text(result: Json) -> Lines:
    yield result["text"]
