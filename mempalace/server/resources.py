"""Wake-up and days as MCP resources, and the prompts. They go through the tools, and so through the gate."""

from collections.abc import Awaitable, Callable
from typing import Any
from urllib.parse import unquote

import mcp.types as types
from mcp.server.context import ServerRequestContext
from mcp.shared.exceptions import MCPError

from mempalace.errors import PalaceError
from mempalace.instructions import TIDYING

Request = ServerRequestContext[Any, Any]
Call = Callable[[Request, str, dict[str, Any]], Awaitable[Any]]

_WAKE_UP = "mempalace://wake-up"
_DAY = "mempalace://day/"
_MARKDOWN = "text/markdown"
_PROMPTS = {
    "recall": (
        "Answer a question from memory, with dates and quotations.",
        types.PromptArgument(name="question", description="What you want to know.", required=True),
        "Answer from memory alone. Call mempalace_search, keeping any date in the query, and mempalace_history "
        "if a value may have changed. Quote the drawers with their dates, and check your draft with "
        "mempalace_verify. If there is no evidence, say so.\n\nThe question: ",
    ),
    "save": (
        "File what is worth keeping from this conversation.",
        types.PromptArgument(name="focus", description="What matters most.", required=False),
        "File this conversation's decisions, figures and preferences with mempalace_add_drawer, word for word, "
        "each under the day that it is about, with `pin` for a standing rule, a to-do or an appointment, and "
        "`replaces` where it changes an earlier drawer. Record lasting facts with mempalace_kg_add, or with "
        "mempalace_kg_supersede where one has changed. End with a short mempalace_diary_write.\n\n",
    ),
    "tidy": (
        "Read the drawers that no model has read, and pin what changed, the rules and the to-dos.",
        types.PromptArgument(name="wing", description="Only this person or project.", required=False),
        f"{TIDYING}\n\n",
    ),
}


class Resources:
    def __init__(self, call: Call) -> None:
        self._call = call

    async def list_resources(self, *_: object) -> types.ListResourcesResult:
        wake_up = types.Resource(
            uri=_WAKE_UP, name="wake-up", description="Where things stand.", mime_type=_MARKDOWN
        )
        return types.ListResourcesResult(resources=[wake_up])

    async def list_templates(self, *_: object) -> types.ListResourceTemplatesResult:
        day = types.ResourceTemplate(
            uri_template=_DAY + "{date}", name="day", description="One day's rollup.", mime_type=_MARKDOWN
        )
        return types.ListResourceTemplatesResult(resource_templates=[day])

    async def read(
        self, request: Request, params: types.ReadResourceRequestParams
    ) -> types.ReadResourceResult:
        try:
            if params.uri == _WAKE_UP:
                text = (await self._call(request, "mempalace_wake_up", {}))["text"]
            elif params.uri.startswith(_DAY):
                date = unquote(params.uri.removeprefix(_DAY))
                text = _page(await self._call(request, "mempalace_read_day", {"date": date}))
            else:
                raise PalaceError("There is no such resource.", f"There are {_WAKE_UP} and {_DAY}2026-03-14.")
        except PalaceError as error:
            raise MCPError(types.INVALID_PARAMS, str(error)) from None
        contents = types.TextResourceContents(uri=params.uri, text=text, mime_type=_MARKDOWN)
        return types.ReadResourceResult(contents=[contents])


async def list_prompts(*_: object) -> types.ListPromptsResult:
    prompts = [
        types.Prompt(name=name, description=description, arguments=[argument])
        for name, (description, argument, _) in _PROMPTS.items()
    ]
    return types.ListPromptsResult(prompts=prompts)


async def get_prompt(_: Request, params: types.GetPromptRequestParams) -> types.GetPromptResult:
    if params.name not in _PROMPTS:
        raise MCPError(types.INVALID_PARAMS, f"The prompts are: {', '.join(_PROMPTS)}.")
    description, argument, opening = _PROMPTS[params.name]
    given = (params.arguments or {}).get(argument.name, "")
    if argument.required and not given:
        raise MCPError(types.INVALID_PARAMS, f"The argument {argument.name} is missing.")
    if given and params.name == "tidy":
        given = f"Pass this as `wing`: {given}"
    content = types.TextContent(type="text", text=(opening + given).strip())
    return types.GetPromptResult(
        description=description, messages=[types.PromptMessage(role="user", content=content)]
    )


def _page(result: dict[str, Any]) -> str:
    parts = [
        f"# {day['date']}, {one['wing']}\n\n{one['text']}" for day in result["days"] for one in day["drawers"]
    ]
    more = "There is more: call mempalace_read_day." if result["next_cursor"] else None
    return "\n\n".join([*parts, *filter(None, [result.get("hint"), more])])
