-- What was handed to a model. `parts` is JSON: each drawer's id, the offsets shown, and a checksum of its text.
CREATE TABLE batches (
    batch TEXT PRIMARY KEY,
    at TEXT NOT NULL,
    keeps_to_wing INTEGER NOT NULL,
    parts TEXT NOT NULL
) WITHOUT ROWID;
CREATE INDEX batches_by_time ON batches (at);

-- How far a model has read a drawer that is too long for one batch.
CREATE TABLE partly_tidied (
    drawer INTEGER PRIMARY KEY REFERENCES drawers ON DELETE CASCADE,
    run TEXT NOT NULL,
    at TEXT NOT NULL,
    reached INTEGER NOT NULL
);
