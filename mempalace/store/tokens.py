"""Bearer tokens for the HTTP server. Each is 256 random bits, so a plain hash of it is safe to keep."""

import hashlib
import json
import secrets
import sqlite3
from typing import NamedTuple

from mempalace.store.database import Database

SECRET_CHARACTERS = 47
_PREFIX = "mpt_"
_ACTOR = "token:"


class Token(NamedTuple):
    name: str
    read_only: bool
    wings: list[str] | None
    created_at: str

    @property
    def actor(self) -> str:
        """What the write log calls it."""
        return _ACTOR + self.name


def name_of(actor: str) -> str | None:
    """None for a caller that no stored token let in."""
    return actor.removeprefix(_ACTOR) if actor.startswith(_ACTOR) else None


def new_secret() -> str:
    return _PREFIX + secrets.token_urlsafe(32)


def looks_issued(secret: str) -> bool:
    return secret.startswith(_PREFIX) and len(secret) == SECRET_CHARACTERS


def digest(secret: str) -> bytes:
    return hashlib.sha256(secret.encode(errors="replace")).digest()


def add(db: Database, token: Token, secret: str) -> bool:
    """False if the name is taken."""
    values = (token.name, digest(secret), token.read_only, json.dumps(token.wings), token.created_at)
    return db.execute("INSERT OR IGNORE INTO tokens VALUES (?, ?, ?, ?, ?)", *values) > 0


def find(db: Database, secret: str) -> Token | None:
    row = db.row("SELECT * FROM tokens WHERE digest = ?", digest(secret))
    return _token(row) if row else None


def named(db: Database, name: str) -> Token | None:
    row = db.row("SELECT * FROM tokens WHERE name = ?", name)
    return _token(row) if row else None


def was_revoked(db: Database, actor: str, admitted_at: str) -> bool:
    """Whether a caller has lost the token that let it in. A later token of the same name is another."""
    sql = "SELECT 1 FROM tokens WHERE name = ? AND created_at <= ?"
    return name_of(actor) is not None and not db.value(sql, name_of(actor), admitted_at)


def every(db: Database) -> list[Token]:
    return [_token(row) for row in db.rows("SELECT * FROM tokens ORDER BY name")]


def remove(db: Database, name: str) -> bool:
    return db.execute("DELETE FROM tokens WHERE name = ?", name) > 0


def _token(row: sqlite3.Row) -> Token:
    return Token(row["name"], bool(row["read_only"]), json.loads(row["wings"]), row["created_at"])
