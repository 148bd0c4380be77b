"""OpenClaw: a session in `~/.openclaw/agents/<agent>/agent/openclaw-agent.sqlite`, or an older JSONL file.

It also talks to other people, and wakes itself. Only what its owner said is read, with the replies.
"""

import re
from collections.abc import Iterator

from mempalace.ingest.source import Source
from mempalace.ingest.transcripts.actions import Calls
from mempalace.ingest.transcripts.fields import dig, objects, string
from mempalace.ingest.transcripts.turns import (
    ASSISTANT,
    USER,
    Conversation,
    Turn,
    acting,
    instant,
    paragraphs,
    texts,
)
from mempalace.records import Json

NAME = "openclaw"

# Its agents live in such a folder, which is no project.
_OWN_FOLDER = re.compile(r"[\\/]workspace(?:-[^\\/]*)?\Z")
_UNATTENDED = re.compile(r":(?:subagent|cron|hook):")
_SELF_PROMPTED = (
    "[OpenClaw ",
    "[cron:",
    "[Inter-session message]",
    "<<<BEGIN_OPENCLAW_INTERNAL_CONTEXT>>>",
    "Read HEARTBEAT.md",
    "Pre-compaction memory flush",
    "A new session was started via",
)
# Before a prompt: blocks about its sender and its channel, and the time.
_ENVELOPE = re.compile(
    r"\A(?:\[[A-Z][a-z]{2} \d{4}-\d\d-\d\d \d\d:\d\d[^\]\n]{0,40}\] "
    r"|[^\n]{1,100}(?:⟦openclaw:ctx⟧|\(untrusted[^)\n]{0,40}\):)\n```json\n(?:(?!```).*\n)*+```\s*)++"
)
_DIRECTIVE = re.compile(r"\[\[ ?(?:reply_to(?:_current|:[^\]\n]{0,100})|audio_as_voice) ?\]\] ?")


def recognises(source: Source) -> bool:
    return any(row.get("type") == "session" and {"timestamp", "cwd"} <= row.keys() for row in source.head)


def turns(source: Source) -> Iterator[Turn]:
    header = source.head[0]
    conversation = Conversation(
        string(header, "id"),
        cwd=None if _OWN_FOLDER.search(string(header, "cwd")) else string(header, "cwd"),
        subagent=bool(_UNATTENDED.search(string(header, "sessionKey"))),
    )
    calls, is_wanted = Calls(), False
    for row in source.records():
        message = row.get("message") if row.get("type") == "message" else None
        role, at = string(message, "role"), instant(row.get("timestamp"))
        text = paragraphs(texts(dig(message, "content")))
        if role == "user" and (is_wanted := _is_the_owners(message, text)):
            # A fork copies its parent's rows. Ids were short once, so the time helps to tell them apart.
            thread = f"{string(row, 'id')} {string(row, 'timestamp')}"
            yield Turn(USER, _ENVELOPE.sub("", text), conversation, True, at, thread=thread)
        elif role == "assistant" and is_wanted:
            if text not in ("NO_REPLY", "HEARTBEAT_OK") and dig(message, "model") != "delivery-mirror":
                yield Turn(ASSISTANT, _DIRECTIVE.sub("", text), conversation, False, at)
            for call in objects(message, "content"):
                yield from _called(call, calls, conversation)
        elif role == "toolResult":
            failed = bool(dig(message, "isError") or dig(message, "details", "exitCode"))
            calls.get(string(message, "toolCallId")).finish(text, failed=failed)


def _is_the_owners(message: object, text: str) -> bool:
    is_hidden = dig(message, "display") is False or dig(message, "__openclaw", "senderIsOwner") is False
    if is_hidden or string(message, "provenance", "kind") not in ("", "external_user"):
        return False
    envelope = _ENVELOPE.match(text)
    # Older files do not say who the owner is, so their groups are left out.
    if (
        envelope
        and '"is_group_chat": true' in envelope[0]
        and not dig(message, "__openclaw", "senderIsOwner")
    ):
        return False
    return not text.startswith(_SELF_PROMPTED, envelope.end() if envelope else 0)


def _called(block: Json, calls: Calls, conversation: Conversation) -> Iterator[Turn]:
    if block.get("type") != "toolCall":
        return
    tool, given = string(block, "name"), block.get("arguments")
    if tool == "tool_call":  # Most tools are reached through this one.
        tool, given = string(given, "id"), dig(given, "args")
    if (
        tool == "message"
        and dig(given, "action") == "send"
        and not (dig(given, "target") or dig(given, "to"))
    ):
        yield Turn(ASSISTANT, string(given, "message"), conversation, opens=False)
    elif action := calls.start(string(block, "id"), tool, given):
        yield acting(action, conversation)
