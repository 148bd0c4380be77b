"""No reply grows with the palace, and each says what it left out."""

import json

import pytest

from mempalace.ops import bounds

LONG = "A line of the minutes. " * 40


@pytest.fixture(autouse=True)
def small_replies(monkeypatch):
    monkeypatch.setattr(bounds, "REPLY_CHARACTERS", 3500)


def add(palace, count, **place):
    return [palace.add_drawer(f"{n}. {LONG}", wing="shop", **place)["drawer_id"] for n in range(count)]


def test_drawers_that_do_not_fit_are_named(palace):
    drawer_ids = add(palace, 5)
    reply = palace.get_drawers(drawer_ids=drawer_ids)
    assert [one["drawer_id"] for one in reply["results"]] == drawer_ids
    assert reply["errors"] == 3 and "left out" in reply["results"][-1]["error"]


def test_the_newest_revisions_are_shown(palace):
    [drawer_id] = add(palace, 1)
    for number in range(1, 6):
        palace.update_drawer(drawer_id, content=f"{number}. {LONG}")
    reply = palace.get_drawer(drawer_id)
    assert [one["content"][0] for one in reply["revisions"]] == ["2", "3", "4"]
    assert "2 more are left out" in reply["hint"]


def test_diaries_events_and_tasks_say_what_is_left_out(palace):
    for _ in range(5):
        palace.diary_write("wren", LONG)
        palace.task_create(project="shop", from_agent="wren", goal=LONG, done="It is done.")
    replies = palace.diary_read("wren"), palace.event_list(), palace.event_wait(), palace.task_list()
    for reply in replies:
        assert "left out" in reply["hint"] and len(json.dumps(reply)) < 4000


def test_lists_of_places_and_names_say_what_is_left_out(palace, monkeypatch):
    for number in range(4):
        palace.add_drawer("A note.", wing=f"wing {number}", room=f"room {number}")
        palace.kg_name(f"Name {number}")
    for number in range(1, 4):
        palace.create_tunnel("wing 0", "room 0", f"wing {number}", f"room {number}")
    monkeypatch.setattr(bounds, "REPLY_CHARACTERS", 20)

    for name in ("list_wings", "list_rooms", "get_taxonomy", "calendar", "kg_names"):
        assert "3 more are left out" in getattr(palace, name)()["hint"], name
    for [last] in (palace.list_tunnels(), palace.follow_tunnels("wing 0", "room 0")):
        assert "2 more are left out" in last["hint"]
    assert "hint" not in palace.list_tunnels(offset=2)[0]


def test_a_day_of_many_short_drawers_keeps_to_its_budget(palace):
    for number in range(120):
        palace.add_drawer(f"Crate {number} came in, and was stacked by the back door.", wing="shop")
    first = palace.read_day("today", budget=8000)
    assert len(json.dumps(first, separators=(",", ":"))) <= 8000 and first["next_cursor"]
