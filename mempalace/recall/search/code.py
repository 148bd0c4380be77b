"""When mined source takes part in a search. There is so much of it that it would bury what people said."""

import re
from typing import Literal

from mempalace.language.voices import voice_marker
from mempalace.recall.question import Question
from mempalace.store.catalogue import View

_ABOUT_A_CONVERSATION = re.compile(
    r"(?i)\b(?:(?:did|didn['’]t|have|had|were|was) (?:we|i|you)|(?:we|i|you) (?:\w+ed|said|told|chose|left|did))\b"
    r"|\b(?:decid|discuss|agree|conversation|last time|last session|prefer)"
)
_ABOUT_CODE = re.compile(
    r"(?i)\b(?:function|method|class|module|signature|defined?|definition|implement\w*|declared|code|source)\b"
)
# snake_case, camelCase, a call, a path or a file's name
_A_NAME = re.compile(r"\w_\w|[a-z][A-Z][a-z]|\w\(\)|\w/\w+[./]\w|[A-Za-z]{2}\.[A-Za-z]\w*")


def part_in(question: Question, view: View) -> Literal["none", "full", "fallback"]:
    """As a fallback, code is searched only if all else has no strong evidence."""
    code = len(view.rows_with(voice_marker("code")))
    if not code or view.scope.picks_drawers or view.scope.room:
        return "full"
    if question.periods or question.wants_the_latest or _ABOUT_A_CONVERSATION.search(question.text):
        return "none"
    has_talk = any(len(view.rows_with(voice_marker(voice))) for voice in ("user", "assistant", "other"))
    if not has_talk or _A_NAME.search(question.text) or _ABOUT_CODE.search(question.text):
        return "full"
    return "fallback"
