"""Claude.ai's export: `conversations.json`, a list of conversations."""

import re
from collections.abc import Iterator

from mempalace.ingest.source import Source
from mempalace.ingest.transcripts.fields import objects, string
from mempalace.ingest.transcripts.turns import (
    ASSISTANT,
    USER,
    Conversation,
    Turn,
    branch,
    instant,
    paragraphs,
    texts,
    without,
)
from mempalace.records import Json

NAME = "claude-ai"

_SPEAKERS = {"human": USER, "assistant": ASSISTANT}
_UNSUPPORTED = re.compile(r"```\n?This block is not supported on your current device yet\.\n?```\n*")
_ARTIFACT_TAG = re.compile(r"<antArtifact\b[^<>]*>|</antArtifact>")


def recognises(source: Source) -> bool:
    return any("chat_messages" in record for record in source.head)


def turns(source: Source) -> Iterator[Turn]:
    for chat in source.records():
        session = string(chat, "uuid")
        conversation = Conversation(session, string(chat, "name"))
        at = instant(chat.get("created_at"))
        for number, message in enumerate(_shown(source, chat)):
            at = instant(message.get("created_at")) or at
            if speaker := source.speaker(string(message, "sender"), _SPEAKERS):
                identity = string(message, "uuid") and f"{session}:{message['uuid']}"
                text, opens = _text(message, speaker), speaker == USER or not number
                yield Turn(speaker, text, conversation, opens, at, id=identity, thread=session)


def _shown(source: Source, chat: Json) -> list[Json]:
    messages = objects(chat, "chat_messages")
    nodes = {string(message, "uuid"): message for message in messages}
    leaf = string(chat, "current_leaf_message_uuid")
    if len(nodes) < len(messages) or not all("parent_message_uuid" in message for message in messages):
        return messages
    # An export may name no leaf, and some give every message the root as its parent.
    if not any(string(message, "parent_message_uuid") in nodes for message in messages):
        return messages
    if leaf not in nodes:
        parents = {string(message, "parent_message_uuid") for message in messages}
        leaves = [key for key in reversed(nodes) if key not in parents]
        leaf = max(leaves, key=lambda key: _time(nodes[key]), default="")
    return branch(source, nodes, leaf, "parent_message_uuid") or messages


def _time(message: Json) -> float:
    at = instant(message.get("created_at"))
    return at.timestamp() if at else 0


def _text(message: Json, speaker: str) -> str:
    # The flat `text` mixes in reasoning, so it is used only where there are no blocks.
    parts = texts(objects(message, "content") or message.get("text"))
    if speaker == USER:
        return paragraphs(
            parts + [string(file, "extracted_content") for file in objects(message, "attachments")]
        )
    text = _UNSUPPORTED.sub("", paragraphs(parts)).replace("</antThinking>\n\n", "</antThinking>")
    return _ARTIFACT_TAG.sub("```", without(text, "<antThinking>", "</antThinking>"))
