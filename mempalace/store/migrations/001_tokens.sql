-- A token itself is never stored. `wings` is JSON: a list, or null for every wing.
CREATE TABLE tokens (
    name TEXT PRIMARY KEY,
    digest BLOB NOT NULL UNIQUE,
    read_only INTEGER NOT NULL,
    wings TEXT NOT NULL,
    created_at TEXT NOT NULL
) WITHOUT ROWID;
