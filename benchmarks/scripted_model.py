"""A model on loopback that follows a script, for driving real hosts. It speaks Anthropic's and OpenAI's APIs."""

import json
import threading
import uuid
from collections.abc import Iterator
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any, NamedTuple

Json = dict[str, Any]


class Call(NamedTuple):
    tool: str
    arguments: Json | str
    """A string for a tool that takes free text, such as a patch."""
    namespace: str = ""


class ScriptedModel(ThreadingHTTPServer):
    """Each request that offers tools gets the script's next step: words, or a `Call`."""

    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.script: list[str | Call] = []
        self.requests: list[Json] = []
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def next_step(self, request: Json) -> str | Call:
        if not (request.get("tools") and self.script):
            return "OK."  # A host also asks for titles and summaries.
        self.requests.append(request)
        return self.script.pop(0)


class _Handler(BaseHTTPRequestHandler):
    server: ScriptedModel

    def do_POST(self) -> None:
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        writer = _WRITERS.get(self.path.partition("?")[0].rpartition("/")[2])
        if writer is None:
            self.send_error(404)
            return
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.end_headers()
        for event in writer(self.server.next_step(request), uuid.uuid4().hex):
            name = f"event: {event['type']}\n" if "type" in event else ""
            self.wfile.write(f"{name}data: {json.dumps(event)}\n\n".encode())

    def log_message(self, format: str, *args: Any) -> None:
        pass


def _messages(step: str | Call, name: str) -> Iterator[Json]:
    if isinstance(step, Call):
        block = {"type": "tool_use", "id": f"toolu_{name}", "name": step.tool, "input": {}}
        delta = {"type": "input_json_delta", "partial_json": json.dumps(step.arguments)}
    else:
        block, delta = {"type": "text", "text": ""}, {"type": "text_delta", "text": step}
    usage = {"input_tokens": 1, "output_tokens": 1}
    message = {
        "id": f"msg_{name}",
        "type": "message",
        "role": "assistant",
        "model": "scripted",
        "content": [],
    }
    yield {"type": "message_start", "message": message | {"usage": usage}}
    yield {"type": "content_block_start", "index": 0, "content_block": block}
    yield {"type": "content_block_delta", "index": 0, "delta": delta}
    yield {"type": "content_block_stop", "index": 0}
    reason = "tool_use" if isinstance(step, Call) else "end_turn"
    yield {"type": "message_delta", "delta": {"stop_reason": reason}, "usage": usage}
    yield {"type": "message_stop"}


def _responses(step: str | Call, name: str) -> Iterator[Json]:
    if isinstance(step, str):
        item: Json = {
            "type": "message",
            "role": "assistant",
            "content": [{"type": "output_text", "text": step}],
        }
    elif step.tool == "tool_search":
        item = {"type": "tool_search_call", "call_id": name, "execution": "client"}
        item |= {"arguments": step.arguments}
    elif isinstance(step.arguments, str):
        item = {"type": "custom_tool_call", "call_id": name, "name": step.tool, "input": step.arguments}
    else:
        item = {"type": "function_call", "call_id": name, "name": step.tool}
        item |= {"arguments": json.dumps(step.arguments), "namespace": step.namespace or None}
    yield {"type": "response.created", "response": {"id": name}}
    yield {"type": "response.output_item.done", "item": item}
    yield {"type": "response.completed", "response": {"id": name}}


def _completions(step: str | Call, name: str) -> Iterator[Json]:
    if isinstance(step, str):
        delta: Json = {"content": step}
    else:
        arguments = step.arguments if isinstance(step.arguments, str) else json.dumps(step.arguments)
        call = {"id": f"call_{name}", "function": {"name": step.tool, "arguments": arguments}}
        delta = {"tool_calls": [{"index": 0, "type": "function", **call}]}
    chunk = {"id": name, "object": "chat.completion.chunk", "created": 0, "model": "scripted"}
    yield chunk | {"choices": [{"index": 0, "delta": {"role": "assistant", **delta}}]}
    reason = "stop" if isinstance(step, str) else "tool_calls"
    yield chunk | {"choices": [{"index": 0, "delta": {}, "finish_reason": reason}]}


_WRITERS = {"messages": _messages, "responses": _responses, "completions": _completions}
