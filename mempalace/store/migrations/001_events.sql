INSERT INTO meta VALUES ('replica', 'rep_' || lower(hex(randomblob(16))));

-- `seq` is the order of arrival here, which cursors follow. `hlc` is the order that every replica agrees on.
CREATE TABLE events (
    seq INTEGER PRIMARY KEY AUTOINCREMENT,
    id TEXT NOT NULL UNIQUE,
    wing TEXT,
    stream_key TEXT NOT NULL,
    origin_replica TEXT,
    origin_seq INTEGER,
    hlc TEXT,
    type TEXT NOT NULL,
    stream TEXT NOT NULL,
    room TEXT NOT NULL,
    topic TEXT,
    from_agent TEXT NOT NULL,
    to_agent TEXT,
    correlation_id TEXT,
    branch TEXT,
    base_commit TEXT,
    status TEXT,
    created_at TEXT NOT NULL,
    artifact_ids TEXT NOT NULL,
    metadata TEXT NOT NULL,
    body TEXT NOT NULL
);
CREATE INDEX events_by_stream ON events (stream_key);
CREATE INDEX events_by_correlation ON events (correlation_id, stream_key) WHERE correlation_id IS NOT NULL;
CREATE INDEX events_by_origin ON events (origin_replica, origin_seq);
CREATE INDEX events_by_clock ON events (hlc);

CREATE TABLE artifacts (
    id TEXT PRIMARY KEY,
    wing TEXT,
    kind TEXT NOT NULL,
    sha256 TEXT NOT NULL,
    size_bytes INTEGER NOT NULL,
    created_by TEXT NOT NULL,
    created_at TEXT NOT NULL,
    origin_replica TEXT,
    metadata TEXT NOT NULL,
    content TEXT NOT NULL
);

-- Whoever may read an event may read the artifacts that it is linked to.
CREATE TABLE event_artifacts (
    event INTEGER NOT NULL REFERENCES events ON DELETE CASCADE,
    artifact TEXT NOT NULL REFERENCES artifacts ON DELETE CASCADE,
    PRIMARY KEY (artifact, event)
) WITHOUT ROWID;
CREATE INDEX artifacts_by_event ON event_artifacts (event);

-- Forgotten events and artifacts, which neither sync nor import brings back. `seq` keeps a cursor valid.
CREATE TABLE tombstones (id TEXT PRIMARY KEY, wing TEXT, seq INTEGER) WITHOUT ROWID;

-- Each task's present state, derived from its events.
CREATE TABLE tasks (
    request INTEGER PRIMARY KEY REFERENCES events ON DELETE CASCADE,
    status TEXT NOT NULL,
    agent TEXT,
    lease_until TEXT,
    updated_at TEXT NOT NULL
);
CREATE INDEX tasks_by_status ON tasks (status);

-- How far this palace has synced with each server: the last event sent, and the last one fetched.
CREATE TABLE peers (
    url TEXT PRIMARY KEY,
    view TEXT NOT NULL,
    replica_id TEXT NOT NULL,
    sent TEXT,
    fetched TEXT,
    synced_at TEXT,
    problem TEXT
) WITHOUT ROWID;
