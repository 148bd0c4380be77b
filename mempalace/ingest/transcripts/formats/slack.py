"""Slack's export: a folder of `YYYY-MM-DD.json` lists for each channel, beside `users.json`.

Nobody prompts or answers here, so an exchange is a run of messages with their threads.
"""

import datetime as dt
import re
from collections.abc import Iterator

from mempalace.ingest.source import Source
from mempalace.ingest.transcripts.fields import objects, string
from mempalace.ingest.transcripts.turns import Conversation, Turn, instant, paragraphs
from mempalace.records import Json

NAME = "slack"

_PAUSE = dt.timedelta(minutes=30)
_SPEECH = ("", "bot_message", "me_message", "thread_broadcast", "reply_broadcast", "file_share")
_MARKUP = re.compile(r"<([@#!]?)([^<>|]+)(?:\|([^<>]*))?>")


def recognises(source: Source) -> bool:
    return any(record.get("type") == "message" and "ts" in record for record in source.head)


def turns(source: Source) -> Iterator[Turn]:
    people = objects(source.relative(1, "users.json") or source.relative(1, "org_users.json"))
    names = {string(person, "id"): _name(person.get("profile")) or _name(person) for person in people}
    timed = [
        (instant(message.get("thread_ts")) or at, at, message)
        for message in source.records()
        if (at := instant(message.get("ts"))) and string(message, "subtype") in _SPEECH
    ]
    for _, _, message in timed:
        if name := _name(message.get("user_profile")):
            names[string(message, "user")] = name
    conversation = Conversation(title=f"#{source.name.parent.name}")
    previous: tuple[dt.datetime, dt.date] | None = None
    for root, at, message in sorted(timed, key=lambda entry: entry[:2]):
        user = string(message, "user")
        speaker = names.get(user) or user or string(message, "username") or _name(message.get("bot_profile"))
        opens = previous is None or root - previous[0] > _PAUSE or at.date() != previous[1]
        previous = root, at.date()
        yield Turn(
            speaker or "Bot", _text(message, names), conversation, opens, at, id=f"{user}:{message['ts']}"
        )


def _name(profile: object) -> str:
    return string(profile, "real_name") or string(profile, "display_name") or string(profile, "name")


def _text(message: Json, names: dict[str, str]) -> str:
    def plain(markup: re.Match[str]) -> str:
        sign, target, label = markup.groups()
        if sign:
            return ("#" if sign == "#" else "@") + (names.get(target) or label or target).lstrip("@")
        return f"{label} ({target})" if label and not target.endswith(label) else label or target

    # Beside text, an attachment is only a link's preview. Bots put their words there.
    text = string(message, "text") or paragraphs(
        string(card, "text") or string(card, "fallback") for card in objects(message, "attachments")
    )
    return _MARKUP.sub(plain, text).replace("&lt;", "<").replace("&gt;", ">").replace("&amp;", "&")
