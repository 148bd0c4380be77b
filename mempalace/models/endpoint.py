"""One request to an OpenAI-compatible endpoint."""

import time
from typing import Any

from mempalace.errors import PalaceError
from mempalace.records import Json

_ATTEMPTS = 3
_LONGEST_WAIT_SECONDS = 20


def post(url: str, key: str | None, body: Json, *, timeout: float) -> Any:
    """The reply's JSON. A server that says it is busy is asked again."""
    import httpx2

    headers = {"Authorization": f"Bearer {key}"} if key else {}
    try:
        for attempt in range(1, _ATTEMPTS + 1):
            response = httpx2.post(url, json=body, headers=headers, timeout=timeout)
            if response.status_code not in (429, 502, 503) or attempt == _ATTEMPTS:
                break
            asked = response.headers.get("Retry-After", "")
            time.sleep(min(int(asked) if asked.isdecimal() else attempt, _LONGEST_WAIT_SECONDS))
        if response.is_success:
            return response.json()
        problem = f"answered {response.status_code} {response.reason_phrase}"
    except httpx2.TimeoutException:
        problem = f"did not answer within {timeout:g} seconds"
    except (httpx2.HTTPError, httpx2.InvalidURL) as error:
        problem = f"cannot be reached ({type(error).__name__})"
    except ValueError:
        problem = "did not answer in JSON"
    raise PalaceError(f"{url} {problem}.", "Check that it is running, and its url, model and api_key.")
