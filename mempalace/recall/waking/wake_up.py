"""The text that starts a conversation: which lines get into its budget."""

from collections.abc import Iterable, Iterator, Mapping
from itertools import chain, islice

from mempalace.context import Context
from mempalace.recall.waking.parts import Line, Parts, taking_turns
from mempalace.recall.waking.wording import Said, whole_sentences

_MORE = "For more, call mempalace_search, mempalace_agenda, mempalace_read_day or mempalace_history."
_EMPTY = "Nothing is filed yet."
_EMPTY_WING = "Nothing is filed in this wing yet. Without a wing, mempalace_search looks in the others."
_LINES_A_PART, _SHORTEST_LINE = 12, 25
# However much is pinned, the rest is left for where things stopped and what changed.
_DECIDED_SHARE = 0.75

_RULES, _OPEN, _NEAR, _FACTS = "Standing rules", "Open", "Coming up", "Key facts"
_CHANGES, _SESSION, _TASKS = "Changed lately", "Last session", "Open tasks"
_DIARY, _RECENT = "Last diary entry", "Recent"
_IN_ORDER = (_RULES, _OPEN, _NEAR, _FACTS, _CHANGES, _SESSION, _TASKS, _DIARY, _RECENT)

Titled = tuple[str, Line]


def wake_up_text(
    ctx: Context, wing: str | None, identity: str, budget: int, *, as_of: str | None, brief: bool
) -> str:
    opening = whole_sentences(identity.strip(), budget // 3, ctx.languages)
    page = _Page(budget - len(opening) - len(_MORE) - 4)
    with ctx.db.snapshot():
        parts = Parts(ctx, wing, as_of)
        _fill(page, parts, brief)
    empty = _EMPTY_WING if wing else _EMPTY
    closing = _MORE if parts.newest or page.text else empty
    text = "\n\n".join(filter(None, [opening, page.text, closing]))
    return text if len(text) <= budget else opening


def _fill(page: "_Page", parts: Parts, brief: bool) -> None:
    """Decided pins go first, and recent notes get what is left."""
    pinned = {_RULES: parts.rules(), _FACTS: parts.key_facts()}
    pinned |= {} if brief else {_NEAR: parts.events(), _OPEN: parts.todos()}
    decided = {title: [line for line in lines if line.is_decided] for title, lines in pinned.items()}
    page.take(_in_turn(decided), leaving=int(page.room * (1 - _DECIDED_SHARE)))
    rest: dict[str, Iterable[Line]] = {
        title: [line for line in lines if not page.said.has(line.words)] for title, lines in pinned.items()
    }
    rest[_FACTS] = chain(rest[_FACTS], parts.graph_facts())
    if brief:
        page.take(_in_turn(rest))
        return
    news = {_SESSION: parts.last_session(), _CHANGES: parts.changes(), _TASKS: parts.tasks()}
    page.take(_in_turn(news | rest | {_DIARY: parts.diary()}))
    notes = _in_turn({_RECENT: parts.recent()})
    page.take((title, line) for title, line in notes if not page.said.has_part_of(line.words))


def _in_turn(parts: Mapping[str, Iterable[Line]]) -> Iterator[Titled]:
    """A line of each at a time, so that a long part starves none."""

    def titled(title: str) -> Iterator[Titled]:
        return ((title, line) for line in islice(parts[title], _LINES_A_PART))

    return taking_turns(map(titled, parts))


class _Page:
    def __init__(self, room: int) -> None:
        self.room, self.said = room, Said()
        self._lines: dict[str, list[str]] = {title: [] for title in _IN_ORDER}

    @property
    def text(self) -> str:
        parts = ("\n".join([f"## {title}", *lines]) for title, lines in self._lines.items() if lines)
        return "\n\n".join(parts)

    def take(self, offered: Iterable[Titled], leaving: int = 0) -> None:
        for title, line in offered:
            text = " ".join(f"- {line}".split())
            cost = len(text) + 1 + (0 if self._lines[title] else len(title) + 5)
            is_repeat = self.said.has(line.words) if line.is_decided else self.said.has_most_of(line.words)
            if cost <= self.room - leaving and not is_repeat:
                self._lines[title].append(text)
                self.said.add(line.words)
                self.room -= cost
            if self.room - leaving < _SHORTEST_LINE:
                break
