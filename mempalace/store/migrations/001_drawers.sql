CREATE TABLE meta (key TEXT PRIMARY KEY, value TEXT NOT NULL) WITHOUT ROWID;
-- Whatever is derived from the vectors starts again when the epoch changes.
INSERT INTO meta VALUES ('epoch', lower(hex(randomblob(8))));

-- Every other table names wings and rooms by key. These two keep the first spelling.
CREATE TABLE wings (wing TEXT PRIMARY KEY, name TEXT NOT NULL) WITHOUT ROWID;
CREATE TABLE rooms (wing TEXT, room TEXT, name TEXT NOT NULL, PRIMARY KEY (wing, room)) WITHOUT ROWID;

-- A shelf is the drawers of one room and date. Counts and scopes read this small table, not the drawers.
CREATE TABLE shelves (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    wing TEXT NOT NULL,
    room TEXT NOT NULL,
    date TEXT NOT NULL,
    drawers INTEGER NOT NULL,
    UNIQUE (wing, room, date)
);

CREATE TABLE drawers (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    drawer_id TEXT NOT NULL UNIQUE,
    identity BLOB NOT NULL UNIQUE,
    wing TEXT NOT NULL,
    room TEXT NOT NULL,
    date TEXT NOT NULL,
    date_source TEXT NOT NULL,
    kind TEXT NOT NULL,
    source_file TEXT,
    added_by TEXT NOT NULL,
    tags TEXT NOT NULL,
    importance REAL NOT NULL,
    said_at TEXT NOT NULL,
    filed_at TEXT NOT NULL,
    origin TEXT,
    details TEXT NOT NULL,
    content TEXT NOT NULL  -- last, so that reading the other columns never walks through it
);
CREATE INDEX drawers_by_shelf ON drawers (wing, room, date);
CREATE INDEX drawers_by_date ON drawers (date, said_at);
CREATE INDEX drawers_by_wing ON drawers (wing, date, said_at);
CREATE INDEX drawers_by_source ON drawers (source_file) WHERE source_file IS NOT NULL;
CREATE INDEX drawers_by_importance ON drawers (date) WHERE importance > 0;
CREATE INDEX diaries ON drawers (json_extract(details, '$.agent'), said_at) WHERE kind = 'diary';
CREATE INDEX diaries_by_time ON drawers (said_at) WHERE kind = 'diary';

CREATE VIEW named_drawers AS
SELECT d.*, w.name AS wing_name, r.name AS room_name
FROM drawers d CROSS JOIN wings w ON w.wing = d.wing CROSS JOIN rooms r ON r.wing = d.wing AND r.room = d.room;

CREATE TRIGGER shelve AFTER INSERT ON drawers BEGIN
    INSERT INTO shelves (wing, room, date, drawers) VALUES (new.wing, new.room, new.date, 1)
    ON CONFLICT (wing, room, date) DO UPDATE SET drawers = drawers + 1;
END;
CREATE TRIGGER reshelve AFTER UPDATE OF wing, room, date ON drawers BEGIN
    INSERT INTO shelves (wing, room, date, drawers) VALUES (new.wing, new.room, new.date, 1)
    ON CONFLICT (wing, room, date) DO UPDATE SET drawers = drawers + 1;
    UPDATE shelves SET drawers = drawers - 1 WHERE (wing, room, date) = (old.wing, old.room, old.date);
END;
CREATE TRIGGER unshelve AFTER DELETE ON drawers BEGIN
    UPDATE shelves SET drawers = drawers - 1 WHERE (wing, room, date) = (old.wing, old.room, old.date);
END;
CREATE TRIGGER drop_empty_shelf AFTER UPDATE ON shelves WHEN new.drawers = 0 BEGIN
    DELETE FROM shelves WHERE id = new.id;
    DELETE FROM rooms WHERE (wing, room) = (new.wing, new.room)
        AND NOT EXISTS (SELECT 1 FROM shelves WHERE (wing, room) = (new.wing, new.room));
    DELETE FROM wings WHERE wing = new.wing AND NOT EXISTS (SELECT 1 FROM shelves WHERE wing = new.wing);
END;

CREATE TABLE revisions (
    id INTEGER PRIMARY KEY,
    drawer INTEGER NOT NULL REFERENCES drawers ON DELETE CASCADE,
    replaced_at TEXT NOT NULL,
    content TEXT NOT NULL
);
CREATE INDEX revisions_by_drawer ON revisions (drawer);

-- Digests of forgotten origins and texts, which mining and capture do not file again.
CREATE TABLE forgotten (digest BLOB PRIMARY KEY) WITHOUT ROWID;

-- Who changed what and when. It holds no content.
CREATE TABLE writes (
    id INTEGER PRIMARY KEY,
    at TEXT NOT NULL,
    actor TEXT NOT NULL,
    action TEXT NOT NULL,
    target TEXT NOT NULL,
    wing TEXT
);
