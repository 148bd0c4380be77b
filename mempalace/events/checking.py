"""What an event or an artifact must pass before it is stored: its limits, its wing, and no secret."""

import datetime as dt
import json
import re
from dataclasses import replace
from typing import Any

from mempalace.context import Context
from mempalace.drawers import filing
from mempalace.errors import PalaceError, UsageError
from mempalace.masking import mask
from mempalace.records import Json
from mempalace.store.log_records import Artifact, Event

_MAX_BYTES = {"body": 256 * 2**10, "metadata": 64 * 2**10, "content": 4 * 2**20}
_TYPE = re.compile(r"[a-z0-9][a-z0-9._-]{0,63}")
_EVENT_NAMES = (
    *("id", "origin_replica", "hlc", "stream", "room", "topic", "from_agent", "to_agent"),
    *("correlation_id", "branch", "base_commit", "status"),
)
_MOST_ARTIFACTS = 100


def checked_event(ctx: Context, event: Event) -> tuple[Event, list[str]]:
    """The event as it is stored, and the kinds of secret that were masked in it."""
    kind = event.type.strip().lower()
    if not _TYPE.fullmatch(kind):
        raise UsageError(
            f"{event.type[:70]!r} cannot be a type.", "Use up to 64 of a-z 0-9 . _ -, as in build.done."
        )
    if len(event.artifact_ids) > _MOST_ARTIFACTS:
        raise UsageError("The event names too many artifacts.", f"The limit is {_MOST_ARTIFACTS}.")
    _within_limit("body", filing.size_as_given(event.body))
    _check_instant(event.created_at)
    masked: list[str] = []
    event = replace(
        event,
        **_names(event, _EVENT_NAMES, masked),
        type=_masked(kind, masked),
        artifact_ids=[_name("artifact", one, masked) for one in dict.fromkeys(event.artifact_ids)],
        body=_masked(event.body, masked),
        metadata=_metadata(event.metadata, masked),
    )
    if not ctx.scope.allows(event.wing):
        allowed = ", ".join(f"project/{wing}" for wing in sorted(ctx.scope.wings or ()))
        raise PalaceError(
            f"You may not write to the stream {event.stream!r}.", f"Your streams are: {allowed}."
        )
    return event, masked


def checked_artifact(ctx: Context, artifact: Artifact) -> Artifact:
    if kinds := mask(artifact.content)[1]:
        raise UsageError(
            f"The artifact holds a secret ({kinds[0]}), and masking it would break its hash.",
            "Take the secret out and send it again. Nothing was stored.",
        )
    _check_instant(artifact.created_at)
    if artifact.wing is None and ctx.scope.wings is not None:
        if len(ctx.scope.wings) != 1:
            raise UsageError(
                "The artifact needs a wing.", f"Name one of: {', '.join(sorted(ctx.scope.wings))}."
            )
        artifact = replace(artifact, wing=min(ctx.scope.wings))
    return replace(
        artifact,
        **_names(artifact, ("id", "kind", "created_by", "origin_replica"), []),
        wing=artifact.wing and filing.writable_wing(ctx, _masked(artifact.wing, [])),
        metadata=_metadata(artifact.metadata, []),
    )


def content_bytes(content: str) -> bytes:
    """An artifact's, if they are within the limit."""
    encoded = content.encode()
    _within_limit("content", len(encoded))
    return encoded


def _names(record: Event | Artifact, fields: tuple[str, ...], masked: list[str]) -> Json:
    given = vars(record)
    return {field: _name(field, given[field], masked) for field in fields if given[field] is not None}


def _name(what: str, name: str, masked: list[str]) -> str:
    return filing.checked_name(what, _masked(name, masked))


def _metadata(metadata: Json, masked: list[str]) -> Any:
    try:
        text = json.dumps(metadata, ensure_ascii=False, allow_nan=False)
        _within_limit("metadata", filing.size_as_given(text))
        return _masked(json.loads(text), masked)
    except (TypeError, ValueError, RecursionError) as error:
        raise UsageError(f"The metadata is not plain JSON: {error}.", "Correct it.") from None


def _masked(value: Any, masked: list[str], key: str = "") -> Any:
    """Any JSON value, without its secrets."""
    if isinstance(value, dict):
        return {_masked(name, masked): _masked(item, masked, name) for name, item in value.items()}
    if isinstance(value, list):
        return [_masked(item, masked, key) for item in value]
    if not isinstance(value, str):
        return value
    # Some secrets are known only by their key, as in {"password": ...}.
    lead = f'{mask(key)[0]}: "' if key else ""
    text, kinds = mask(f'{lead}{value}"' if key else value)
    masked += kinds
    return text.removeprefix(lead).removesuffix('"') if key else text


def _within_limit(what: str, size: int) -> None:
    if size > _MAX_BYTES[what]:
        raise UsageError(
            f"The {what} is over the limit of {_MAX_BYTES[what] // 1024:,} KiB.", "Send it in parts."
        )


def _check_instant(text: str) -> None:
    try:
        if 1970 <= dt.datetime.fromisoformat(text).year < 9000:
            return
    except ValueError:
        pass
    raise UsageError(f"{text[:40]!r} is not the instant of an event.", "Write it like 2026-03-02T09:30:00Z.")
