import datetime as dt

import pytest

from mempalace import PalaceError


def test_a_finished_todo_goes_with_its_repeats_until_the_note_is_deleted(palace, embed):
    def add(text, date):
        return palace.add_drawer(text, wing="home", date=date, pin="todo")["pin_id"]

    def still_open():
        embed()
        return [one["text"] for one in palace.agenda()["open"]]

    add("I need to ring the plumber.", "2026-03-01")
    add("Oil the gate.", "2026-03-01")
    # A note may be dated ahead.
    pin_id = add("I need to ring the plumber.", str(dt.date.today() + dt.timedelta(2)))
    note = palace.finish_todo(pin_id)
    assert palace.get_drawer(note["drawer_id"])["content"] == "✓ Done: I need to ring the plumber."
    assert still_open() == ["Oil the gate."]
    with pytest.raises(PalaceError, match="not an open to-do"):
        palace.finish_todo(pin_id)
    palace.delete_drawer(drawer_id=note["drawer_id"])
    assert still_open() == ["I need to ring the plumber.", "Oil the gate."]


def test_the_same_words_can_be_finished_twice_in_a_day(palace):
    for room in ("morning", "evening"):
        palace.finish_todo(palace.add_drawer("Feed the cat.", wing="home", room=room, pin="todo")["pin_id"])
        assert palace.agenda()["open"] == []
