-- Which wing each project has. A project is known by several keys, each a digest of an address or a path.
CREATE TABLE projects (
    key BLOB PRIMARY KEY,
    kind TEXT NOT NULL,  -- repository, folder, or a name that its wing had before
    wing TEXT NOT NULL,
    name TEXT NOT NULL
) WITHOUT ROWID;
CREATE INDEX projects_by_wing ON projects (wing);

CREATE TRIGGER projects_lose_wing AFTER DELETE ON wings BEGIN
    DELETE FROM projects WHERE wing = old.wing;
END;

CREATE INDEX turns_by_session ON drawers (json_extract(details, '$.session'), said_at) WHERE kind = 'exchange';
-- Or a wake-up would read every note in search of the last session.
CREATE INDEX turns_by_date ON drawers (date, said_at) WHERE kind = 'exchange';
CREATE INDEX turns_by_wing ON drawers (wing, date, said_at) WHERE kind = 'exchange';

CREATE INDEX renamed_wings ON writes (wing, target) WHERE action = 'rename';
