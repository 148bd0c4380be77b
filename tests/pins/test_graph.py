"""A pin's fact holds from its note's day until the day of what replaces it, whatever becomes of the notes."""

from typing import NamedTuple

import pytest

from mempalace.errors import UsageError


class Stay(NamedTuple):
    drawer_id: str
    pin_id: str


@pytest.fixture
def lives(palace, note):
    def pinned(day, city, wing="home", **more):
        drawer = note(day, f"Ada is in {city}. It rains.", wing)
        triple = {"subject": "Ada", "predicate": "lives in", "object": city}
        return Stay(drawer, palace.pin(drawer, city, kind="fact", **triple, **more)["pin_id"])

    return pinned


@pytest.fixture
def spells(palace):
    return lambda: [
        (fact["object"], fact["valid_from"][-2:], fact["valid_to"] and fact["valid_to"][-2:])
        for fact in palace.kg_timeline("Ada")["timeline"]
    ]


def test_pins_feed_the_graph_and_take_their_facts_back(palace, lives, spells):
    first = lives(1, "Porto")
    second = lives(9, "Lisbon", replaces=first.drawer_id)
    assert spells() == [("Porto", "01", "09"), ("Lisbon", "09", None)]
    with pytest.raises(UsageError, match="object does not stand"):
        palace.pin(second.drawer_id, "Lisbon", kind="fact", subject="Ada", predicate="likes", object="cod")
    palace.unpin(second.pin_id)
    assert spells() == [("Porto", "01", None)]
    palace.update_drawer(first.drawer_id, content="Ada is away.")
    assert spells() == []


@pytest.mark.parametrize(
    "take_back",
    [
        lambda palace, stay: palace.delete_drawer(drawer_id=stay.drawer_id),
        lambda palace, stay: palace.update_drawer(stay.drawer_id, content="It rains."),
        lambda palace, stay: palace.forget("Lisbon", unit="sentence", dry_run=False),
        lambda palace, stay: palace.forget(drawer_ids=[stay.pin_id], dry_run=False),
    ],
)
def test_a_fact_holds_again_once_what_ended_it_is_gone(palace, lives, spells, take_back):
    take_back(palace, lives(9, "Lisbon", replaces=lives(1, "Porto").drawer_id))
    assert spells() == [("Porto", "01", None)]


def test_facts_follow_a_corrected_date_and_close_over_a_deleted_link(palace, lives, spells):
    second = lives(9, "Lisbon", replaces=lives(1, "Porto").drawer_id)
    lives(20, "Faro", replaces=second.drawer_id)
    palace.update_drawer(second.drawer_id, date="2026-03-12")
    assert spells() == [("Porto", "01", "12"), ("Lisbon", "12", "20"), ("Faro", "20", None)]
    palace.delete_drawer(drawer_id=second.drawer_id)
    assert spells() == [("Porto", "01", "20"), ("Faro", "20", None)]


def test_a_forgotten_fact_does_not_come_back_with_a_change_to_its_chain(palace, lives, spells):
    second = lives(9, "Lisbon", replaces=lives(1, "Porto").drawer_id)
    palace.forget(drawer_ids=[palace.kg_timeline("Ada")["timeline"][0]["triple_id"]], dry_run=False)
    palace.delete_drawer(drawer_id=second.drawer_id)
    assert spells() == []


def test_a_limited_caller_does_not_reopen_what_another_wing_ended(lives, spells, call):
    first = lives(1, "Porto")
    lives(9, "Lisbon", "work", replaces=first.drawer_id)
    call("confirm_pin", person=True, wings=["home"], pin_id=first.pin_id)
    assert spells() == [("Porto", "01", "09"), ("Lisbon", "09", None)]


@pytest.mark.parametrize("is_kept", [False, True])
def test_the_fact_of_a_forgotten_pin_is_shown_and_can_be_kept(palace, lives, spells, is_kept):
    lives(1, "Porto", topic="whereabouts")
    shown = {one["kind"]: one["id"] for one in palace.forget("whereabouts")["related"]}
    assert set(shown) == {"pin", "fact"}
    palace.forget("whereabouts", keep_ids=[shown["fact"]] if is_kept else None, dry_run=False)
    assert spells() == [("Porto", "01", None)] * is_kept


def test_a_pin_cannot_be_kept_without_its_words_but_its_fact_can(palace, lives, spells):
    stay, [fact] = lives(1, "Porto"), palace.kg_timeline("Ada")["timeline"]
    kept = [stay.pin_id, fact["triple_id"]]
    report = palace.forget(drawer_ids=[stay.drawer_id], keep_ids=kept, dry_run=False)
    assert (report["counts"], spells()) == ({"drawer": 1, "pin": 1}, [("Porto", "01", None)])
