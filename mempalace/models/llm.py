"""The optional language model, behind any OpenAI-compatible chat endpoint."""

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass

from mempalace.config import LlmSettings
from mempalace.errors import PalaceError
from mempalace.masking import mask
from mempalace.models import endpoint
from mempalace.records import Json

# Local servers leave a reasoning model's thoughts in its reply, sometimes without the opening tag.
_THOUGHTS = re.compile(r"\A(?:.*</think>|\s*<think>.*)", re.DOTALL)


@dataclass(frozen=True)
class ToolCall:
    id: str
    name: str
    arguments: str
    """As the model wrote them, which may not be JSON."""
    extra_content: object = None
    """Gemini puts its thought signature here, and refuses a next request that lacks it."""

    def entry(self) -> Json:
        entry: Json = {
            "id": self.id,
            "type": "function",
            "function": {"name": self.name, "arguments": self.arguments},
        }
        return entry | ({"extra_content": self.extra_content} if self.extra_content else {})


@dataclass(frozen=True)
class Reply:
    text: str
    calls: tuple[ToolCall, ...]
    is_cut: bool
    """The server stopped it at its limit on length."""

    def message(self) -> Json:
        """The reply as the next request must repeat it."""
        calls = [call.entry() for call in self.calls]
        return {"role": "assistant", "content": self.text} | ({"tool_calls": calls} if calls else {})


def complete(settings: LlmSettings, instructions: str, prompt: str) -> str:
    return chat(settings, opening(instructions, prompt)).text


def opening(instructions: str, prompt: str) -> list[Json]:
    return [{"role": "system", "content": instructions}, {"role": "user", "content": prompt}]


def chat(settings: LlmSettings, messages: Sequence[Json], tools: Sequence[Json] = ()) -> Reply:
    """One turn. Each tool has a `name`, a `description` and the JSON schema of its `parameters`."""
    if not settings.url:
        raise PalaceError(
            "No language model is set up.",
            "Set `llm.url` (such as http://localhost:11434/v1) and `llm.model` in config.json.",
        )
    # No temperature or token limit: reasoning models refuse the usual names and values of both.
    body: Json = {"messages": list(messages)} | ({"model": settings.model} if settings.model else {})
    if tools:
        body["tools"] = [{"type": "function", "function": tool} for tool in tools]
    url = settings.url.rstrip("/") + "/chat/completions"
    answer = endpoint.post(url, settings.api_key, body, timeout=settings.timeout)
    try:
        return _reply(answer["choices"][0])
    except (LookupError, TypeError, AttributeError):
        raise PalaceError(
            f"{mask(url)[0]} did not answer with a chat completion.", "Check that `llm.url` ends in /v1."
        ) from None


def _reply(choice: Json) -> Reply:
    message = choice["message"]
    content = message.get("content") or ""
    if isinstance(content, list):
        content = "".join(part.get("text", "") for part in content)
    calls = tuple(_call(call, number) for number, call in enumerate(message.get("tool_calls") or ()))
    # JSON can spell a lone surrogate, which can be neither stored nor sent back.
    text = _THOUGHTS.sub("", content).strip().encode(errors="replace").decode()
    return Reply(text, calls, choice.get("finish_reason") == "length")


def _call(call: Json, number: int) -> ToolCall:
    arguments = call["function"].get("arguments") or {}
    written = arguments if isinstance(arguments, str) else json.dumps(arguments)
    name = str(call["function"]["name"])
    return ToolCall(str(call.get("id") or f"call_{number}"), name, written, call.get("extra_content"))
