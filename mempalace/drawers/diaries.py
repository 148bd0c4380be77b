"""A diary entry is a drawer."""

import datetime as dt
import secrets

from mempalace.drawers import filing
from mempalace.records import Draft, timestamp


def diary_draft(agent_name: str, text: str, topic: str, wing: str) -> Draft:
    agent, now = agent_key(agent_name), dt.datetime.now().astimezone()
    return Draft(
        wing,
        text,
        date=now.date(),
        date_source="timestamp",
        room="diary",
        kind="diary",
        added_by=agent,
        said_at=now,
        # The same words written twice are two entries.
        origin=f"diary/{timestamp(now)}/{secrets.token_hex(4)}",
        details={"agent": agent, "topic": filing.checked_name("topic", topic)},
    )


def agent_key(name: str) -> str:
    return filing.checked_name("agent", name).lower()
