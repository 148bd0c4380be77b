"""Tokens that OAuth clients were given. The token has the name and the rights, and its grant the secrets."""

import secrets
from typing import NamedTuple

from mempalace.store import tokens
from mempalace.store.database import Database

ACCESS_SECONDS = 60 * 60
REFRESH_SECONDS = 90 * 24 * 60 * 60


class Grant(NamedTuple):
    name: str
    approved_by: str | None
    client_id: str
    client_host: str
    resource: str
    scope: str
    family: bytes
    access: bytes
    refresh: bytes
    renewed_at: float


def add(db: Database, token: tokens.Token, grant: Grant) -> None:
    # The token's own secret is thrown away, so that nothing but its grant opens it.
    tokens.add(db, token, secrets.token_urlsafe(32))
    db.execute("INSERT INTO grants VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", *grant)


def with_access(db: Database, secret: str, resource: str) -> Grant | None:
    """It may have expired."""
    row = db.row("SELECT * FROM grants WHERE access = ? AND resource = ?", tokens.digest(secret), resource)
    return Grant(*row) if row else None


def of_family(db: Database, family: str, resource: str) -> Grant | None:
    row = db.row("SELECT * FROM grants WHERE family = ? AND resource = ?", tokens.digest(family), resource)
    return Grant(*row) if row else None


def every(db: Database) -> dict[str, Grant]:
    return {row["name"]: Grant(*row) for row in db.rows("SELECT * FROM grants ORDER BY name")}


def approved_by(db: Database, name: str | None) -> list[str]:
    return db.column("SELECT name FROM grants WHERE approved_by IS ? ORDER BY name", name)


def lapsed(db: Database, now: float) -> list[str]:
    return db.column("SELECT name FROM grants WHERE renewed_at < ?", now - REFRESH_SECONDS)


def renew(db: Database, spent: str, access: str, refresh: str, now: float) -> bool:
    """False if `spent` is not a grant's present refresh token."""
    sql = "UPDATE grants SET access = ?, refresh = ?, renewed_at = ? WHERE refresh = ?"
    return db.execute(sql, tokens.digest(access), tokens.digest(refresh), now, tokens.digest(spent)) > 0
