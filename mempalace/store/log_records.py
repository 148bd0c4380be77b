"""The records of the event log. Their fields are those of MemPalace 3.x, and all are JSON."""

from dataclasses import dataclass, field

from mempalace.records import Json, name_key

PROJECT_STREAM = "project/"


def stream_wing(stream: str) -> str | None:
    """The stream `project/NAME` belongs to the wing NAME, and any other stream to no wing."""
    key = name_key(stream)
    return key.removeprefix(PROJECT_STREAM) or None if key.startswith(PROJECT_STREAM) else None


@dataclass(frozen=True, kw_only=True)
class Event:
    id: str
    seq: int = 0
    """Its place in this palace's log. Insertion assigns it."""
    origin_replica: str | None = None
    origin_seq: int | None = None
    hlc: str | None = None
    """A hybrid logical clock, `MILLISECONDS-COUNTER-REPLICA`: an event sorts after all that its author saw."""
    type: str
    stream: str
    room: str
    topic: str | None = None
    from_agent: str
    to_agent: str | None = None
    correlation_id: str | None = None
    branch: str | None = None
    base_commit: str | None = None
    status: str | None = None
    artifact_ids: list[str] = field(default_factory=list)
    body: str = ""
    created_at: str
    metadata: Json = field(default_factory=dict)

    @property
    def wing(self) -> str | None:
        return stream_wing(self.stream)


@dataclass(frozen=True, kw_only=True)
class Artifact:
    id: str
    kind: str
    sha256: str
    size_bytes: int
    created_by: str
    created_at: str
    origin_replica: str | None = None
    wing: str | None = None
    metadata: Json = field(default_factory=dict)
    content: str
