import datetime as dt
import json
from dataclasses import replace
from pathlib import Path

import pytest

from mempalace import Palace
from mempalace.errors import NotFoundError, UsageError
from mempalace.records import timestamp
from mempalace.store import tunnels
from mempalace.store.scope import Scope

ROOMS = "shop/pricing shop/auth shop/2026-03-02 blog/auth blog/themes home/garden home/2026-03-02"


@pytest.fixture
def rooms(palace):
    """Each room's one drawer."""
    places = (place.split("/") for place in ROOMS.split())
    return {
        f"{w}/{r}": palace.add_drawer(wing=w, room=r, content=f"On {r} in {w}.")["drawer_id"]
        for w, r in places
    }


def hops(palace, *start, **options):
    return {(room["room"], *room["wings"]): room["hop"] for room in palace.traverse(*start, **options)}


def age(ctx, days):
    then = timestamp(dt.datetime.now(dt.UTC) - dt.timedelta(days))
    for tunnel in tunnels.everything(ctx.db, Scope()):
        tunnels.save(ctx.db, replace(tunnel, last_activated=then))


def test_a_shared_topic_links_wings_and_a_shared_date_does_not(palace, rooms):
    assert hops(palace, "Pricing", max_hops=10) == {
        ("pricing", "shop"): 0,
        ("auth", "blog", "shop"): 1,
        ("2026-03-02", "shop"): 1,
        ("themes", "blog"): 2,
    }
    assert [room["room"] for room in palace.find_tunnels()] == ["auth"]
    assert palace.find_tunnels("shop", "home") == []
    assert hops(palace, "2026-03-02", wing="home") == {("2026-03-02", "home"): 0, ("garden", "home"): 1}
    with pytest.raises(NotFoundError, match="Did you mean 'pricing'"):
        palace.traverse("prising")


def test_an_explicit_tunnel_counts_everywhere(palace, rooms):
    tunnel = palace.create_tunnel("SHOP", "pricing", "home", "garden", label="seed costs")
    assert hops(palace, "pricing", max_hops=1)["garden", "home"] == 1
    assert hops(palace, "themes", max_hops=4)["2026-03-02", "home"] == 4
    assert [room["tunnel_id"] for room in palace.find_tunnels("home", "shop")] == [tunnel["id"]]
    stats = palace.graph_stats()
    assert [stats[key] for key in ("total_rooms", "tunnel_rooms", "explicit_tunnels", "total_edges")] == [
        6,
        3,
        1,
        2,
    ]
    assert stats["rooms_per_wing"] == {"blog": 2, "home": 2, "shop": 3}
    assert palace.list_tunnels(wing="home") == [tunnel]
    assert palace.list_tunnels(wing="blog") == []
    assert palace.delete_tunnel(tunnel["id"]) == {"deleted": tunnel["id"]}
    with pytest.raises(NotFoundError):
        palace.delete_tunnel(tunnel["id"])


def test_date_rooms_do_not_crowd_out_what_lies_beyond(palace, ctx, rooms):
    with ctx.db.transaction():
        for day in range(60):
            palace.add_drawer(wing="shop", content="Open.", date=dt.date(2025, 1, 1) + dt.timedelta(day))
    reached = hops(palace, "pricing")
    assert len(reached) == 50 and reached["themes", "blog"] == 2


def test_two_rooms_have_one_tunnel_and_must_exist(palace, rooms):
    first = palace.create_tunnel("shop", "pricing", "home", "garden")
    assert palace.create_tunnel("home", "garden", "shop", "pricing")["reason"] == "already_exists"
    again = palace.create_tunnel("home", "garden", "shop", "pricing", source_drawer_id=rooms["home/garden"])
    assert (again["id"], again["target"]["drawer_id"]) == (first["id"], rooms["home/garden"])
    with pytest.raises(NotFoundError, match="Did you mean 'garden'"):
        palace.create_tunnel("shop", "pricing", "home", "gardn")
    with pytest.raises(UsageError, match="same room"):
        palace.create_tunnel("shop", "auth", "Shop", "AUTH")
    with pytest.raises(UsageError, match="is in blog / auth"):
        palace.create_tunnel("shop", "auth", "home", "garden", source_drawer_id=rooms["blog/auth"])


def test_following_strengthens_and_disuse_fades_except_when_read_only(palace, ctx, rooms):
    palace.create_tunnel("shop", "pricing", "home", "garden", label="seed costs")
    age(ctx, 90)
    faded = palace.list_tunnels()
    assert faded[0]["strength"] == 0.5
    with Palace(read_only=True) as reader:
        (end,) = reader.follow_tunnels("home", "garden")
    assert (end["direction"], end["drawer_preview"]) == ("incoming", "On pricing in shop.")
    assert palace.list_tunnels() == faded
    assert palace.follow_tunnels("shop", "pricing")[0]["connected_room"] == "garden"
    assert [(one["strength"], one["access_count"]) for one in palace.list_tunnels()] == [(0.75, 1)]


def test_prune_lists_dead_tunnels_and_deletes_them_only_when_told(palace, ctx, rooms, cli):
    palace.create_tunnel("shop", "pricing", "home", "garden")
    age(ctx, 400)
    palace.create_tunnel("blog", "themes", "home", "garden")
    kept = palace.create_tunnel("shop", "auth", "home", "garden")
    palace.delete_drawer(drawer_id=rooms["blog/themes"])
    assert "Add --yes to delete 2 tunnels" in cli("tunnels", "prune").out
    assert cli("tunnels", "prune", "--yes", "--read-only").code == 1
    assert len(palace.list_tunnels()) == 3
    assert len(palace.follow_tunnels("shop", "auth")) == 1
    assert "Deleted 2 tunnels" in cli("tunnels", "prune", "--yes").out
    assert [one["id"] for one in palace.list_tunnels()] == [kept["id"]]


def test_a_tunnel_to_another_wing_does_not_exist_for_a_limited_caller(palace, rooms):
    tunnel = palace.create_tunnel("shop", "pricing", "home", "garden")
    with Palace(wings="shop") as limited:
        assert (
            limited.list_tunnels()
            == limited.follow_tunnels("shop", "pricing")
            == limited.find_tunnels()
            == []
        )
        seen = json.dumps(
            [limited.traverse("pricing", max_hops=9), limited.graph_stats(), limited.list_writes()]
        )
        assert not any(word in seen for word in ("home", "blog", tunnel["id"]))
        with pytest.raises(NotFoundError):
            limited.delete_tunnel(tunnel["id"])
        with pytest.raises(NotFoundError) as refusal:
            limited.create_tunnel("shop", "auth", "blog", "theme")
        assert "themes" not in str(refusal.value)


@pytest.fixture
def meetings(palace):
    for wing, day, text in (
        ("work", 1, "We met Mira Voss and Teo Lang about the lease."),
        ("work", 2, "A call with Teo Lang and Mira Voss, and later with Quill."),
        ("club", 9, "Tennis with Mira Voss."),
    ):
        palace.add_drawer(wing=wing, content=text, date=f"2026-03-0{day}")


def test_hallways_follow_the_drawers_and_a_deleted_one_stays_deleted(palace, meetings):
    (hallway,) = palace.list_hallways()["hallways"]
    assert (hallway["label"], hallway["co_occurrence_count"]) == ("Mira Voss ↔ Teo Lang", 2)
    with Palace(wings="club") as limited:
        assert limited.list_hallways()["total"] == 0
        with pytest.raises(NotFoundError):
            limited.delete_hallway(hallway["id"])
    assert palace.delete_hallway(hallway["id"]) == {"deleted": True}
    palace.kg_name("Quill", aliases=["Q Branch"])
    palace.add_drawer(wing="work", content="Lunch with Mira Voss, Teo Lang and Q Branch.")
    assert [one["label"] for one in palace.list_hallways()["hallways"]] == [
        "Mira Voss ↔ Quill",
        "Quill ↔ Teo Lang",
    ]


def test_proposed_tunnels_wait_for_yes(palace, meetings, cli):
    proposal = cli("tunnels", "propose", "--json").json
    assert [(step["source_wing"], step["label"]) for step in proposal["steps"]] == [("club", "Mira Voss")]
    assert palace.list_tunnels() == []
    assert "Applied 1 step" in cli("tunnels", "propose", "--yes").out
    assert not Path(proposal["plan"]).exists()
    assert "Nothing to propose" in cli("tunnels", "propose", "--max", 5).out
    for words in ("tunnels list", "tunnels follow work 2026-03-02", "hallways --wing work"):
        assert "Mira Voss" in cli(*words.split()).out
    for words in ("tunnels traverse 2026-03-02", "tunnels find", "tunnels stats"):
        assert "club" in cli(*words.split()).out


async def test_the_tools_answer_on_an_empty_palace(connect):
    async with connect() as host:
        assert await host.call("find_tunnels") == await host.call("follow_tunnels", wing="a", room="b") == []
        assert (
            (await host.call("graph_stats"))["total_rooms"]
            == (await host.call("list_hallways"))["total"]
            == 0
        )
