-- The files that were mined, so that a second run reads only those that changed, and `sync` can judge them.
CREATE TABLE sources (
    path TEXT PRIMARY KEY,
    stamp TEXT NOT NULL,
    root TEXT NOT NULL,
    device TEXT NOT NULL,
    obeys_gitignore INTEGER NOT NULL
) WITHOUT ROWID;

-- A file whose drawer was deleted is read again, and a forgotten one leaves no path behind.
CREATE TRIGGER unmine AFTER DELETE ON drawers WHEN old.source_file IS NOT NULL BEGIN
    DELETE FROM sources WHERE path = old.source_file;
END;
