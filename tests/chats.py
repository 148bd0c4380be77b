"""Writes one conversation as each host would, with the noise that the host adds."""

import datetime as dt
import io
import json
import uuid
import zipfile

import zstandard

START = dt.datetime(2024, 3, 9, 12, tzinfo=dt.UTC)
CWD = "/work-of-nobody/shop"
WAKE_UP = "<mempalace-memory>NOISE from an earlier day</mempalace-memory>"


def when(n):
    return START + dt.timedelta(seconds=n)


def stamp(n):
    return when(n).isoformat().replace("+00:00", "Z")


def uid(*parts):
    return str(uuid.uuid5(uuid.NAMESPACE_URL, repr(parts)))


def jsonl(rows):
    return "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in rows).encode()


def write(root, files):
    for name, text in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_bytes(text.encode() if isinstance(text, str) else text)


def zipped(members):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in members.items():
            archive.writestr(name, data)
    return buffer.getvalue()


def text_block(text):
    return {"type": "text", "text": text}


def claude_row(role, content, n, chat="a", **extra):
    message = {"role": role, "content": content, **extra.pop("message", {})}
    row = {"type": role, "uuid": uid(chat, role, n), "sessionId": chat, "cwd": CWD, "isSidechain": False}
    return {**row, "timestamp": stamp(int(n)), "message": message, **extra}


def claude_code(pairs, chat="a"):
    rows = [{"type": "file-history-snapshot", "snapshot": {}}]
    for n, (prompt, reply) in enumerate(pairs):
        one_reply = {"id": f"msg_{n}"}
        rows += [
            claude_row("user", [text_block(f"<system-reminder>NOISE</system-reminder>\n{prompt}")], n, chat),
            claude_row("user", "NOISE", n + 0.1, chat, isMeta=True),
            claude_row(
                "assistant", [{"type": "thinking", "thinking": "NOISE"}], n + 0.2, chat, message=one_reply
            ),
            claude_row("user", [{"type": "tool_result", "content": "NOISE"}], n + 0.3, chat),
            claude_row("assistant", [text_block(reply)], n + 0.4, chat, message=one_reply),
        ]
    return jsonl(rows)


def claude_turn(prompt, *steps, chat="a", first=0, **extra):
    """The rows of one turn. A step is the agent's words, or a tool, its input, its output and whether it failed."""
    rows = [("user", prompt)]
    for n, step in enumerate(steps):
        if isinstance(step, str):
            rows.append(("assistant", [text_block(step)]))
        else:
            tool, given, output, *failed = step
            call = f"{first}.{n}"
            result = {"type": "tool_result", "tool_use_id": call, "content": output, "is_error": bool(failed)}
            rows += [("assistant", [{"type": "tool_use", "id": call, "name": tool, "input": given}])]
            rows += [("user", [result])]
    return [claude_row(role, content, first + n, chat, **extra) for n, (role, content) in enumerate(rows)]


def codex_row(kind, n, **payload):
    return {"timestamp": stamp(n), "type": kind, "payload": payload}


def codex(pairs, chat="a", events="legacy", items=True):
    def message(role, text, n):
        item = [
            codex_row(
                "response_item", n, type="message", role=role, content=[{"type": "input_text", "text": text}]
            )
        ]
        who = "user" if role == "user" else "agent"
        done = {
            "type": f"{who.title()}Message",
            "content": [{"type": "text" if who == "user" else "Text", "text": text}],
        }
        event = {
            "legacy": [codex_row("event_msg", n, type=f"{who}_message", message=text)],
            "paginated": [codex_row("event_msg", n, type="item_completed", item=done)],
            None: [],
        }
        return item * items + event[events]

    rows = [codex_row("session_meta", 0, id=chat, cwd=CWD, source="cli")]
    for n, (prompt, reply) in enumerate(pairs):
        injected = [{"type": "input_text", "text": "<environment_context>NOISE</environment_context>"}]
        rows += [
            codex_row("event_msg", n, type="task_started", turn_id=uid(chat, n)),
            codex_row("response_item", n, type="message", role="user", content=injected),
            *message("user", prompt, n),
            codex_row("response_item", n, type="function_call_output", output="NOISE"),
            *message("assistant", reply, n),
            codex_row("compacted", n, replacement_history=[{"role": "user", "content": "NOISE"}]),
        ]
    return jsonl(rows)


def cursor(pairs, chat="a"):
    rows = []
    for prompt, reply in pairs:
        asked = text_block(f"<open_files>NOISE</open_files>\n<user_query>\n{prompt}\n</user_query>")
        answered = [text_block(f"{reply}\n\n[REDACTED]"), {"type": "tool_use", "input": {"path": "NOISE"}}]
        rows += [{"role": "user", "message": {"content": [asked]}}]
        rows += [{"role": "assistant", "message": {"content": answered}}, {"type": "turn_ended"}]
    return jsonl(rows)


def gemini_row(kind, content, n, chat="a"):
    return {"id": uid(chat, kind, n), "timestamp": stamp(int(n)), "type": kind, "content": content}


def gemini(pairs, chat="a"):
    rows = [{"sessionId": chat, "projectHash": "0" * 64, "kind": "main"}]
    for n, (prompt, reply) in enumerate(pairs):
        rows += [
            gemini_row(
                "user", [{"text": prompt}, {"text": f"<hook_context>{WAKE_UP}</hook_context>"}], n, chat
            ),
            gemini_row("user", [{"functionResponse": {"output": "NOISE"}}], n + 0.5, chat),
            gemini_row("info", "NOISE", n, chat),
            gemini_row("gemini", "", n, chat),
            gemini_row("gemini", reply, n, chat),
            {"$set": {"lastUpdated": stamp(n)}},
        ]
    return jsonl(rows)


def vscode(pairs, chat="a"):
    def row(kind, n, **data):
        return {"type": kind, "data": data, "id": str(uuid.uuid4()), "timestamp": stamp(n)}

    rows = [row("session.start", 0, sessionId=chat, context={"cwd": CWD})]
    for n, (prompt, reply) in enumerate(pairs):
        rows += [row("user.message", n, content=prompt), row("tool.execution_complete", n, content="NOISE")]
        rows += [row("assistant.message", n, content=reply, reasoningText="NOISE")]
    return jsonl(rows)


def dsh(pairs, chat="a"):
    def row(kind, n, **data):
        return {"type": kind, "seq": n, "time": int(when(n).timestamp() * 1000) + ord(chat), "data": data}

    rows = [{"type": "session", "id": chat, "createdAt": 0, "cwd": CWD}]
    for n, (prompt, reply) in enumerate(pairs):
        answer = {"content": [{"type": "reasoning", "text": "NOISE"}, text_block(reply)]}
        summary = row("user/message", n, source={"kind": "user"}, content=[text_block("NOISE")])
        rows += [
            row("user/message", n, source={"kind": "user"}, content=[text_block(prompt)]),
            row("user/message", n, source={"kind": "plugin"}, content=[text_block("NOISE")]),
            row("assistant/chunk", n, text="NOISE"),
            row("assistant/message", n, message=answer),
            {**summary, "surfaceOp": {"op": "replace", "start": 0, "end": n}},
        ]
    return b"".join(zstandard.compress(jsonl([row])) for row in rows)


def opencode(pairs, chat="a"):
    def message(role, n, *parts, **info):
        created = int(when(n).timestamp() * 1000) + ord(chat)
        return {"info": {"role": role, "time": {"created": created}, **info}, "parts": list(parts)}

    rows = [{"info": {"id": f"ses_{chat}", "directory": CWD}}]
    for n, (prompt, reply) in enumerate(pairs):
        rows += [
            message("user", n, text_block(prompt), text_block("NOISE") | {"synthetic": True}),
            message("user", n, {"type": "compaction"}),
            message("assistant", n, text_block("NOISE"), summary=True),
            message("assistant", n, {"type": "reasoning", "text": "NOISE"}, text_block(reply)),
        ]
    return jsonl(rows)


def openclaw(pairs, chat="a"):
    def row(role, n, *content):
        message = {"role": role, "content": list(content)}
        return {"type": "message", "id": uid(chat, role, n), "timestamp": stamp(n), "message": message}

    rows = [{"type": "session", "id": chat, "timestamp": stamp(0), "cwd": CWD}]
    for n, (prompt, reply) in enumerate(pairs):
        rows += [row("user", n, text_block(prompt)), row("toolResult", n, text_block("NOISE"))]
        rows += [row("assistant", n, {"type": "thinking", "thinking": "NOISE"}, text_block(reply))]
        rows += [{"type": "compaction", "summary": "NOISE"}]
    return jsonl(rows)


def chatgpt_conversation(pairs, chat="a"):
    mapping, leaf = {"root": {"id": "root", "message": None, "parent": None}}, "root"

    def node(role, text, n, parent, **extra):
        key = uid(chat, len(mapping))
        message = {
            "id": key,
            "author": {"role": role},
            "create_time": when(n).timestamp(),
            "recipient": "all",
        }
        content = {"content_type": "text", "parts": [text]}
        mapping[key] = {"id": key, "parent": parent, "message": {**message, "content": content, **extra}}
        return key

    for n, (prompt, reply) in enumerate(pairs):
        node("user", "NOISE on an abandoned branch", n, leaf)
        leaf = node("user", prompt, n, leaf)
        leaf = node("tool", "NOISE", n, node("assistant", "NOISE", n, leaf, recipient="web"))
        leaf = node("assistant", f"{reply} \ue200cite\ue202turn0search1\ue201", n, leaf)
    return {
        "title": "Shop",
        "create_time": START.timestamp(),
        "mapping": mapping,
        "current_node": leaf,
        "id": chat,
    }


def chatgpt(pairs, chat="a"):
    return json.dumps([chatgpt_conversation(pairs, chat)]).encode()


def claude_ai(pairs, chat="a"):
    messages = []
    for n, (prompt, reply) in enumerate(pairs):
        blocks = [
            {"type": "thinking", "thinking": "NOISE"},
            text_block(f"<antThinking>NOISE</antThinking>\n\n{reply}"),
        ]
        messages += [
            {"uuid": uid(chat, n), "sender": "human", "created_at": stamp(n), "text": prompt},
            {"uuid": uid(chat, n, 1), "sender": "assistant", "text": "NOISE", "content": blocks},
        ]
    return json.dumps([{"uuid": chat, "name": "Shop", "chat_messages": messages}], indent=1).encode()


def slack(pairs, chat="a"):
    def message(name, text, n, **extra):
        text = text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")
        sent = {"type": "message", "user": f"U{name}", "ts": f"{when(n).timestamp():.0f}.000{ord(chat)}"}
        return {**sent, "text": text, "user_profile": {"real_name": name}, **extra}

    rows = [message("User", "NOISE has joined", -1, subtype="channel_join")]
    for n, (prompt, reply) in enumerate(pairs):
        rows += [message("User", prompt, n * 1900), message("Assistant", reply, n * 1900 + 1)]
    return json.dumps(rows).encode()


def log(pairs, chat="a"):
    turns = "".join(f"User: {prompt}\nAssistant: {reply}\n" for prompt, reply in pairs)
    return f"# {START.astimezone().date()}\n\n{turns}".encode()


# The name of each file, and what writes it.
FORMATS = {
    "claude-code.jsonl": claude_code,
    "codex.jsonl": codex,
    "codex-items.jsonl": lambda pairs, chat="a": codex(pairs, chat, events=None),
    "codex-paginated.jsonl": lambda pairs, chat="a": codex(pairs, chat, events="paginated", items=False),
    "codex.jsonl.zst": lambda pairs, chat="a": zstandard.compress(codex(pairs, chat)),
    f"{uid('cursor')}.jsonl": cursor,
    "gemini.jsonl": gemini,
    "vscode.jsonl": vscode,
    "session.jsonl.zstd": dsh,
    "opencode.jsonl": opencode,
    "openclaw.jsonl": openclaw,
    "conversations.json": chatgpt,
    "claude.json": claude_ai,
    "slack.json": slack,
    "chat.txt": log,
}


def said(pairs):
    return [f"User: {prompt}\n\nAssistant: {reply}" for prompt, reply in pairs]
