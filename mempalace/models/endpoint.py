"""One request to an OpenAI-compatible endpoint."""

import re
import time
from email.utils import parsedate_to_datetime
from functools import cache
from typing import TYPE_CHECKING, Any
from urllib.parse import urlsplit

from mempalace.errors import PalaceError
from mempalace.masking import mask
from mempalace.records import Json

if TYPE_CHECKING:
    from ssl import SSLContext

    from httpx2 import Response

_ATTEMPTS = 3
_BUSY = (408, 429, 500, 502, 503, 504)
_LONGEST_WAIT_SECONDS = 20
_THIS_MACHINE = ("localhost", "127.0.0.1", "::1")
# No status says it: llama.cpp answers 500, and Ollama, vLLM and OpenAI 400.
_TOO_LONG = re.compile(r"too (large|long|big)|(context|input) (length|size)", re.IGNORECASE)


class TooLongError(PalaceError):
    """The server would take a shorter request."""


def post(url: str, key: str | None, body: Json, *, timeout: float) -> Any:
    """The reply's JSON. A server that says it is busy is asked again."""
    import httpx2

    kind = PalaceError
    try:
        response = _send(url, key, body, timeout)
        if response.is_success:
            return response.json()
        problem = f"answered {response.status_code} {response.reason_phrase}{_explanation(response, key)}"
        kind = TooLongError if _is_too_long(response) else PalaceError
    except httpx2.TimeoutException:
        problem = f"did not answer within {timeout:g} seconds"
    except (httpx2.HTTPError, httpx2.InvalidURL, UnicodeEncodeError) as error:
        problem = f"cannot be reached ({type(error).__name__})"
    except ValueError:
        problem = "did not answer in JSON"
    raise kind(f"{mask(url)[0]} {problem}.", "Check that it is running, and its url, model and api_key.")


def _send(url: str, key: str | None, body: Json, timeout: float) -> "Response":
    import httpx2

    headers = {"Authorization": f"Bearer {key.strip()}"} if key else {}
    # Memories meant for a model on this machine must not leave it by way of a proxy.
    trusts_variables = urlsplit(url).hostname not in _THIS_MACHINE
    for attempt in range(1, _ATTEMPTS + 1):
        response = httpx2.post(
            url,
            json=body,
            headers=headers,
            timeout=timeout,
            trust_env=trusts_variables,
            verify=_certificates(trusts_variables),
        )
        if response.status_code not in _BUSY or _is_too_long(response) or attempt == _ATTEMPTS:
            break
        time.sleep(min(_seconds_asked(response, otherwise=attempt), _LONGEST_WAIT_SECONDS))
    return response


def _is_too_long(response: "Response") -> bool:
    status = response.status_code
    return status == 413 or (status in (400, 422, 500) and bool(_TOO_LONG.search(response.text)))


def _seconds_asked(response: "Response", otherwise: float) -> float:
    """`Retry-After` is a number of seconds, or a date."""
    asked = response.headers.get("Retry-After", "")
    try:
        return (
            float(asked)
            if asked.isdecimal()
            else max(parsedate_to_datetime(asked).timestamp() - time.time(), 0)
        )
    except (ValueError, OverflowError):
        return otherwise


@cache
def _certificates(trusts_variables: bool) -> "SSLContext":
    """Loading them takes longer than a request to a model on this machine."""
    import httpx2

    return httpx2.create_ssl_context(trust_env=trusts_variables)


def _explanation(response: "Response", key: str | None) -> str:
    """The server's own words, such as that it has no such model. Some repeat the key in them."""
    try:
        error = response.json()["error"]
        words = str(error["message"] if isinstance(error, dict) else error)
    except (ValueError, KeyError, TypeError):
        return ""
    return f": {(words.replace(key.strip(), '…') if key else words)[:300].rstrip('. ')}"
