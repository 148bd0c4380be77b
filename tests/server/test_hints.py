"""What a host is told of each tool's effects."""

import sqlite3
from contextlib import closing, suppress

import surface

from mempalace import Palace, PalaceError
from mempalace.ops.registry import operations
from mempalace.upkeep import chores


class Repeating:
    """A palace that makes each idempotent call twice, and sees that the second changes no row."""

    def __init__(self, palace):
        self._palace, self.tried = palace, set()

    def __getattr__(self, name):
        def call(*values, **named):
            result = getattr(self._palace, name)(*values, **named)
            if operations()[name].idempotent:
                before = self._rows()
                with suppress(PalaceError):  # what is deleted is not found again
                    getattr(self._palace, name)(*values, **named)
                assert self._rows() == before, name
                self.tried.add(name)
            return result

        return call

    def _rows(self):
        with closing(sqlite3.connect(self._palace._ctx.db.path)) as db:
            return set(db.iterdump())


def test_a_repeat_of_an_idempotent_tool_changes_nothing(palace, tmp_path, monkeypatch):
    # Or vectors would arrive between the two calls.
    monkeypatch.setattr(chores, "catch_up", lambda *_, **__: None)
    repeating = Repeating(palace)
    surface.tour(repeating)
    (note := tmp_path / "notes" / "lease.md").parent.mkdir()
    note.write_text("The lease runs for 5 years.")
    repeating.mine(note.parent)
    note.unlink()
    assert repeating.sync(apply=True)["removed_drawers"] == 1
    repeating.hook_settings(desktop_toast=True)
    repeating.memories_filed_away()
    assert repeating.tried == {name for name, one in operations().items() if one.idempotent}


async def test_every_tool_has_a_title_and_all_four_hints(connect):
    async with connect() as host:
        tools = await host.tools()
    hints = {name: tool.annotations for name, tool in tools.items()}
    assert all(None not in one.model_dump().values() for one in hints.values())
    assert len({tool.title for tool in tools.values()}) == len(tools)
    assert [name for name, one in hints.items() if one.open_world_hint] == ["mine"]
    assert not any(one.destructive_hint for one in hints.values() if one.read_only_hint)
    assert hints["add_drawer"].idempotent_hint and not hints["event_append"].idempotent_hint
    assert hints["update_drawer"].destructive_hint and not hints["add_drawer"].destructive_hint
    assert {name: tool.meta for name, tool in tools.items() if tool.meta} == {
        "search": {"anthropic/alwaysLoad": True}
    }


def link(palace):
    for wing in ("shop", "home"):
        palace.add_drawer("The oven is hot.", wing=wing, room="oven")
    palace.create_tunnel("shop", "oven", "home", "oven")


async def test_following_a_tunnel_says_that_it_writes(palace, connect):
    link(palace)
    async with connect() as host:
        tools = await host.tools()
        await host.call("follow_tunnels", wing="shop", room="oven")
    hints = tools["follow_tunnels"].annotations
    assert (hints.read_only_hint, hints.destructive_hint) == (False, False)
    assert palace.list_tunnels()[0]["access_count"] == 1
    assert tools["sync"].annotations.destructive_hint


async def test_a_read_only_server_lists_nothing_as_writing_and_still_follows_tunnels(palace, connect):
    link(palace)
    with Palace(read_only=True) as reader:
        async with connect(reader._ctx) as host:
            tools = await host.tools()
            [end] = await host.call("follow_tunnels", wing="shop", room="oven")
    assert {"sync", "follow_tunnels"} <= tools.keys()
    assert all(
        one.annotations.read_only_hint and not one.annotations.destructive_hint for one in tools.values()
    )
    assert end["connected_wing"] == "home" and palace.list_tunnels()[0]["access_count"] == 0
