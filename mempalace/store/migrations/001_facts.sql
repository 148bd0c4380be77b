-- One row for each version of a fact. A change retires the row and adds another with the same triple_id.
-- Spellings stand in the row, so that a name goes with its last fact and never shows in another wing.
CREATE TABLE facts (
    id INTEGER PRIMARY KEY,
    triple_id TEXT NOT NULL,
    subject TEXT NOT NULL,
    predicate TEXT NOT NULL,
    object TEXT NOT NULL,
    valid_from TEXT,
    valid_to TEXT,
    wing_name TEXT,
    source_drawer_id TEXT,
    source_file TEXT,
    source_closet TEXT,
    recorded_at TEXT NOT NULL,
    retired_at TEXT,
    subject_key TEXT NOT NULL,
    object_key TEXT NOT NULL,
    wing TEXT NOT NULL,  -- empty for none
    UNIQUE (triple_id, recorded_at)
);
CREATE INDEX facts_by_subject ON facts (subject_key, predicate, object_key);
-- These two give a name's latest facts, and count them, without reading the thousands that it may have.
CREATE INDEX facts_by_subject_and_time ON facts
    (subject_key, valid_to, valid_from, id, recorded_at, retired_at, wing);
CREATE INDEX facts_by_object ON facts
    (object_key, valid_to, valid_from, id, recorded_at, retired_at, wing, subject_key);
CREATE INDEX facts_by_source ON facts (source_drawer_id) WHERE source_drawer_id IS NOT NULL;
CREATE INDEX latest_facts ON facts (recorded_at) WHERE retired_at IS NULL;
CREATE INDEX latest_facts_by_wing ON facts (wing, recorded_at) WHERE retired_at IS NULL;

CREATE TRIGGER facts_follow_source AFTER UPDATE OF wing ON drawers WHEN new.wing != old.wing BEGIN
    UPDATE facts SET wing = new.wing, wing_name = (SELECT name FROM wings WHERE wing = new.wing)
    WHERE source_drawer_id = new.drawer_id;
END;

-- One row for each spelling of a known name: the name itself, and each alias.
CREATE TABLE names (
    spelling_key TEXT NOT NULL,
    wing TEXT NOT NULL,
    name_key TEXT NOT NULL,
    spelling TEXT NOT NULL,
    name TEXT NOT NULL,
    kind TEXT,
    PRIMARY KEY (spelling_key, wing, name_key)
) WITHOUT ROWID;
CREATE INDEX names_by_name ON names (name_key);

-- Derived: finds "Alice Chen" from "Chen" without reading every name.
CREATE TABLE name_words (word TEXT NOT NULL, key TEXT NOT NULL, PRIMARY KEY (word, key)) WITHOUT ROWID;
CREATE INDEX name_words_by_key ON name_words (key);

CREATE TRIGGER fact_erased AFTER DELETE ON facts BEGIN
    DELETE FROM name_words WHERE key IN (old.subject_key, old.object_key)
        AND NOT EXISTS (SELECT 1 FROM facts WHERE subject_key = key)
        AND NOT EXISTS (SELECT 1 FROM facts WHERE object_key = key)
        AND NOT EXISTS (SELECT 1 FROM names WHERE spelling_key = key);
END;
CREATE TRIGGER name_erased AFTER DELETE ON names BEGIN
    DELETE FROM name_words WHERE key = old.spelling_key
        AND NOT EXISTS (SELECT 1 FROM facts WHERE subject_key = key)
        AND NOT EXISTS (SELECT 1 FROM facts WHERE object_key = key)
        AND NOT EXISTS (SELECT 1 FROM names WHERE spelling_key = key);
END;
