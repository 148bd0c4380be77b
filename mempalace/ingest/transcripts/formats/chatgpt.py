"""ChatGPT's export: `conversations.json`, or shards of it, each a list of conversation trees."""

import json
import re
from collections.abc import Iterator

from mempalace.ingest.source import Source
from mempalace.ingest.transcripts.fields import dig, string
from mempalace.ingest.transcripts.turns import (
    ASSISTANT,
    USER,
    Conversation,
    Turn,
    branch,
    instant,
    paragraphs,
    texts,
)
from mempalace.records import Json

NAME = "chatgpt"

_SPEAKERS = {"user": USER, "assistant": ASSISTANT, "system": None, "tool": None}
_MARKUP = re.compile("( ?)\ue200([^\ue200\ue201]*)\ue201|[\ue202-\ue206]|【[^【】†]*†[^【】]*】")


def recognises(source: Source) -> bool:
    marks = {"mapping", "current_node", "create_time", "conversation_id"}
    return any(len(record.keys() & marks) > 1 for record in source.head)


def turns(source: Source) -> Iterator[Turn]:
    for chat in source.records():
        session = string(chat, "conversation_id") or string(chat, "id") or str(chat.get("create_time"))
        conversation = Conversation(session, string(chat, "title"))
        at, first = instant(chat.get("create_time")), True
        for message in _shown(source, chat):
            at = instant(message.get("create_time")) or at
            speaker = source.speaker(string(message, "author", "role"), _SPEAKERS)
            identity = string(message, "id")
            if speaker and _is_speech(message):
                parts = texts(dig(message, "content", "parts"))
                text = paragraphs(parts) if speaker == USER else _MARKUP.sub(_plain, paragraphs(parts))
                # A chat branched from another repeats its messages under the same UUIDs.
                lasting = identity if len(identity) >= 32 else None
                yield Turn(
                    speaker, text, conversation, first or speaker == USER, at, id=lasting, thread=session
                )
                first = False


def _shown(source: Source, chat: Json) -> list[Json]:
    """The messages on the branch that the user last saw, or failing that, the newest branch."""
    mapping = chat.get("mapping")
    nodes = (
        {key: node for key, node in mapping.items() if isinstance(node, dict)}
        if isinstance(mapping, dict)
        else {}
    )
    by_time = sorted(nodes, key=lambda key: _time(nodes[key]))
    if any(node.get("parent") for node in nodes.values()):
        parents = {string(node, "parent") for node in nodes.values()}
        leaf = string(chat, "current_node")
        if leaf not in nodes:
            leaf = next((key for key in reversed(by_time) if key not in parents), by_time[-1])
        path = branch(source, {key: nodes[key] for key in by_time}, leaf, "parent")
    else:
        path = [nodes[key] for key in by_time]
    return [node["message"] for node in path if isinstance(node.get("message"), dict)]


def _time(node: Json) -> float:
    at = instant(dig(node, "message", "create_time"))
    return at.timestamp() if at else 0


def _is_speech(message: Json) -> bool:
    return (
        dig(message, "content", "content_type") in ("text", "multimodal_text", None)
        and message.get("recipient") in ("all", None)
        and not dig(message, "metadata", "is_visually_hidden_from_conversation")
    )


def _plain(markup: re.Match[str]) -> str:
    """Citations go. A name that the app shows as a link is part of its sentence, and stays."""
    kind, _, body = (markup[2] or "").partition("\ue202")
    try:
        return f"{markup[1]}{json.loads(body)[1]}" if kind == "entity" else ""
    except (ValueError, LookupError, TypeError):
        return ""
