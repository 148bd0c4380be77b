"""The opt-in log of searches: timings and counts, and nothing that says what was asked or found."""

import json
from contextlib import suppress
from typing import TYPE_CHECKING

from mempalace.context import Context
from mempalace.files import private_opener
from mempalace.records import timestamp

if TYPE_CHECKING:
    from mempalace.recall.search.steps import Outcome

_LARGEST_BYTES = 10_000_000


def note_search(ctx: Context, outcome: "Outcome", seconds: float) -> None:
    if not ctx.settings.telemetry:
        return
    line = {
        "at": timestamp(),
        "ms": round(seconds * 1000, 1),
        "terms": len(outcome.question.terms),
        "dates": len(outcome.question.periods),
        "candidates": len(outcome.ranking.rows) if outcome.ranking else 0,
        "hits": len(outcome.hits),
        "revised": sum("revised" in hit.notes for hit in outcome.hits),
        "evidence": outcome.evidence,
    }
    path = ctx.settings.palace / "telemetry.jsonl"
    # A search must not fail for want of its log.
    with suppress(OSError):
        with open(path, "a", encoding="utf-8", opener=private_opener) as log:
            log.write(json.dumps(line) + "\n")
        if path.stat().st_size > _LARGEST_BYTES:
            path.replace(path.with_suffix(".old.jsonl"))
