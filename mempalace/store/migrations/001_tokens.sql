-- A token itself is never stored. `wings` is a JSON list, or null for every wing.
CREATE TABLE tokens (
    name TEXT PRIMARY KEY,
    digest BLOB NOT NULL UNIQUE,
    read_only INTEGER NOT NULL,
    wings TEXT,
    created_at TEXT NOT NULL
) WITHOUT ROWID;
