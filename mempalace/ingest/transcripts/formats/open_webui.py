"""Open WebUI's export: a list of chats, each a tree of messages. Old exports have no `chat` around them."""

import re
from collections.abc import Iterator

from mempalace.ingest.source import Source
from mempalace.ingest.transcripts.fields import dig, objects, string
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

NAME = "open-webui"

_SPEAKERS = {"user": USER, "assistant": ASSISTANT, "system": None, "tool": None}
_WORKINGS = re.compile(r'<details\s+type="(?:reasoning|tool_calls|code_interpreter)"')


def recognises(source: Source) -> bool:
    chats = (record.get("chat") or record for record in source.head)
    return any(isinstance(dig(chat, "history", "messages"), dict) for chat in chats)


def turns(source: Source) -> Iterator[Turn]:
    for record in source.records():
        chat = record.get("chat") or record
        session = string(record, "id") or string(chat, "id") or None
        conversation = Conversation(session, string(record, "title") or string(chat, "title"))
        at, first = instant(record.get("created_at")) or instant(dig(chat, "timestamp")), True
        for message in _shown(source, chat):
            at = instant(message.get("timestamp")) or at
            if speaker := source.speaker(string(message, "role"), _SPEAKERS):
                # An imported or cloned chat gets a new id, and its messages keep theirs.
                identity = string(message, "id")
                lasting = identity if len(identity) >= 32 else None
                text = paragraphs(texts(message.get("content"))) if speaker == USER else _reply(message)
                opens, thread = first or speaker == USER, f"{conversation.title}:{message.get('timestamp')}"
                yield Turn(speaker, text, conversation, opens, at, id=lasting, thread=thread)
                first = False


def _shown(source: Source, chat: object) -> list[Json]:
    """The messages on the branch that the user last saw, or failing that, on the last one written."""
    tree = dig(chat, "history", "messages")
    nodes = {key: one for key, one in tree.items() if isinstance(one, dict)} if isinstance(tree, dict) else {}
    if isinstance(tree, dict) and len(nodes) < len(tree):
        source.warnings.add("damaged messages were left out")
    if not nodes:
        return objects(chat, "messages")
    leaf = string(chat, "history", "currentId")
    return branch(source, nodes, leaf if leaf in nodes else list(nodes)[-1], "parentId")


def _reply(message: Json) -> str:
    """Newer versions may leave `content` empty, and keep the words among the items of `output`."""
    items = (item for item in objects(message, "output") if item.get("type") == "message")
    said = texts(message.get("content")) or [text for item in items for text in texts(item.get("content"))]
    text = without(_WORKINGS.sub("\0", paragraphs(said)), "\0", "</details>").partition("\0")[0]
    return text.partition("</think>")[2] if text.startswith("<think>") else text
