-- Everything here is derived from the drawers.

-- A passage never changes and its id is never used again, so whatever follows this table (each process's
-- catalogue, the vector index) needs only the new rows and `removals`.
CREATE TABLE passages (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    drawer INTEGER NOT NULL REFERENCES drawers ON DELETE CASCADE,
    shelf INTEGER NOT NULL,
    length INTEGER NOT NULL,
    digest INTEGER NOT NULL,
    start INTEGER NOT NULL,
    heading TEXT NOT NULL,
    terms TEXT NOT NULL,
    text TEXT NOT NULL
);
CREATE INDEX passages_by_drawer ON passages (drawer);
-- Lets a catalogue load without reading any text.
CREATE INDEX passage_outlines ON passages (id, drawer, shelf, length);

CREATE VIRTUAL TABLE keywords USING fts5 (
    terms, content = passages, content_rowid = id, detail = none, columnsize = 0,
    tokenize = "ascii tokenchars '_'"
);

CREATE TABLE figures (
    passage INTEGER NOT NULL REFERENCES passages ON DELETE CASCADE,
    position INTEGER NOT NULL,
    kind TEXT NOT NULL,
    key TEXT NOT NULL,
    label TEXT NOT NULL,
    near TEXT NOT NULL,
    owners TEXT NOT NULL,
    mood TEXT NOT NULL,
    written TEXT NOT NULL,
    start INTEGER NOT NULL,
    end INTEGER NOT NULL,
    PRIMARY KEY (passage, position)
) WITHOUT ROWID;

CREATE TABLE closets (
    drawer INTEGER PRIMARY KEY REFERENCES drawers ON DELETE CASCADE,
    terms TEXT NOT NULL,
    lines TEXT NOT NULL
);

CREATE TABLE pending (passage INTEGER PRIMARY KEY REFERENCES passages ON DELETE CASCADE);

CREATE TABLE vectors (
    serial INTEGER PRIMARY KEY AUTOINCREMENT,
    passage INTEGER NOT NULL UNIQUE REFERENCES passages ON DELETE CASCADE,
    digest INTEGER NOT NULL,
    vector BLOB NOT NULL  -- signed bytes: only the direction matters
);
CREATE INDEX vectors_by_digest ON vectors (digest);

CREATE TABLE removals (serial INTEGER PRIMARY KEY AUTOINCREMENT, passage INTEGER NOT NULL);

CREATE TRIGGER passage_removed AFTER DELETE ON passages BEGIN
    INSERT INTO keywords (keywords, rowid, terms) VALUES ('delete', old.id, old.terms);
    INSERT INTO removals (passage) VALUES (old.id);
END;
CREATE TRIGGER vector_made AFTER INSERT ON vectors BEGIN
    DELETE FROM pending WHERE passage = new.passage;
END;
