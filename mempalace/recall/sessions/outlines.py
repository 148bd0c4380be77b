"""A session in brief, and turn by turn."""

import datetime as dt
from typing import NotRequired, TypedDict

from mempalace.language import record
from mempalace.language.languages import Languages
from mempalace.recall.sessions import gists
from mempalace.records import Drawer
from mempalace.store import sessions
from mempalace.store.database import Database
from mempalace.store.scope import Scope

_TITLE_CHARACTERS = 80
_WORDS_CHARACTERS = 300
_GOAL_CHARACTERS = 600
_MOST_FILES, _MOST_OPEN = 20, 10
_MOST_TURNS = 30
_SESSIONS_LOOKED_AT = 5


class Session(TypedDict):
    session_id: str
    wing: str
    title: str
    host: str
    branch: str | None
    started: str
    ended: str
    turns: int
    files: list[str]
    last_words: str
    more_files: NotRequired[int]
    open: NotRequired[list[str]]
    """What was left of the agent's own to-do list."""


class OutlinedTurn(TypedDict):
    drawer_id: str
    date: str
    prompt: str
    last_words: str
    files: NotRequired[list[str]]


def described(session_id: str, turns: list[Drawer], languages: Languages) -> Session:
    def latest(detail: str) -> str:
        return next((str(turn.details[detail]) for turn in reversed(turns) if turn.details.get(detail)), "")

    texts = [turn.content for turn in turns]
    files, open_items = record.changed_files(texts), record.open_items(texts)
    ending = next(
        filter(
            None, (gists.last_words(one, languages, _WORDS_CHARACTERS) for one in _substance_first(turns))
        ),
        "",
    )
    # A prompt that only consulted memory is an echo, and has no words here.
    prompts = (gists.asked(turn, languages, _TITLE_CHARACTERS) for turn in turns)
    session = Session(
        session_id=session_id,
        wing=turns[-1].wing,
        title=latest("title")[:200] or next(filter(None, prompts), ""),
        host=latest("host"),
        branch=latest("branch") or None,
        started=_local(turns[0].said_at),
        ended=_local(max(turns[-1].said_at, latest("ended"))),
        turns=sum("part" not in turn.details for turn in turns),
        files=files[-_MOST_FILES:],
        last_words=ending,
    )
    if len(files) > _MOST_FILES:
        session["more_files"] = len(files) - _MOST_FILES
    if open_items:
        session["open"] = open_items[:_MOST_OPEN]
    return session


def outline(turns: list[Drawer], languages: Languages) -> list[OutlinedTurn]:
    """Of a long session: its first turn, those that set a constraint, and its latest."""
    prompts = [
        gists.asked(turn, languages, _WORDS_CHARACTERS if at else _GOAL_CHARACTERS)
        for at, turn in enumerate(turns)
    ]
    newest_first = range(len(turns) - 1, 0, -1)
    limiting = [at for at in newest_first if gists.has_constraint(prompts[at])][: _MOST_TURNS * 2 // 3]
    shown = []
    for at in sorted(list(dict.fromkeys([0, *limiting, *newest_first]))[:_MOST_TURNS]):
        turn, ending = turns[at], gists.last_words(turns[at], languages, _WORDS_CHARACTERS)
        shown.append(
            OutlinedTurn(drawer_id=turn.drawer_id, date=turn.date, prompt=prompts[at], last_words=ending)
        )
        if files := record.changed_files([turn.content]):
            shown[-1]["files"] = files
    return shown


def last_session(db: Database, scope: Scope) -> list[Drawer]:
    """The turns of the newest session in which something was said or done. Use it inside a snapshot."""
    for session_id in sessions.latest(db, scope, _SESSIONS_LOOKED_AT):
        turns = sessions.turns(db, scope, session_id)
        if any(map(gists.has_substance, reversed(turns))):
            return turns
    return []


def last_session_lines(turns: list[Drawer], languages: Languages) -> list[str]:
    """Where the last session stopped, for the wake-up. The first lines matter most."""
    if not turns:
        return []
    session = described(str(turns[0].details["session"]), turns, languages)
    branch = f" on {session['branch']}" if session["branch"] else ""
    last, *earlier = [turn for turn in reversed(turns) if gists.has_substance(turn)]
    lines = [
        f"{turns[-1].date}, {session['wing']}, {session['title']}{branch}: {gists.gist(last, languages, 420)}",
        session.get("open") and f"Left to do: {'; '.join(session['open'])}",
        session["files"] and f"Changed: {', '.join(session['files'][-8:])}",
        *(f"Before that: {gists.gist(turn, languages)}" for turn in earlier[:2]),
    ]
    return [line for line in lines if line]


def _substance_first(turns: list[Drawer]) -> list[Drawer]:
    """The latest few, newest first, with mere courtesies last."""
    return sorted(turns[:-11:-1], key=lambda turn: not gists.has_substance(turn))


def _local(instant: str) -> str:
    try:
        return dt.datetime.fromisoformat(instant).astimezone().isoformat(timespec="seconds")
    except (ValueError, OverflowError):
        return instant
