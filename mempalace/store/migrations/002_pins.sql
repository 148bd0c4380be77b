-- A pin points to a quotation, and perhaps to an earlier one that it replaces. Offsets count characters.
CREATE TABLE pins (
    id INTEGER PRIMARY KEY,
    pin_id TEXT NOT NULL UNIQUE,
    kind TEXT NOT NULL,
    made_by TEXT NOT NULL,
    removed_by TEXT,  -- the row stays, so that no lower authority pins the same again
    made_at TEXT NOT NULL,
    run TEXT,
    drawer INTEGER NOT NULL REFERENCES drawers ON DELETE CASCADE,
    date TEXT NOT NULL,  -- the drawer's, so that the newest of a kind are found by an index
    start INTEGER NOT NULL,
    end INTEGER NOT NULL,
    replaced INTEGER REFERENCES drawers,
    replaced_start INTEGER,
    replaced_end INTEGER,
    is_users INTEGER NOT NULL,
    everywhere INTEGER NOT NULL,
    score REAL NOT NULL,
    due TEXT,
    topic TEXT,
    subject TEXT,
    predicate TEXT,
    object TEXT,
    quote TEXT NOT NULL,
    replaced_quote TEXT
);
CREATE INDEX pins_by_drawer ON pins (drawer);
CREATE INDEX pins_by_replaced ON pins (replaced) WHERE replaced IS NOT NULL;
CREATE INDEX pins_by_kind ON pins (kind, date);
CREATE INDEX decided_pins ON pins (kind, date) WHERE made_by != 'rule';
CREATE INDEX pins_by_run ON pins (run) WHERE run IS NOT NULL;
CREATE INDEX facts_by_closet ON facts (source_closet) WHERE source_closet IS NOT NULL;

-- The drawers that a model has read, and in which run of `tidy`.
CREATE TABLE tidied (
    drawer INTEGER PRIMARY KEY REFERENCES drawers ON DELETE CASCADE,
    run TEXT NOT NULL,
    at TEXT NOT NULL
);
CREATE INDEX tidied_by_run ON tidied (run);

CREATE TRIGGER pins_follow_date AFTER UPDATE OF date ON drawers WHEN new.date != old.date BEGIN
    UPDATE pins SET date = new.date WHERE drawer = new.id;
END;

-- A chain closes over the link that goes. No copy of its words stays, and nothing that only pointed to them.
CREATE TRIGGER pins_lose_drawer BEFORE DELETE ON drawers
WHEN EXISTS (SELECT 1 FROM pins WHERE replaced = old.id) BEGIN
    DELETE FROM pins WHERE replaced = old.id AND removed_by IS NOT NULL AND kind IN ('fact', 'done');
    UPDATE pins SET (replaced, replaced_start, replaced_end, replaced_quote) = (
        SELECT link.replaced, link.replaced_start, link.replaced_end, link.replaced_quote FROM pins link
        WHERE link.drawer = old.id AND link.replaced != old.id AND link.removed_by IS NULL
            AND link.made_by != 'rule' AND link.start < pins.replaced_end AND pins.replaced_start < link.end
    ) WHERE replaced = old.id;
    DELETE FROM pins WHERE kind = 'done' AND replaced IS NULL;
END;

CREATE TRIGGER pin_erased AFTER DELETE ON pins WHEN old.subject IS NOT NULL BEGIN
    DELETE FROM facts WHERE source_closet = old.pin_id;
END;
