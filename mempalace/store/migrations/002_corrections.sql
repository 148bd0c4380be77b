-- What the source of a mined or captured drawer last said, so that a correction can be told from news.
-- Digests alone, since a correction may have taken out a secret. A drawer that 1.0.0 filed has no row.
CREATE TABLE source_texts (
    drawer INTEGER PRIMARY KEY REFERENCES drawers ON DELETE CASCADE,
    characters INTEGER NOT NULL,
    sentences TEXT NOT NULL
);

CREATE INDEX revised_from_source ON writes (target, at) WHERE action = 'revise';
