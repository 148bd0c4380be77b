"""What the agenda and the wake-up make of pins."""

from dataclasses import replace

import pytest

from mempalace import Palace
from mempalace.ops.pins import confirm_pin


@pytest.fixture
def note(palace):
    def file(day, content, wing="home", **pinned):
        return palace.add_drawer(wing=wing, date=f"2026-{day}", content=content, **pinned)["drawer_id"]

    return file


@pytest.fixture
def pinned(note):
    tabs = note("01-05", "Indent with tabs.", pin="rule")
    note("01-06", "Write to me in Welsh.", pin="rule")
    note("01-07", "I cannot climb stairs.", pin="fact")
    note("01-08", "Sharpen the scythe.", pin="todo")
    note("03-02", "Post the deeds.", pin="todo", due="Friday")
    gate = note("03-03", "Oil the gate.", pin="todo")
    vet = note("03-04", "Vet on the 12th.", pin="event", due="2026-03-12")
    note("03-04", "Regatta in April.", pin="event", due="2026-04-20")
    keys = note("03-05", "The keys are with Ifor.")
    note("03-06", "That hinge is quiet at last.", pin="done", replaces=gate)
    note("03-07", "Vet is on the 16th instead.", pin="event", due="2026-03-16", replaces=vet)
    note("03-08", "Spaces will do.", pin="done", replaces=tabs)
    note("03-09", "Nia holds them these days.", pin="fact", replaces=keys)


def outline(items):
    return [(item["text"], item.get("due"), item.get("overdue")) for item in items]


def test_it_gives_what_is_open_overdue_and_near(palace, pinned, cli):
    agenda = palace.agenda(as_of="2026-03-10")
    assert outline(agenda["open"]) == [
        ("Post the deeds.", "2026-03-06", True),
        ("Sharpen the scythe.", None, None),
    ]
    assert outline(agenda["upcoming"]) == [("Vet is on the 16th instead.", "2026-03-16", None)]
    assert len(palace.agenda(as_of="2026-03-10", days=60)["upcoming"]) == 2
    assert palace.agenda(wing="work", as_of="2026-03-10")["open"] == []
    assert "2026-03-06, overdue  Post the deeds." in cli("agenda", "--as-of", "2026-03-10").out


def test_as_of_gives_that_days_agenda(palace, pinned):
    agenda = palace.agenda(as_of="2026-03-05")
    assert outline(agenda["open"])[:2] == [
        ("Post the deeds.", "2026-03-06", None),
        ("Oil the gate.", None, None),
    ]
    assert outline(agenda["upcoming"]) == [("Vet on the 12th.", "2026-03-12", None)]
    assert palace.agenda(as_of="0001-01-01")["open"] == []


def test_it_keeps_to_its_budget_and_says_what_is_left_out(palace, pinned):
    for budget in range(1, 70, 4):
        agenda = palace.agenda(as_of="2026-03-10", budget=budget)
        items = [*agenda["open"], *agenda["upcoming"]]
        assert sum(len(item["text"]) for item in items) <= budget
        assert len(items) + agenda.get("left_out", 0) == 3


def test_the_wake_up_quotes_what_stands_once_and_nothing_else(palace, pinned):
    text = palace.wake_up(wing="home", as_of="2026-03-10")["text"]
    assert text.split("\n\n")[:5] == [
        "## Standing rules\n- 2026-01-06: Write to me in Welsh.",
        "## Open\n- 2026-03-02, was due 2026-03-06: Post the deeds.\n- 2026-01-08: Sharpen the scythe.",
        "## Coming up\n- 2026-03-07, on 2026-03-16: Vet is on the 16th instead.",
        "## Key facts\n- 2026-01-07: I cannot climb stairs.",
        "## Changed lately\n- 2026-03-09: Nia holds them these days.",
    ]
    assert not any(gone in text for gone in ("tabs", "Oil the gate", "12th", "Ifor"))
    assert (text.count("Nia"), text.count("16th")) == (1, 1)
    earlier = palace.wake_up(wing="home", as_of="2026-03-05")["text"]
    assert all(held in earlier for held in ("tabs", "Oil the gate", "12th", "Ifor"))
    assert "Nia" not in earlier


def test_decided_pins_come_before_any_number_of_proposals(palace, note, embed):
    note("01-08", "Sharpen the scythe.", pin="todo")
    note("03-02", "\n".join(f"- [ ] Label crate {number}" for number in range(50)))
    embed()
    assert [item["text"] for item in palace.agenda(budget=20)["open"]] == ["Sharpen the scythe."]
    assert "scythe" in palace.wake_up(budget=200)["text"]


def test_a_new_project_gets_only_what_holds_everywhere(palace, ctx, pinned):
    welsh = palace.list_pins(kind="rule")["pins"][0]
    confirm_pin(replace(ctx, is_person=True), welsh["pin_id"], everywhere=True)
    text = palace.wake_up(wing="unheard-of")["text"]
    assert [line for line in text.splitlines() if line.startswith("- ")] == [
        "- 2026-01-06, home: Write to me in Welsh."
    ]


def test_a_caller_limited_to_wings_sees_no_other_wings_pins(note, pinned):
    note("03-02", "Sweep the floor.", wing="shop", pin="todo")
    with Palace(wings=["shop"], read_only=True) as limited:
        assert [item["text"] for item in limited.agenda()["open"]] == ["Sweep the floor."]
        hint = "There is no wing 'home'. Did you mean 'shop'?"
        assert limited.agenda(wing="home") == {"open": [], "upcoming": [], "hint": hint}
        assert "Welsh" not in limited.wake_up()["text"] + limited.wake_up(wing="home")["text"]


def test_what_is_due_is_not_crowded_out_by_newer_to_dos(palace, ctx, note):
    with ctx.db.transaction():
        note("01-08", "Post the deeds.", pin="todo", due="2026-03-11")
        for number in range(35):
            note("03-02", f"Label crate {number}.", pin="todo")
    assert palace.agenda(as_of="2026-03-10", budget=20)["open"][0]["text"] == "Post the deeds."
    assert "due 2026-03-11: Post the deeds." in palace.wake_up(as_of="2026-03-10")["text"]
