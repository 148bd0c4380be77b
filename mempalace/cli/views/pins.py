"""Pins in a terminal."""

from rich.text import Text

from mempalace.cli.views import Lines, view
from mempalace.language.plurals import counted
from mempalace.records import Json


@view("pin", "confirm_pin")
def _pinned(result: Json) -> Lines:
    yield from _pin(result)
    if result.get("noop"):
        yield "It was so already."


@view("unpin")
def _unpinned(result: Json) -> Lines:
    yield f"Removed {result['pin_id']}. Its drawer stays."


@view("finish_todo")
def _finished(result: Json) -> Lines:
    yield f"Ticked off. The note that says so is {result['drawer_id']}."


@view("mark_unrelated")
def _separated(result: Json) -> Lines:
    yield "They were marked as unrelated already." if result.get("noop") else "Marked as unrelated."


@view("list_pins")
def _pins(result: Json) -> Lines:
    for pin in result["pins"]:
        yield from _pin(pin)
    yield result.get("hint") or f"{len(result['pins'])} of {counted(result['total'], 'pin')}."
    if any(pin["by"] == "rule" for pin in result["pins"]):
        yield Text(
            "`mempalace confirm PIN_ID` accepts a proposal, and `mempalace unpin PIN_ID` rejects it.", "dim"
        )


def _pin(pin: Json) -> Lines:
    marks = [pin["kind"], "proposed" if pin["by"] == "rule" else f"by {pin['by']}"]
    marks += [f"due {pin['due']}"] if "due" in pin else []
    marks += [mark for mark in ("everywhere", "ended") if pin.get(mark)]
    yield Text.assemble(
        (f"{pin['date']}  {pin['wing']}  ", "bold cyan"), ", ".join(marks), (f"  {pin['pin_id']}", "dim")
    )
    yield Text(f"  {' '.join(pin['quote'].split())}", "dim" if pin.get("ended") else "")
    if earlier := pin.get("replaces"):
        verb = "Ends" if pin["kind"] == "done" else "Replaces"
        yield Text(f"  {verb}, of {earlier['date']}: {' '.join(earlier['quote'].split())}", "dim")
