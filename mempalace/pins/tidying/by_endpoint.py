"""Tidying by the language model in the settings."""

import json
from collections.abc import Callable

from mempalace.config import LlmSettings
from mempalace.instructions import TIDYING
from mempalace.models import llm
from mempalace.pins.tidying.errand import DESCRIPTION, PARAMETERS, TOOL, Errand, Tidy, as_text
from mempalace.records import Json

# With the prompt and an answer, it fits the smallest context that local servers start with.
BUDGET = 6000
_TOOLS = [{"name": TOOL, "description": DESCRIPTION, "parameters": PARAMETERS}]
_GO_ON = {"role": "user", "content": f"Call {TOOL} now, with the last batch and your pins if you have one."}


def run(settings: LlmSettings, errand: Errand, tidy: Tidy, on_step: Callable[[], None]) -> str:
    """Until the errand is over or stuck. Gives the model's last words."""
    opening, last = llm.opening(TIDYING, "Begin."), list[Json]()
    words, may_correct = "", False
    while not errand.is_stuck and (may_correct or not errand.is_over):
        # Only the last call is repeated, since each batch brings all that it needs.
        reply = llm.chat(settings, [*opening, *last], _TOOLS)
        words, was_over = reply.text, errand.is_over
        if not reply.calls:
            errand.idle_calls += 1
            last, may_correct = [*last, reply.message(), _GO_ON], False
            continue
        results = [errand.answer(tidy, call.name, _arguments(call)) for call in reply.calls]
        answers = [
            {"role": "tool", "tool_call_id": call.id, "content": as_text(result)}
            for call, result in zip(reply.calls, results, strict=True)
        ]
        has_failed = any("error" in result for result in results)
        last = [*(last if has_failed else []), reply.message(), *answers]
        may_correct = not was_over and any("refused" in result for result in results)
        on_step()
    return words


def _arguments(call: llm.ToolCall) -> object:
    try:
        return json.loads(call.arguments)
    except (ValueError, RecursionError):
        return None
