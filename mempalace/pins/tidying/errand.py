"""What stands between a model that we run and the palace: one tool, a fixed wing, a cap and a tally."""

import json
from collections.abc import Callable
from dataclasses import dataclass

from mempalace.errors import PalaceError
from mempalace.instructions import TIDYING
from mempalace.records import Json

TOOL = "mempalace_tidy"
DESCRIPTION = "Gives the next batch of drawers. Pass the last `batch` back, with your `pins` for it."
_PIN_FIELDS = "drawer_id quote kind topic due replaces replaces_quote subject predicate object"
_PIN = {
    "type": "object",
    "properties": {name: {"type": "string"} for name in _PIN_FIELDS.split()}
    | {"everywhere": {"type": "boolean"}},
    "required": ["drawer_id", "quote", "kind"],
}
PARAMETERS: Json = {
    "type": "object",
    "properties": {"batch": {"type": "string"}, "pins": {"type": "array", "items": _PIN}},
}
# Of UTF-8, which keeps the guess fair for other scripts. Ids and JSON make it lower than for prose.
BYTES_A_TOKEN = 3
PROMPT_TOKENS = len(TIDYING) // 4
_MOST_IDLE_CALLS = 5

Tidy = Callable[[Json], Json]
"""Calls the operation, wherever the palace is."""


def as_text(reply: Json) -> str:
    return json.dumps(reply, ensure_ascii=False, separators=(",", ":"))


@dataclass
class Errand:
    """Plain data, since a host's server is another process."""

    wing: str | None
    budget: int
    most_tokens: int | None
    remaining: int
    tokens: int = 0
    pause_at: int | None = None
    """A host is started afresh after so many tokens, so that its conversation stays short."""
    pinned: int = 0
    refused: int = 0
    batches: int = 0
    run: str | None = None
    offered: str | None = None
    recorded: str | None = None
    idle_calls: int = 0
    is_finished: bool = False
    is_capped: bool = False

    @property
    def is_over(self) -> bool:
        return self.is_finished or self.is_capped

    @property
    def is_stuck(self) -> bool:
        return self.idle_calls >= _MOST_IDLE_CALLS

    def answer(self, tidy: Tidy, tool: str, arguments: object) -> Json:
        """The reply to one call of the tool. Whatever else the model asks for is ignored."""
        if self.is_stuck:
            return self._stop({})
        self.idle_calls += 1
        if tool not in (TOOL, "tidy") or not isinstance(arguments, dict):
            return {"error": f"The only tool is {TOOL}, and its arguments are one JSON object."}
        pins = arguments.get("pins")
        # The batch that was last recorded carries the run on. Without pins, it changes nothing.
        batch = arguments.get("batch") or (self.offered if pins else self.recorded)
        try:
            reply = tidy({"wing": self.wing, "budget": self._next_budget(), "batch": batch, "pins": pins})
        except PalaceError as error:
            return error.report()
        reply.pop("instructions", None)
        self._count(batch, reply)
        cost = PROMPT_TOKENS + len(as_text(reply).encode()) // BYTES_A_TOKEN
        self.is_finished = not reply["drawers"]
        self.is_capped = not self.is_finished and self.tokens + cost > (self.most_tokens or float("inf"))
        if self.is_finished:
            return reply
        if self.is_capped or self.tokens >= (self.pause_at or float("inf")):
            return self._stop(reply)
        self.tokens, self.offered = self.tokens + cost, reply["batch"]
        return reply

    def _next_budget(self) -> int:
        if not self.most_tokens:
            return self.budget
        # Half of what is left, in case a character takes several bytes.
        return min(self.budget, (self.most_tokens - self.tokens - PROMPT_TOKENS) * BYTES_A_TOKEN // 2)

    def _count(self, batch: str | None, reply: Json) -> None:
        self.remaining = reply["remaining"]
        self.pinned += reply.get("pinned", 0)
        self.refused += len(reply.get("refused", ()))
        if batch and batch == self.offered != self.recorded:
            self.run, self.recorded, self.batches, self.idle_calls = reply["run"], batch, self.batches + 1, 0

    def _stop(self, reply: Json) -> Json:
        stop: Json = {"batch": None, "drawers": [], "hint": "That is all for now."}
        if "refused" in reply:
            stop["hint"] = f"That is all for now. Send any corrected pins with the batch {self.recorded}."
        return reply | stop
