-- Wings and rooms are as written, since a tunnel can outlive them. Its id comes from their keys.
CREATE TABLE tunnels (
    tunnel_id TEXT PRIMARY KEY,
    source_wing TEXT NOT NULL,
    source_room TEXT NOT NULL,
    target_wing TEXT NOT NULL,
    target_room TEXT NOT NULL,
    label TEXT NOT NULL,
    kind TEXT NOT NULL,
    source_drawer_id TEXT,
    target_drawer_id TEXT,
    created_at TEXT NOT NULL,
    strength REAL NOT NULL,  -- as it stood at last_activated
    last_activated TEXT NOT NULL,
    access_count INTEGER NOT NULL
) WITHOUT ROWID;

-- Hallways are derived from the drawers. Only their deletion is stored, by a digest that holds no name.
CREATE TABLE dismissed_hallways (hallway_id TEXT PRIMARY KEY, wing TEXT NOT NULL) WITHOUT ROWID;
