"""Erasing memories for good."""

from collections import Counter
from dataclasses import replace
from pathlib import Path
from typing import NotRequired, TypedDict

from mempalace.capture.drain import Drain
from mempalace.context import Context
from mempalace.drawers.finding import place_hint
from mempalace.errors import PalaceError, UsageError
from mempalace.facts import plans
from mempalace.ops.arguments import Ids, Query
from mempalace.ops.registry import operation
from mempalace.store import drawers, erasure, schema, tunnels
from mempalace.upkeep.forgetting import Match, Place, Request, plan
from mempalace.upkeep.wording import Wording

_MOST_SHOWN = 50
# What MemPalace 3.x keeps in the same folder, and what `restore` and a migration set aside.
_COPIES = ("chroma.sqlite3", "damaged-*", schema.COPIES)


class _Preview(TypedDict):
    text: NotRequired[str]


class MatchedText(Place, _Preview):
    kind: str
    wing: str | None


class RelatedRecord(_Preview):
    kind: str
    wing: str | None
    id: str


class Forgotten(TypedDict):
    success: bool
    dry_run: bool
    forgotten: int
    matches: list[MatchedText]
    related: list[RelatedRecord]
    counts: dict[str, int]
    unmatched_ids: NotRequired[list[str]]
    hint: NotRequired[str]
    out_of_reach: NotRequired[list[str]]


@operation(writes=True, destroys=True, core=True, command="forget", positional=("query",))
def forget(
    ctx: Context,
    query: Query | None = None,
    drawer_ids: Ids | None = None,
    source_file: str | None = None,
    wing: str | None = None,
    dry_run: bool = True,
) -> Forgotten:
    """Erase memories and every trace of them, for good. Previews unless dry_run is false.

    Args:
        query: Words that stand together in them. In quotes, an exact phrase.
        wing: Alone, the whole wing.
    """
    if not (query or drawer_ids or source_file or wing):
        raise UsageError("Nothing was named to forget.", "Give a query, drawer_ids, source_file or wing.")
    request = Request(Wording(query) if query else None, frozenset(drawer_ids or ()), source_file, wing)
    if not (dry_run or drawer_ids or ctx.is_remote or ctx.settings.url):
        Drain(ctx).run()  # A turn that still waits in its transcript would be filed afterwards.
    matches = plan(ctx, request)
    if source_file and not matches and not ctx.is_remote:
        # Mining records absolute paths, and people type relative ones.
        request = replace(request, source_file=str(Path(source_file).expanduser().resolve()))
        matches = plan(ctx, request)
    report = _report(matches, dry_run)
    if unknown := sorted(request.ids - {one.id for one in matches}):
        report["unmatched_ids"] = unknown
    if not matches:
        report["hint"] = place_hint(ctx, wing).get(
            "hint", "Nothing matches. It goes by words, not by meaning."
        )
    elif dry_run:
        report["hint"] = "Nothing was erased. Check the matches, then call again with dry_run false."
    # Even with no match, since what was merely deleted leaves traces too.
    if not dry_run and (matches or (ctx.db.path.exists() and not ctx.is_remote)):
        _erase(ctx, request, matches)
    if not ctx.is_remote and (copies := [path for kept in _COPIES for path in ctx.db.folder.glob(kept)]):
        report["out_of_reach"] = list(map(str, copies))
    return report


def _erase(ctx: Context, request: Request, matches: list[Match]) -> None:
    with ctx.db.transaction():
        for one in matches:
            one.erase()
            if one.kind in ("fact", "name", "tunnel"):  # or an old export would bring it back
                drawers.add_tombstones(ctx.db, [drawers.digest(one.kind, one.id)])
            ctx.log("forget", "a name" if one.kind == "name" else one.id, one.wing)
        if request.wing and request.is_whole_wing and ctx.scope.allows(request.wing):
            tunnels.erase_dismissals(ctx.db, request.wing)
            erasure.unname_wing(ctx.db, request.wing)
        erasure.begin(ctx.db)
    # Proposals quote drawers and facts, and can be made again. An editor may have left copies beside them.
    for proposal in filter(Path.is_file, (ctx.db.folder / plans.FOLDER).glob("*")):
        proposal.unlink(missing_ok=True)
    ctx.progress(0, 0, "Removing traces")
    try:
        erasure.finish(ctx.db)
    except PalaceError as error:
        raise PalaceError(
            f"What matched is gone, but traces remain in the database's files. {error.message}",
            "Once that is put right, run `mempalace doctor --fix`.",
        ) from error


def _report(matches: list[Match], dry_run: bool) -> Forgotten:
    """Once it is erased, the text is not repeated: the host would keep the result in its transcript."""
    texts: list[MatchedText] = []
    related: list[RelatedRecord] = []
    for one in matches:
        text: _Preview = {"text": one.preview} if dry_run else {}
        if one.place:
            texts.append({"kind": one.kind, "wing": one.wing, **one.place, **text})
        else:
            related.append({"kind": one.kind, "wing": one.wing, "id": one.id, **text})
    return {
        "success": True,
        "dry_run": dry_run,
        "forgotten": 0 if dry_run else len(matches),
        "matches": texts[:_MOST_SHOWN],
        "related": related[:_MOST_SHOWN],
        "counts": dict(Counter(one.kind for one in matches)),
    }
