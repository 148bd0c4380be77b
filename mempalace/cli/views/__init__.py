"""How results read in a terminal. An operation without a view is shown as an outline of its JSON."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any

from rich.console import RenderableType
from rich.table import Table
from rich.text import Text

from mempalace.discovery import modules_of
from mempalace.language.plurals import counted

Lines = Iterable[RenderableType]
View = Callable[[Any], Lines]
_views: dict[str, View] = {}


def view(*operations: str) -> Callable[[View], View]:
    """Declare how these operations' results are shown. Control characters are already taken out."""

    def declare(function: View) -> View:
        _views.update(dict.fromkeys(operations, function))
        return function

    return declare


def view_of(operation: str) -> View:
    modules_of(__name__)
    return _views.get(operation, outline)


def table(rows: Iterable[Iterable[object]], *headers: str) -> Table:
    grid = Table(box=None, pad_edge=False, show_header=bool(headers))
    for header in headers:
        grid.add_column(header, overflow="fold")
    for row in rows:
        grid.add_row(*(Text("" if cell is None else str(cell)) for cell in row))
    return grid


def instant(timestamp: str) -> str:
    """To the second."""
    return f"{timestamp[:19]}Z"


def notices(result: Mapping[str, Any], hint_style: str = "yellow") -> Lines:
    """What any result may carry: the secrets that were masked, and a hint."""
    if masked := result.get("masked"):
        yield Text(f"Masked {counted(len(masked), 'secret')}: {', '.join(masked)}.", "yellow")
    if hint := result.get("hint"):
        yield Text(hint, hint_style)


def outline(result: Any, indent: str = "") -> Iterator[Text]:
    if result in ([], {}):
        yield Text(f"{indent}none", "dim")
    entries = result.items() if isinstance(result, dict) else enumerate(result, 1)
    for key, value in entries:
        if key == "success" or value is None:
            continue
        label = Text(f"{indent}{key}: ", "bold")
        if value and isinstance(value, list) and all(isinstance(item, str) for item in value):
            yield Text.assemble(label, ", ".join(value))
        elif value and isinstance(value, dict | list):
            yield label
            yield from outline(value, indent + "  ")
        else:
            yield Text.assemble(label, "none" if value in ([], {}) else str(value))
