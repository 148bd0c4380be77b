"""What `forget` answers: a preview, or an account of what it erased."""

import datetime as dt
import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import NotRequired, TypedDict

from mempalace.context import Context
from mempalace.drawers.finding import place_hint
from mempalace.language.plurals import counted
from mempalace.upkeep.backups import clearing, copies
from mempalace.upkeep.forgetting.items import Holder, Item, Place
from mempalace.upkeep.forgetting.plan import Plan, make

_MOST_SHOWN, _MOST_SHOWN_TWICE = 50, 10
# More than a preview shows, and more than someone would expect to lose for a word.
_LONG_DRAWER = 400
# What MemPalace 3.x keeps in the same folder, and what `restore` sets aside.
_OTHER_COPIES = ("chroma.sqlite3", "damaged-*")


class _Going(TypedDict):
    kind: str
    wing: str | None
    why: str
    characters: int
    """How many go."""
    text: NotRequired[str]


class MatchedText(Place, _Going):
    pass


class RelatedRecord(_Going):
    id: str


class BySentence(TypedDict):
    """What the same call would erase with `unit` set to "sentence"."""

    counts: dict[str, int]
    characters: int
    token: str
    matches: list[MatchedText]


class Backups(TypedDict):
    count: int
    note: str
    cleared_at: NotRequired[str]
    paths: NotRequired[list[str]]


class Forgotten(TypedDict):
    success: bool
    dry_run: bool
    forgotten: int
    matches: list[MatchedText]
    related: list[RelatedRecord]
    counts: dict[str, int]
    characters: int
    not_shown: NotRequired[int]
    token: NotRequired[str]
    by_sentence: NotRequired[BySentence]
    needs_person: NotRequired[bool]
    remaining: NotRequired[list[Holder]]
    remaining_count: NotRequired[int]
    backups: NotRequired[Backups]
    unmatched_ids: NotRequired[list[str]]
    hint: NotRequired[str]
    out_of_reach: NotRequired[list[str]]


def preview(ctx: Context, plan: Plan) -> Forgotten:
    report = _report(ctx, plan, dry_run=True)
    report["token"] = plan.token
    if not plan.items:
        return report
    report["hint"] = (
        "Nothing was erased. Check the matches, then call again with this token and dry_run false."
    )
    if by_sentence := _by_sentence(ctx, plan):
        report["by_sentence"] = by_sentence
        report["hint"] += ' A long drawer would go whole: unit "sentence" takes only what by_sentence shows.'
    if needs_person(ctx):
        report["needs_person"] = True
    if held := copies.every(ctx):
        when = "at once" if ctx.is_person or needs_person(ctx) else f"after {clearing.GRACE.days} days"
        note = f"{counted(len(held), 'automatic backup')} may hold it too, and would be cleared {when}."
        report["backups"] = _backups(ctx, held, note)
    return report


def account(
    ctx: Context, plan: Plan, held: list[copies.Copy], due: dt.datetime | None, stuck: Sequence[Path]
) -> Forgotten:
    """It repeats no text: the host would keep the result in its transcript.

    `held` are the automatic copies from before, `due` is when they go, and `stuck` could not be removed.
    """
    report = _report(ctx, plan, dry_run=False)
    if held and due:
        some = counted(len(held), "automatic backup")
        if not ctx.is_person:
            note = f"{some} will be cleared on {due:%Y-%m-%d}. Until then, `mempalace restore` can undo this."
        elif stuck:
            note = (
                f"Of {some}, {len(stuck)} could not be removed yet. `mempalace doctor` shows when they are."
            )
        else:
            note = f"Cleared {some}."
        report["backups"] = {**_backups(ctx, held, note), "cleared_at": due.isoformat()}
    if stuck and not ctx.is_remote:
        report["out_of_reach"] = [*map(str, stuck), *report.get("out_of_reach", [])]
    return report


def needs_person(ctx: Context) -> bool:
    return ctx.settings.confirm_forget and not ctx.is_person


def _report(ctx: Context, plan: Plan, *, dry_run: bool) -> Forgotten:
    others = [one for one in plan.items if not one.place]
    report: Forgotten = {
        "success": True,
        "dry_run": dry_run,
        "forgotten": 0 if dry_run else len(plan.items),
        "matches": _matches(plan.items, with_text=dry_run),
        "related": [{**_going(one, dry_run), "id": one.id} for one in others[:_MOST_SHOWN]],
        "counts": plan.counts,
        "characters": sum(one.characters for one in plan.items),
    }
    if not_shown := len(plan.items) - len(report["matches"]) - len(report["related"]):
        report["not_shown"] = not_shown
    if plan.holders:
        report["remaining"], report["remaining_count"] = plan.holders[:_MOST_SHOWN], len(plan.holders)
    if unknown := sorted(plan.request.ids - plan.request.keep - {one.id for one in plan.items}):
        report["unmatched_ids"] = unknown
    if not plan.items and plan.holders:
        report["hint"] = "Nothing goes by these words alone, but some records hold them. Forget those by id."
    elif not plan.items:
        nothing = "Nothing matches. It goes by words, not by meaning."
        report["hint"] = place_hint(ctx, plan.request.wing).get("hint", nothing)
    if not ctx.is_remote and (paths := _out_of_reach(ctx, plan)):
        report["out_of_reach"] = paths
    return report


def _matches(items: list[Item], *, with_text: bool) -> list[MatchedText]:
    shown = [one for one in items if one.place][:_MOST_SHOWN]
    return [{**_going(one, with_text), **one.place} for one in shown if one.place]


def _going(item: Item, with_text: bool) -> _Going:
    going = _Going(kind=item.kind, wing=item.wing, why=item.why, characters=item.characters)
    return {**going, "text": item.preview} if with_text else going


def _by_sentence(ctx: Context, plan: Plan) -> BySentence | None:
    request = plan.request
    long = {one.id for one in plan.items if one.kind == "drawer" and one.characters > _LONG_DRAWER}
    if not (long and request.wording and request.unit == "drawer"):
        return None
    finer = make(ctx, replace(request, unit="sentence"))
    spared = [one for one in finer.items if one.id in long and one.kind == "sentence"]
    if not spared:
        return None
    return {
        "counts": finer.counts,
        "characters": sum(one.characters for one in finer.items),
        "token": finer.token,
        "matches": _matches(spared[:_MOST_SHOWN_TWICE], with_text=True),
    }


def _backups(ctx: Context, held: list[copies.Copy], note: str) -> Backups:
    backups = Backups(count=len(held), note=note)
    return backups if ctx.is_remote else {**backups, "paths": [str(one.path) for one in held]}


def _out_of_reach(ctx: Context, plan: Plan) -> list[str]:
    """Older copies in the palace's folder, and the user's own files that the text came from."""
    older = [path for pattern in _OTHER_COPIES for path in ctx.db.folder.glob(pattern)]
    sources = sorted({Path(one.source_file) for one in plan.items if one.source_file})[:_MOST_SHOWN]
    return [*map(str, older), *(str(one) for one in sources if one.is_absolute() and os.path.isfile(one))]  # noqa: PTH113 (it never raises)
