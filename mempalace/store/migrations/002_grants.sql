-- What OAuth adds to a token. No secret is stored: `family`, `access` and `refresh` are digests.
CREATE TABLE grants (
    name TEXT PRIMARY KEY REFERENCES tokens ON DELETE CASCADE,
    approved_by TEXT,  -- a token's name, or null for the server's own --token
    client_id TEXT NOT NULL,
    client_host TEXT NOT NULL,
    resource TEXT NOT NULL,
    scope TEXT NOT NULL,
    family BLOB NOT NULL UNIQUE,  -- of the part that all its refresh tokens share, by which a spent one is known
    access BLOB NOT NULL UNIQUE,
    refresh BLOB NOT NULL,
    renewed_at REAL NOT NULL  -- Unix time
) WITHOUT ROWID;
