"""Asking the person, through the host, before an agent erases anything.

Up to protocol 2025-11-25 the server sends a request of its own in the middle of the call. From 2026-07-28 it
answers the call with its question, and the host calls again with the reply.
"""

from collections.abc import Awaitable, Callable
from typing import TYPE_CHECKING, Any

import mcp.types as types
from mcp.shared.exceptions import MCPError
from mcp_types.version import is_version_at_least

from mempalace.errors import PalaceError
from mempalace.language.plurals import amounts
from mempalace.records import Json
from mempalace.server.resources import Request

if TYPE_CHECKING:
    from mempalace.context import Context

Forget = Callable[[Json, bool], Awaitable[Any]]
"""Takes the arguments, and whether a person has agreed."""

_CALLS_AGAIN_SINCE = "2026-07-28"
_ITEMS_SHOWN = 8
_KEY = "erase"
# The preview of a team server of version 1.0 has none.
_NO_TOKEN = "no token"
# A box to tick, since a host that runs unattended may accept a form that has no fields.
_FORM = {
    "type": "object",
    "properties": {_KEY: {"type": "boolean", "title": "Erase this for good", "default": False}},
    "required": [_KEY],
}


async def forget(request: Request, call: types.CallToolRequestParams, ctx: "Context", run: Forget) -> Any:
    """The tool's result, or the question for a host that will call again."""
    from mempalace.ops.registry import operations

    arguments = call.arguments or {}
    # A bridge learns from the preview whether its team server wants a person.
    may_need_person = (ctx.settings.confirm_forget or ctx.url) and not (ctx.is_person or ctx.read_only)
    if not may_need_person or operations()["forget"].arguments.read(arguments).get("dry_run", True):
        return await run(arguments, False)
    if call.request_state and (answer := (call.input_responses or {}).get(_KEY)):
        _require_consent(answer)
        shown = {} if call.request_state == _NO_TOKEN else {"token": call.request_state}
        return await run(arguments | shown, True)

    preview = await run({**arguments, "dry_run": True}, False)
    if not (ctx.settings.confirm_forget or preview.get("needs_person")):
        return await run(arguments, False)
    if "token" in preview:
        arguments = {**arguments, "token": preview["token"]}
    if not preview["counts"]:
        return await run(arguments, False)
    if not request.session.check_client_capability(_forms()):
        raise _cannot_ask("this host cannot ask them, or cannot over this connection")
    if is_version_at_least(request.protocol_version, _CALLS_AGAIN_SINCE):
        form = types.ElicitRequestFormParams(message=_question(preview), requested_schema=_FORM)
        asked: types.InputRequests = {_KEY: types.ElicitRequest(params=form)}
        return types.InputRequiredResult(input_requests=asked, request_state=preview.get("token", _NO_TOKEN))
    try:
        _require_consent(await request.session.elicit_form(_question(preview), _FORM, request.request_id))
    except MCPError as error:
        raise _cannot_ask(f"the host could not ask them ({error})") from error
    return await run(arguments, True)


def _forms() -> types.ClientCapabilities:
    elicitation = types.ElicitationCapability(form=types.FormElicitationCapability())
    return types.ClientCapabilities(elicitation=elicitation)


def _question(preview: Json) -> str:
    items = [*preview["matches"], *preview["related"]]
    lines = [f"An agent wants to erase {amounts(preview['counts'])} from your memory, for good.", ""]
    for item in items[:_ITEMS_SHOWN]:
        size = f"{item['characters']:,} characters" if "characters" in item else None
        about = ", ".join(
            filter(None, (item["kind"].replace("_", " "), item["wing"], item.get("date"), size))
        )
        lines.append(f"- {about}: {item['text']}")
    if more := len(items[_ITEMS_SHOWN:]) + preview.get("not_shown", 0):
        lines.append(f"- And {more:,} more.")
    if "backups" in preview:
        lines += ["", "The automatic backups are cleared too, at once."]
    # Stored text must not redraw a terminal, or pass for part of the question.
    return "\n".join("".join(c if c.isprintable() else " " for c in line) for line in lines)


def _require_consent(answer: object) -> None:
    is_accepted = isinstance(answer, types.ElicitResult) and answer.action == "accept"
    if not (is_accepted and (getattr(answer, "content", None) or {}).get(_KEY) is True):
        raise PalaceError("Nothing was erased: the user did not agree.", "Do not try again unless they ask.")


def _cannot_ask(cause: str) -> PalaceError:
    return PalaceError(
        f"Nothing was erased: confirm_forget wants the user to agree, and {cause}.",
        "Have them run `mempalace forget` at a terminal, or forget it in `mempalace ui`.",
    )
