"""The registry, served over MCP."""

import json
import logging
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any

import anyio
import mcp.types as types
from mcp.server.lowlevel import Server

from mempalace import __version__
from mempalace.errors import STATUS_KEY, PalaceError
from mempalace.instructions import PROTOCOL
from mempalace.server import elicitation
from mempalace.server.resources import Request, Resources, get_prompt, list_prompts
from mempalace.server.watching import Watch

if TYPE_CHECKING:
    from mempalace.context import Context
    from mempalace.ops.registry import Operation

ContextOf = Callable[[Request], "Context"]

ALWAYS_LOADED = {"anthropic/alwaysLoad": True}
"""Claude Code hides every other tool until the model has searched for it."""

_log = logging.getLogger(__name__)
_PREFIX = "mempalace_"
# Enough that calls which wait, such as event_wait, leave threads for the rest.
_THREADS = 256


def build_server(context_of: ContextOf, *, core_only: bool, only: tuple[str, ...] = ()) -> Server[Any]:
    """`context_of` says who is calling. It runs in a worker thread. `only` names the few tools of one job."""
    tools = Tools(context_of, core_only, only)
    resources = Resources(tools.call)
    return Server(
        "mempalace",
        version=__version__,
        instructions=None if only else PROTOCOL,
        on_list_tools=tools.list_tools,
        on_call_tool=tools.call_tool,
        on_list_resources=resources.list_resources,
        on_list_resource_templates=resources.list_templates,
        on_read_resource=resources.read,
        on_list_prompts=list_prompts,
        on_get_prompt=get_prompt,
    )


class Tools:
    def __init__(self, context_of: ContextOf, core_only: bool, only: tuple[str, ...] = ()) -> None:
        self._context_of = context_of
        self._core_only = core_only
        self._only = only
        self._threads = anyio.CapacityLimiter(_THREADS)

    async def list_tools(self, request: Request, _: object) -> types.ListToolsResult:
        def offered() -> types.ListToolsResult:
            ctx = self._context_of(request)
            if ctx.url and not self._only:
                # A host that starts offline still gets its tools, and each call says what is wrong.
                with suppress(PalaceError):
                    listed = ctx.server(core_only=self._core_only).request("tools/list", {})
                    return types.ListToolsResult.model_validate(listed)
                ctx = replace(ctx, is_remote=True)
            tools = (one for one in self._operations.values() if one.is_offered_to(ctx))
            return types.ListToolsResult(tools=[self._tool(ctx, one) for one in tools])

        result: types.ListToolsResult = await self.in_thread(offered)
        return result

    async def call_tool(
        self, request: Request, call: types.CallToolRequestParams
    ) -> types.CallToolResult | types.InputRequiredResult:
        run = partial(self.call, request, call.name, watch=Watch(request))
        try:
            if call.name == f"{_PREFIX}forget":
                ctx = await self.in_thread(partial(self._context_of, request))
                outcome = await elicitation.forget(request, call, ctx, run)
                return outcome if isinstance(outcome, types.InputRequiredResult) else _result(outcome)
            return _result(await run(call.arguments or {}))
        except PalaceError as error:
            failure = error
        except Exception as error:
            _log.exception("%s failed", call.name)
            failure = PalaceError(f"Unexpected {type(error).__name__}.", "Run `mempalace doctor`.")
        return _result(failure.report(), is_error=True, _meta={STATUS_KEY: failure.status})

    async def call(
        self,
        request: Request,
        name: str,
        arguments: dict[str, Any],
        confirmed: bool = False,
        watch: Watch | None = None,
    ) -> Any:
        """It is `confirmed` if a person has answered for it."""
        watch = watch or Watch(request)
        work = partial(self.run, request, name, arguments, confirmed, watch)
        return await watch.over(partial(self.in_thread, work))

    async def in_thread(self, work: Callable[[], Any]) -> Any:
        return await anyio.to_thread.run_sync(work, abandon_on_cancel=True, limiter=self._threads)

    def run(
        self, request: Request, name: str, arguments: dict[str, Any], confirmed: bool, watch: Watch
    ) -> Any:
        from mempalace.ops import route
        from mempalace.upkeep import chores

        ctx = replace(self._context_of(request), progress=watch.note)
        ctx = replace(ctx, is_person=ctx.is_person or confirmed)
        if not ctx.url:  # a team server keeps the time itself
            watch.limit()
        operation = self._operations.get(name)
        if operation is None and ctx.url and not self._only:  # a newer server has more tools
            return ctx.server(core_only=self._core_only).call(name.removeprefix(_PREFIX), arguments)
        if operation is None:
            more = " More are offered with --tools all." if self._core_only else ""
            raise PalaceError(f"There is no tool {name[:80]!r}.", f"tools/list shows them.{more}")
        result = route.call(ctx, operation.name, arguments)
        # After reads too: another process may have filed drawers and left.
        chores.wake(ctx)
        return result

    @cached_property
    def _operations(self) -> "dict[str, Operation]":
        # Imported late, so that the handshake waits for none of it.
        from mempalace.ops.registry import operations

        tools = (one for one in operations().values() if one.tool and (one.core or not self._core_only))
        return {_PREFIX + one.name: one for one in tools if not self._only or one.name in self._only}

    def _tool(self, ctx: "Context", operation: "Operation") -> types.Tool:
        writes = operation.may_write(ctx)
        title = operation.title or operation.name.replace("_", " ").capitalize()
        # All four, since a host takes a missing one for the worst.
        hints = types.ToolAnnotations(
            read_only_hint=not writes,
            destructive_hint=writes and operation.destroys,
            idempotent_hint=not writes or operation.idempotent,
            open_world_hint=operation.open_world,
            title=None if self._core_only else title,  # where older hosts look, if there is room
        )
        return types.Tool(
            name=_PREFIX + operation.name,
            title=title,
            description=operation.description,
            input_schema=operation.arguments.schema(terse=self._core_only),
            annotations=hints,
            _meta=ALWAYS_LOADED if operation.name in ("search", *self._only) else None,
        )


def _result(value: Any, **more: Any) -> types.CallToolResult:
    # A lone surrogate in a reply would end the SDK's writer.
    text = json.dumps(value, ensure_ascii=False, separators=(",", ":")).encode(errors="replace").decode()
    return types.CallToolResult(content=[types.TextContent(type="text", text=text)], **more)
