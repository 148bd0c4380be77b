-- Which version of each reader made what is derived from a drawer. An older one's work is done again.
CREATE TABLE readings (
    drawer INTEGER NOT NULL REFERENCES drawers ON DELETE CASCADE,
    reader TEXT NOT NULL,
    version INTEGER NOT NULL,
    PRIMARY KEY (drawer, reader)
) WITHOUT ROWID;
CREATE INDEX readings_by_version ON readings (reader, version, drawer);

INSERT INTO readings SELECT id, 'passages', 1 FROM drawers;
