"""The last resort for a transcript of no known format: rows that each give a role and its words."""

from collections.abc import Iterator

from mempalace.ingest.source import Source
from mempalace.ingest.transcripts.fields import dig, string
from mempalace.ingest.transcripts.turns import ASSISTANT, USER, Conversation, Turn, instant, paragraphs, texts
from mempalace.records import Json

NAME = "chat"

_SPEAKERS = {"user": USER, "human": USER, "assistant": ASSISTANT, "model": ASSISTANT}


def recognises(source: Source) -> bool:
    return source.shape == "rows" and any(_said(row) for row in source.head)


def turns(source: Source) -> Iterator[Turn]:
    conversation = Conversation(source.name.stem)
    for row in source.records():
        if said := _said(row):
            speaker, text = said
            at = instant(row.get("timestamp") or row.get("created_at") or row.get("time"))
            yield Turn(speaker, text, conversation, speaker == USER, at, thread=source.name.stem)


def _said(row: Json) -> tuple[str, str] | None:
    for message in (row, row.get("message"), row.get("payload"), row.get("data")):
        speaker = _SPEAKERS.get(string(message, "role").lower())
        words = dig(message, "content") or dig(message, "text") or dig(message, "parts")
        if speaker and (text := paragraphs(texts(words))):
            return speaker, text
    return None
