"""Giving all that is in one wing to another. Call it inside a transaction."""

import json
from dataclasses import replace

from mempalace.records import name_key
from mempalace.store import projects, tokens, tunnels, vectors
from mempalace.store.database import Database
from mempalace.store.drawers import digest
from mempalace.store.scope import Scope


def name_of(db: Database, wing: str) -> str | None:
    """As it was first written, if anything is in it."""
    name: str | None = db.value(
        """SELECT name FROM wings WHERE wing = ?1 UNION ALL SELECT wing_name FROM facts WHERE wing = ?1
        UNION ALL SELECT wing FROM names WHERE wing = ?1 LIMIT 1""",
        name_key(wing),
    )
    return name


def move_drawers(db: Database, wing: str, to: str) -> int:
    """Their passages, vectors, revisions and pins go with them, and nothing is read again."""
    old, new = name_key(wing), name_key(to)
    if old == new:
        db.execute("UPDATE wings SET name = ? WHERE wing = ?", to, new)
        return int(db.value("SELECT count(*) FROM drawers WHERE wing = ?", new))
    db.execute("INSERT OR IGNORE INTO wings SELECT ?, ? FROM wings WHERE wing = ?", new, to, old)
    db.execute("INSERT OR IGNORE INTO rooms SELECT ?, room, name FROM rooms WHERE wing = ?", new, old)
    _renew_identities(db, old, new)
    moved = db.execute("UPDATE drawers SET wing = ? WHERE wing = ?", new, old)
    db.execute(
        """UPDATE passages SET shelf = s.id FROM drawers d JOIN shelves s USING (wing, room, date)
        WHERE d.wing = ? AND passages.drawer = d.id AND passages.shelf != s.id""",
        new,
    )
    # A passage is not meant to change, so whatever follows the passages has to start again.
    vectors.schedule_compaction(db)
    return moved


def move_facts(db: Database, wing: str, to: str) -> int:
    old, new = name_key(wing), name_key(to)
    moved = int(db.value("SELECT count(DISTINCT triple_id) FROM facts WHERE wing = ?", old))
    db.execute("UPDATE facts SET wing = ?, wing_name = ? WHERE wing = ?", new, to, old)
    db.execute("UPDATE OR REPLACE names SET wing = ? WHERE wing = ?", new, old)
    return moved


def move_tunnels(db: Database, wing: str, to: str) -> int:
    """One that would lead from a room to itself goes."""
    moved = 0
    for tunnel in tunnels.everything(db, Scope()):
        source, target = (
            to if name_key(end) == name_key(wing) else end for end in (tunnel.source_wing, tunnel.target_wing)
        )
        renamed = replace(tunnel, source_wing=source, target_wing=target)
        if renamed != tunnel:
            tunnels.delete(db, tunnel.tunnel_id)
            if renamed.ends[0] != renamed.ends[1]:
                moved += tunnels.save(db, renamed, overwrite=False)
    return moved


def move_tokens(db: Database, wing: str, to: str) -> list[str]:
    """Gives the names of those that were limited to it."""
    moved = []
    for token in tokens.every(db):
        if token.wings and name_key(wing) in map(name_key, token.wings):
            wings = dict.fromkeys(to if name_key(one) == name_key(wing) else one for one in token.wings)
            db.execute("UPDATE tokens SET wings = ? WHERE name = ?", json.dumps(list(wings)), token.name)
            moved.append(token.name)
    return moved


def move_projects(db: Database, wing: str, to: str) -> None:
    """A project that has yet to be seen, or names its wing itself, follows by the old name."""
    db.execute("UPDATE projects SET wing = ?, name = ? WHERE wing = ?", name_key(to), to, name_key(wing))
    db.execute("DELETE FROM projects WHERE key = ?", digest("name", name_key(to)))
    projects.save(db, Scope(), "name", name_key(wing), to)


def event_count(db: Database, wing: str) -> int:
    return int(db.value("SELECT count(*) FROM events WHERE wing = ?", name_key(wing)))


def _renew_identities(db: Database, old: str, new: str) -> None:
    """A note is known by its place and its text. One that both wings hold stays twice, so that no id is lost."""
    for row_id in db.column("SELECT id FROM drawers WHERE wing = ? AND origin IS NULL", old):
        [(drawer_id, *rest)] = db.rows(
            "SELECT drawer_id, room, date, content FROM drawers WHERE id = ?", row_id
        )
        identity = digest(new, *rest)
        if db.value("SELECT 1 FROM drawers WHERE identity = ?", identity):
            identity = digest("twin", drawer_id)
        db.execute("UPDATE drawers SET identity = ? WHERE id = ?", identity, row_id)
