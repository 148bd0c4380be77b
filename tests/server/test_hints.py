"""What a host is told of each tool's effects."""

from mempalace import Palace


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
