"""The registry of operations, and the one gate that every caller passes."""

import inspect
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cache, cached_property
from typing import Any, TypedDict, TypeVar, Unpack

from mempalace.context import Context
from mempalace.discovery import modules_of
from mempalace.drawers import skimming
from mempalace.errors import PalaceError, about_a_file
from mempalace.ops.arguments import Arguments

Function = TypeVar("Function", bound=Callable[..., Any])
IF_ALLOWED = "if allowed"
"""For an operation that reads, and also keeps a note of that unless the caller is read-only."""
_declared: dict[str, "Operation"] = {}


@dataclass(frozen=True)
class Operation:
    """A function that takes a `Context` and returns JSON. Its docstring is read by people and by models."""

    function: Callable[..., Any]
    writes: bool | str = False
    """Whether it changes memory, the name of the switch that makes it do so, or `IF_ALLOWED`."""
    destroys: bool = False
    """It may delete or overwrite something, so that a host should ask first."""
    idempotent: bool = False
    """It writes, but a repeat of the same call changes nothing more. `tests/server/test_hints.py` tries it."""
    open_world: bool = False
    """It brings in what lies outside the palace. Fetching a model does not count."""
    local: bool = False
    """It reaches this machine's files or settings, so remote callers are refused."""
    runs_here: bool = False
    """It runs on this machine even when the memories are on a team server."""
    whole_palace: bool = False
    """It sees or changes every wing, so a caller who is limited to some is refused."""
    waits_for_values: bool = True
    """It begins once long notes that were just filed have been read whole: see `drawers/skimming.py`."""
    tool: bool = True
    core: bool = False
    title: str | None = None
    """What a host calls the tool, where its name does not read well."""
    command: str | None = None
    """Its words on the command line, such as "kg add"."""
    positional: tuple[str, ...] = ()
    flags: Mapping[str, str] = field(default_factory=dict)
    """A second spelling for an argument's flag. One that ends in "-file" reads the argument from a file."""
    ignored: Mapping[str, str] = field(default_factory=dict)
    """MemPalace 3.x arguments that mean nothing here, with their JSON types."""

    @property
    def name(self) -> str:
        return self.function.__name__

    @property
    def description(self) -> str:
        prose = inspect.cleandoc(self.function.__doc__ or "").partition("\nArgs:\n")[0].strip()
        return re.sub(r"(?<!\n)\n(?!\n)", " ", prose)

    @property
    def summary(self) -> str:
        return self.description.partition("\n")[0]

    @cached_property
    def arguments(self) -> Arguments:
        return Arguments(self.function, self.ignored)

    def may_write(self, ctx: Context) -> bool:
        return bool(self.writes) and not ctx.read_only

    def is_offered_to(self, ctx: Context) -> bool:
        return not (ctx.read_only and self.writes is True) and not (ctx.is_remote and self.local)

    def __call__(self, ctx: Context, given: Mapping[str, Any]) -> Any:
        if ctx.is_remote and self.local:
            raise PalaceError(f"{self.name} is not offered to remote callers.", "Run it on the server.")
        if self.whole_palace and ctx.scope.wings is not None:
            raise PalaceError(
                f"{self.name} concerns the whole palace, and you see only some wings.",
                "Open it without a limit on wings.",
            )
        if self.writes is True:
            self._refuse_if_read_only(ctx)
        arguments = self.arguments.read(given)
        if isinstance(self.writes, str) and arguments.get(self.writes):
            self._refuse_if_read_only(ctx)
        if self.waits_for_values:
            skimming.wait(ctx)
        try:
            return self.function(ctx, **arguments)
        except OSError as error:
            if self.local and error.filename:  # only these take paths
                raise about_a_file(error) from error
            raise

    def _refuse_if_read_only(self, ctx: Context) -> None:
        if ctx.read_only:
            raise PalaceError(
                f"{self.name} would change memory, and this palace is open read-only.",
                "Open it without --read-only and MEMPALACE_MCP_READ_ONLY, or with a token that may write.",
            )


class _Traits(TypedDict, total=False):
    writes: bool | str
    destroys: bool
    idempotent: bool
    open_world: bool
    local: bool
    runs_here: bool
    whole_palace: bool
    waits_for_values: bool
    tool: bool
    core: bool
    title: str
    command: str
    positional: tuple[str, ...]
    flags: Mapping[str, str]
    ignored: Mapping[str, str]


def operation(**traits: Unpack[_Traits]) -> Callable[[Function], Function]:
    """Declare a function as an MCP tool, a command and a method of `Palace`."""

    def declare(function: Function) -> Function:
        declared = Operation(function, **traits)
        _declared[declared.name] = declared
        return function

    return declare


@cache
def operations() -> Mapping[str, Operation]:
    modules_of("mempalace.ops")
    return dict(sorted(_declared.items()))
