"""Where things stand, for the start of a conversation. It reads SQLite alone."""

import datetime as dt
from collections.abc import Iterable, Iterator
from itertools import islice, zip_longest
from typing import TypeVar

from mempalace.context import Context
from mempalace.language import layout, voices
from mempalace.language.terms import terms
from mempalace.recall.history import lookup
from mempalace.recall.history.timelines import Timelines
from mempalace.recall.sessions import gists
from mempalace.recall.sessions.outlines import last_session_lines
from mempalace.records import Drawer
from mempalace.store import drawers, facts, figures, passages, relevant_facts, tasks
from mempalace.store.scope import Scope

T = TypeVar("T")

_MORE = "For more, call mempalace_search, mempalace_read_day or mempalace_history."
_EMPTY = "Nothing is filed yet."
_LATELY = dt.timedelta(days=30)
_RECENT_DRAWERS = 6
_LONGEST_LINE = 320
_LINES_A_LAYER = 12


def wake_up_text(ctx: Context, wing: str | None, identity: str, budget: int, *, brief: bool = False) -> str:
    opening = _whole_sentences(identity.strip(), budget // 3)
    scope = ctx.narrowed(wing)
    with ctx.db.snapshot():
        current, ended = relevant_facts.standing(ctx.db, facts.scope_for(ctx.scope, wing), _LINES_A_LAYER)
        recent = drawers.newest(ctx.db, scope, _RECENT_DRAWERS)
        important = sorted(drawers.newest_important(ctx.db, scope, 20), key=lambda d: -d.importance)
        notes = {d.drawer_id: d for d in [*important[:_RECENT_DRAWERS], *recent] if _is_a_note(d)}
        diary = drawers.diary(ctx.db, scope, None, 20)
        # A hook's checkpoint only points to drawers.
        written = [entry for entry in diary if not voices.is_checkpoint(entry)]
        layers = {
            "Current facts": map(_fact_line, current),
            "Changed lately": _taking_turns([map(_change_line, ended), _changed_values(ctx, scope, recent)]),
            "Last session": iter(last_session_lines(ctx.db, scope)),
            "Open tasks": map(_task_line, tasks.open_tasks(ctx.db, scope, 5)),
            "Last diary entry": _drawer_lines(ctx, scope, written[:1]),
            "Recent": _drawer_lines(ctx, scope, notes.values()),
        }
        layers = {"Current facts": layers["Current facts"]} if brief else layers
        body = _fitted(layers, budget - len(opening) - len(_MORE) - 4)
    closing = _MORE if recent or body else _EMPTY
    text = "\n\n".join(filter(None, [opening, body, closing]))
    return text if len(text) <= budget else opening


def _is_a_note(drawer: Drawer) -> bool:
    return drawer.kind != "diary" and not voices.is_code(drawer)


def _fitted(layers: dict[str, Iterator[str]], room: int) -> str:
    """The layers take a line each in turn, so that a long one starves none."""
    taken: dict[str, list[str]] = {title: [] for title in layers}
    said: list[set[str]] = []
    for title, line in _taking_turns([_titled(title, lines) for title, lines in layers.items()]):
        words = set(terms(line.partition(": ")[2] or line))
        cost = len(line) + 3 + (0 if taken[title] else len(title) + 5)
        if cost <= room and not any(len(words & other) >= 0.8 * len(words) for other in said):
            taken[title].append(f"- {line}")
            said.append(words)
            room -= cost
    return "\n\n".join("\n".join([f"## {title}", *lines]) for title, lines in taken.items() if lines)


def _titled(title: str, lines: Iterator[str]) -> Iterator[tuple[str, str]]:
    return ((title, " ".join(line.split())) for line in islice(lines, _LINES_A_LAYER))


def _taking_turns(sources: Iterable[Iterable[T]]) -> Iterator[T]:
    return (item for turn in zip_longest(*sources) for item in turn if item is not None)


def _whole_sentences(text: str, size: int) -> str:
    if len(text) <= size:
        return text
    ends = [end for _, end in layout.sentences(text[: size + 3]) if end <= size]
    return text[: ends[-1]] if ends else text[: size + 1].rpartition(" ")[0]


def _fact_line(fact: facts.Fact) -> str:
    return (
        f"{fact.sentence} (since {facts.local_day(fact.valid_from)})."
        if fact.valid_from
        else f"{fact.sentence}."
    )


def _change_line(change: relevant_facts.Change) -> str:
    ended, successor = change
    day = facts.local_day(ended.valid_to or "")
    return (
        f"{day}: {successor.sentence}, no longer {ended.object}."
        if successor
        else f"{day}: no longer true that {ended.sentence}."
    )


def _task_line(task: tasks.Task) -> str:
    goal = _whole_sentences(task.goal, _LONGEST_LINE)
    return f"{facts.local_day(task.created_at)}, {task.task_id} for {task.to_agent}: {goal}"


def _changed_values(ctx: Context, scope: Scope, recent: list[Drawer]) -> Iterator[str]:
    if not recent:
        return
    since = dt.date.fromisoformat(recent[0].date) - _LATELY
    for found in lookup.lately_changed(ctx.db, scope, since):
        before, now = found.versions[-2].first, found.versions[-1].first
        quote = layout.without_markup(lookup.quote(ctx.db, scope, now))
        yield f"{now.date}: {quote} (Before: {' to '.join(before.figure.values)}.)"


def _drawer_lines(ctx: Context, scope: Scope, shown: Iterable[Drawer]) -> Iterator[str]:
    return _taking_turns([_dated_lines(ctx, scope, drawer) for drawer in shown])


def _dated_lines(ctx: Context, scope: Scope, drawer: Drawer) -> Iterator[str]:
    if drawer.kind == "exchange":
        lines = iter([gists.gist(drawer)] if gists.has_substance(drawer) else [])
    else:
        lines = _standing_lines(ctx, scope, drawer)
    return (f"{drawer.date}, {drawer.wing}: {line}" for line in lines if line)


def _standing_lines(ctx: Context, scope: Scope, drawer: Drawer) -> Iterator[str]:
    """The opening of each of a drawer's sections, without sentences whose value has since changed."""
    timelines, heading = Timelines(ctx.db, scope), None
    for passage in passages.of_drawer(ctx.db, scope, drawer.drawer_id, 60):
        if passage.heading and passage.heading == heading:
            continue
        heading, line = passage.heading, ""
        stated = figures.in_passages(ctx.db, scope, [passage.id])
        for start, end in layout.sentences(passage.text, layout.after_front_matter(passage.text)):
            sentence = passage.text[start:end]
            if line and len(line) + len(sentence) > _LONGEST_LINE // 2:
                break
            is_revised = any(timelines.revisions(one) for one in stated if start <= one.figure.start < end)
            if (
                not is_revised
                and len(sentence) <= _LONGEST_LINE
                and sentence[0] != "#"
                and sentence[-1] != ":"
            ):
                line += f" {layout.without_markup(sentence)}"
        if line:
            yield line.lstrip()
