"""Running an operation for a plain HTTP request, as the viewer and the routes beside `/mcp` do."""

import json
import logging
from collections.abc import Callable
from typing import Any

from starlette.responses import Response

from mempalace.errors import PalaceError, UsageError
from mempalace.records import Json

_log = logging.getLogger(__name__)


def answer(name: str, run: Callable[[Json], Any], body: bytes) -> Response:
    """It blocks, so call it in a thread."""
    try:
        return _json(200, run(_arguments(body)))
    except PalaceError as error:
        return _json(error.status, error.report())
    except Exception as error:
        _log.exception("%s failed", name)
        return refusal(
            500, f"Unexpected {type(error).__name__}.", "Run `mempalace doctor` where it is served."
        )


def refusal(status: int, message: str, hint: str, headers: dict[str, str] | None = None) -> Response:
    return _json(status, PalaceError(message, hint).report(), headers)


def _arguments(body: bytes) -> Json:
    try:
        arguments = json.loads(body)
    except (ValueError, RecursionError):
        arguments = None
    if not isinstance(arguments, dict):
        raise UsageError("The request is not a JSON object.", "Send the operation's arguments by name.")
    return arguments


def _json(status: int, result: Any, headers: dict[str, str] | None = None) -> Response:
    # An echoed argument may hold a lone surrogate, which becomes its JSON escape.
    text = json.dumps(result, ensure_ascii=False, separators=(",", ":")).encode(errors="backslashreplace")
    return Response(text, status, headers, "application/json")
