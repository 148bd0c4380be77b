"""Finding what an agent only repeated from memory. Filed as new evidence, an old value would become today's."""

import re
from collections.abc import Iterator, Sequence

from mempalace.ingest.transcripts.actions import Action
from mempalace.ingest.transcripts.turns import ASSISTANT, USER, Turn
from mempalace.language import layout
from mempalace.language.terms import terms
from mempalace.masking import mask

# The share of a sentence's terms that one recalled passage, or the question, must hold: when the turn did
# nothing but consult memory, and otherwise.
_WHEN_ONLY_RECALLING, _OTHERWISE = 0.5, 0.8
# How an agent says where it read something.
_FRAMING = frozenset(
    terms(
        """according memory record note session conversation earlier previous last time back ago say show find
        mention search based look like seem yes january february march april may june july august september
        october november december"""
    )
)
_NOT_FOUND = re.compile(
    r"(?i)\bno (?:record|memor|mention|note|result|match|evidence|information|trace)"
    r"|(?:\bnot|n['’]t|cannot) (?:find|see|have an|recall|turn up)|\bnothing (?:about|on|in|relevant|came|was)\b"
)
_BETWEEN_PASSAGES = re.compile(r'"drawer_id"|\n- |\n\n')


def echoes_in(turns: Sequence[Turn], earlier: Sequence[Action]) -> Iterator[str]:
    """The sentences of an exchange that are echoes. `earlier` is what its session had already recalled."""
    actions = [turn.action for turn in turns if turn.action]
    lookups = [action for action in actions if action.kind == "memory"]
    has_worked = any(action.kind in ("command", "change", "subagent") for action in actions)
    if not lookups and has_worked:
        return
    recalled = [*earlier, *(action for action in actions if action.kind in ("memory", "reminder"))]
    if not recalled:
        return
    prompts = [sentence for turn in turns if turn.speaker == USER for sentence in _sentences(turn)]
    passages = [passage for action in recalled for passage in _passages(action)]
    asked, is_only_recalling = set(terms(" ".join(prompts))), bool(lookups) and not has_worked
    least = _WHEN_ONLY_RECALLING if is_only_recalling else _OTHERWISE
    replies = list(_said_before_any_change(turns))
    echoes = [one for one in replies if _repeats(one, passages, asked, least)]
    if lookups:
        echoes += filter(_NOT_FOUND.search, replies)
    if is_only_recalling and not any(action.outcome for action in lookups):
        echoes = replies  # The host keeps no results.
    elif is_only_recalling and all('"evidence":"none"' in action.subject for action in lookups):
        echoes += _sentences(turns[-1])[:1]  # It says so, in whatever language.
    yield from echoes
    if echoes and is_only_recalling:
        # Left alone, the question would be the best match for itself, and pass for evidence.
        yield from (sentence for sentence in prompts if sentence.endswith(("?", "？")))


def _said_before_any_change(turns: Sequence[Turn]) -> Iterator[str]:
    """After a change, "the limit is now 30" is news even if it once was 30 before."""
    for turn in turns:
        if turn.action and turn.action.kind == "change":
            return
        if turn.speaker == ASSISTANT:
            yield from _sentences(turn)


def _sentences(turn: Turn) -> list[str]:
    text = mask(turn.text)[0]
    return [text[start:end] for start, end in layout.sentences(text)]


def _passages(action: Action) -> list[set[str]]:
    return [set(terms(text.replace("\\n", " "))) for text in _BETWEEN_PASSAGES.split(action.subject)]


def _repeats(sentence: str, passages: list[set[str]], asked: set[str], least: float) -> bool:
    own = set(terms(sentence)) - _FRAMING
    # A figure that memory does not hold is news, however familiar the words around it.
    figures = {term for term in own if term[0].isdigit()}
    if not own or any(all(figure not in passage for passage in passages) for figure in figures):
        return False
    return any(own & passage and len(own & (passage | asked)) >= least * len(own) for passage in passages)
