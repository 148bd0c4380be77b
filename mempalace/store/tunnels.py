"""Stored links between rooms, and the hallways that were deleted."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from mempalace.records import name_key, timestamp
from mempalace.store.database import Database
from mempalace.store.drawers import digest
from mempalace.store.scope import Scope

Place = tuple[str, str]
"""A wing's key and a room's."""


@dataclass(frozen=True)
class Tunnel:
    source_wing: str
    source_room: str
    target_wing: str
    target_room: str
    label: str = ""
    kind: str = "explicit"
    source_drawer_id: str | None = None
    target_drawer_id: str | None = None
    created_at: str = field(default_factory=timestamp)
    strength: float = 1
    """As it stood at `last_activated`."""
    last_activated: str = field(default_factory=timestamp)
    access_count: int = 0

    @property
    def ends(self) -> tuple[Place, Place]:
        source = name_key(self.source_wing), name_key(self.source_room)
        return source, (name_key(self.target_wing), name_key(self.target_room))

    @property
    def tunnel_id(self) -> str:
        """The same in both directions, so two rooms have one tunnel."""
        first, second = sorted(self.ends)
        return digest(*first, *second)[:8].hex()


_COLUMNS = ", ".join(Tunnel.__dataclass_fields__)


def everything(db: Database, scope: Scope) -> list[Tunnel]:
    """Oldest first. A tunnel is seen only by a caller who sees both of its wings."""
    stored = (Tunnel(*row) for row in db.rows(f"SELECT {_COLUMNS} FROM tunnels ORDER BY created_at"))
    return [one for one in stored if scope.allows(one.source_wing) and scope.allows(one.target_wing)]


def save(db: Database, tunnel: Tunnel, *, overwrite: bool = True) -> bool:
    """Returns whether it was written."""
    values = (tunnel.tunnel_id, *vars(tunnel).values())
    sql = f"INTO tunnels (tunnel_id, {_COLUMNS}) VALUES ({', '.join('?' * len(values))})"
    return bool(db.execute(f"INSERT OR {'REPLACE' if overwrite else 'IGNORE'} {sql}", *values))


def delete(db: Database, tunnel_id: str) -> None:
    db.execute("DELETE FROM tunnels WHERE tunnel_id = ?", tunnel_id)


def hallway_id(wing: str, first: str, second: str) -> str:
    return f"hallway_{digest(name_key(wing), *sorted(map(name_key, (first, second))))[:8].hex()}"


def dismissed_hallways(db: Database, scope: Scope) -> dict[str, str]:
    """Each one's id, with its wing's key."""
    visible, parameters = scope.wing_condition("wing")
    sql = f"SELECT hallway_id, wing FROM dismissed_hallways WHERE {visible}"
    return dict(map(tuple, db.rows(sql, *parameters)))


def dismiss_hallway(db: Database, hallway: str, wing: str) -> bool:
    """Returns whether that is news."""
    return bool(db.execute("INSERT OR IGNORE INTO dismissed_hallways VALUES (?, ?)", hallway, name_key(wing)))


def erase_dismissals(db: Database, wing: str) -> None:
    db.execute("DELETE FROM dismissed_hallways WHERE wing = ?", name_key(wing))


def closets(db: Database, scope: Scope) -> Iterator[tuple[str, str, str, str]]:
    """Each drawer's wing, room, id and pointer lines, wing by wing and newest first. Use it inside a snapshot."""
    visible, parameters = scope.condition()
    sql = f"""SELECT d.wing_name, d.room_name, d.drawer_id, c.lines
        FROM named_drawers d CROSS JOIN closets c ON c.drawer = d.id WHERE {visible} ORDER BY d.wing, d.date DESC"""
    return map(tuple, db.stream(sql, *parameters))
