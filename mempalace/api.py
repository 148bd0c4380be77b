"""The Python API."""

import inspect
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any, Self

from mempalace.config import load_settings
from mempalace.errors import UsageError
from mempalace.ops import route
from mempalace.ops.registry import Operation, operations
from mempalace.upkeep import chores


class Palace:
    """A palace, with one method for each operation. They return what the tools return, and raise `PalaceError`.

    >>> with Palace("~/notes/palace") as palace:
    ...     palace.add_drawer(wing="home", content="The boiler was serviced.", date="2026-03-02")
    ...     palace.search("what happened on March 2?")

    Without a path it is the palace of the settings, which is the team server if they name one.
    """

    def __init__(
        self, path: str | Path | None = None, *, read_only: bool = False, wings: Iterable[str] | None = None
    ) -> None:
        settings = load_settings(path, read_only=read_only)
        wings = [wings] if isinstance(wings, str) else wings
        self._ctx = route.open_context(settings, "python", wings, is_named=bool(path))

    def close(self) -> None:
        self._ctx.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), *operations()]

    def __getattr__(self, name: str) -> Callable[..., Any]:
        if name.startswith("_") or name not in operations():
            raise AttributeError(f"Palace has no operation {name!r}")
        operation = operations()[name]

        def method(*values: Any, **named: Any) -> Any:
            # Only what the command line takes by position, so that arguments can be added anywhere.
            by_position = dict(zip(operation.positional, values, strict=False))
            if len(values) > len(by_position) or by_position.keys() & named.keys():
                raise UsageError(f"{name} takes {len(operation.positional)} by position.", "Name the others.")
            result = route.call(self._ctx, name, by_position | named)
            chores.wake(self._ctx)
            return result

        method.__name__, method.__doc__ = name, inspect.getdoc(operation.function)
        vars(method)["__signature__"] = _signature(operation)
        return method


def _signature(operation: Operation) -> inspect.Signature:
    """For `help` and for editors' completion."""
    declared = {one.name: one.replace(annotation=one.empty) for one in operation.arguments.parameters}
    leading = [declared.pop(name) for name in operation.positional]
    return inspect.Signature([*leading, *(one.replace(kind=one.KEYWORD_ONLY) for one in declared.values())])
