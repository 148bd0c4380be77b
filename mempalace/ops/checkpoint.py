"""Saving several things at once, and looking for what is already saved."""

from typing import Annotated, NotRequired, TypedDict

from pydantic import Field, WithJsonSchema

from mempalace.context import Context
from mempalace.drawers.filing import FiledDrawer
from mempalace.drawers.finding import preview
from mempalace.errors import PalaceError
from mempalace.ops.diaries import WrittenEntry
from mempalace.ops.registry import operation, operations
from mempalace.records import MAX_DRAWER_BYTES, Json
from mempalace.store.scope import Scope


def _strings(*names: str) -> Json:
    return {"type": "object", "properties": {name: {"type": "string"} for name in names}}


Items = Annotated[
    list[Json],
    Field(max_length=500),
    WithJsonSchema({"type": "array", "items": _strings("wing", "room", "content", "date")}),
]
Diary = Annotated[Json, WithJsonSchema(_strings("agent_name", "entry", "topic", "wing"))]
Share = Annotated[float, Field(ge=0, le=1)]
_MOST_NAMED = 5


class Twin(TypedDict):
    id: str
    wing: str
    room: str
    similarity: float


class LookAlike(Twin):
    date: str
    content: str


class _Similar(TypedDict):
    similar: NotRequired[list[LookAlike]]


class AddedItem(FiledDrawer, _Similar):
    pass


class RepeatedItem(TypedDict):
    room: str
    matches: list[Twin]


class FailedItem(TypedDict):
    index: NotRequired[int]
    diary: NotRequired[bool]
    error: str
    hint: str


class Checkpoint(TypedDict):
    added: list[AddedItem]
    duplicates: list[RepeatedItem]
    errors: list[FailedItem]
    diary: NotRequired[WrittenEntry]


@operation(writes=True)
def checkpoint(
    ctx: Context,
    items: Items,
    diary: Diary | None = None,
    dedup_threshold: Share = 0.9,
    added_by: str | None = None,
) -> Checkpoint:
    """File several drawers and a diary entry in one call. Only exact repeats are skipped.

    What fails is listed in `errors`. If everything does, so does the call.

    Args:
        items: Each takes the arguments of add_drawer.
        diary: The arguments of diary_write.
        dedup_threshold: Drawers at least this similar to an item are pointed out as `similar`.
    """
    author = added_by or (diary or {}).get("agent_name") or "checkpoint"
    result: Checkpoint = {"added": [], "duplicates": [], "errors": []}
    added: list[tuple[FiledDrawer, str]] = []
    for index, item in enumerate(items):
        try:
            filed: FiledDrawer = operations()["add_drawer"](ctx, {"added_by": author} | item)
        except PalaceError as error:
            result["errors"].append({"index": index, "error": error.message, "hint": error.hint})
            continue
        if filed.get("reason"):
            match = Twin(id=filed["drawer_id"], wing=filed["wing"], room=filed["room"], similarity=1.0)
            result["duplicates"].append({"room": filed["room"], "matches": [match]})
        else:
            added.append((filed, str(item["content"])))
    if diary:
        try:
            result["diary"] = operations()["diary_write"](ctx, {"topic": "session-checkpoint"} | diary)
        except PalaceError as error:
            result["errors"].append({"diary": True, "error": error.message, "hint": error.hint})
    if result["errors"] and not (added or result["duplicates"] or "diary" in result):
        raise _nothing_filed(result["errors"])
    # Only once everything is durable, and without the model, for which a write never waits.
    result["added"] = [{**filed, **_similar(ctx, filed, text, dedup_threshold)} for filed, text in added]
    return result


class DuplicateCheck(TypedDict):
    is_duplicate: bool
    matches: list[LookAlike]


@operation()
def check_duplicate(
    ctx: Context, content: Annotated[str, Field(max_length=MAX_DRAWER_BYTES)], threshold: Share = 0.9
) -> DuplicateCheck:
    """Find drawers that say nearly the same. A near match may be a correction, so compare its figures."""
    matches = _matches(ctx, ctx.scope, content, threshold, by_meaning=True)
    return {"is_duplicate": bool(matches), "matches": matches}


def _nothing_filed(errors: list[FailedItem]) -> PalaceError:
    named = errors[:_MOST_NAMED]
    causes = [f"Item {e['index']}: {e['error']}" if "index" in e else f"Diary: {e['error']}" for e in named]
    hints = dict.fromkeys(error["hint"] for error in named)
    return PalaceError(f"Nothing was filed. {' '.join(causes)}", " ".join(hints))


def _similar(ctx: Context, filed: FiledDrawer, text: str, threshold: float) -> _Similar:
    matches = _matches(ctx, ctx.narrowed(filed["wing"]), text, threshold, by_meaning=False)
    others = [match for match in matches if match["id"] != filed["drawer_id"]]
    return {"similar": others} if others else {}


def _matches(ctx: Context, scope: Scope, text: str, threshold: float, *, by_meaning: bool) -> list[LookAlike]:
    from mempalace.recall.search.likeness import look_alikes

    found: list[LookAlike] = [
        {
            "id": one.drawer_id,
            "wing": one.wing,
            "room": one.room,
            "date": one.date,
            "similarity": round(similarity, 3),
            "content": preview(one.text),
        }
        for one, similarity in look_alikes(ctx, scope, text, by_meaning=by_meaning)
        if similarity >= threshold
    ]
    return found[:5]
