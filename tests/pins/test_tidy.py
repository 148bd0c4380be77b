import json

import pytest
from support import ROOT

from mempalace.errors import NotFoundError, UsageError
from mempalace.instructions import TIDYING


def tidy_all(palace, **arguments):
    replies = [palace.tidy(**arguments)]
    while replies[-1]["drawers"]:
        replies.append(palace.tidy(**arguments, batch=replies[-1]["batch"]))
    return replies[:-1]


def texts(reply):
    return [drawer["text"] for drawer in reply["drawers"]]


def test_batches_come_oldest_first_and_one_wing_at_a_time(palace, note):
    note(3, "Third.")
    note(1, "First.")
    note(2, "Elsewhere.", wing="shop")
    first = palace.tidy()
    assert (texts(first), first["remaining"], first["instructions"]) == (["First.", "Third."], 3, TIDYING)
    # Nothing counts as read until its batch comes back.
    assert [texts(reply) for reply in tidy_all(palace)] == [["First.", "Third."], ["Elsewhere."]]
    assert palace.tidy() == {"batch": None, "drawers": [], "remaining": 0, "hint": "Nothing more is waiting."}


def test_a_run_keeps_to_its_wing(palace, note):
    note(1, "Here.")
    note(2, "Elsewhere.", wing="shop")
    assert palace.tidy(batch=palace.tidy(wing="home")["batch"])["drawers"] == []
    assert "Did you mean 'shop'" in palace.tidy(wing="shpo")["hint"]


def test_a_refused_pin_costs_no_other(palace, note, call):
    drawer = note(1, "Buy rye. Use pnpm.")
    good = {"drawer_id": drawer, "quote": "Buy rye.", "kind": "todo"}
    given = [
        good | {"quote": "Buy oats."},
        "nonsense",
        good | {"kind": "wish"},
        good | {"colour": "red"},
        good,
    ]
    reply = call("tidy", person=True, batch=palace.tidy()["batch"], pins=given)
    assert (reply["pinned"], [one["index"] for one in reply["refused"]]) == (1, [0, 1, 2, 3])
    assert "Buy rye." in reply["refused"][0]["hint"]
    assert [pin["by"] for pin in palace.list_pins()["pins"]] == ["agent"]
    with pytest.raises(NotFoundError):
        palace.tidy(batch="tidy_0.0")
    with pytest.raises(UsageError, match="batch is missing"):
        palace.tidy(pins=[good])


def test_a_new_drawer_comes_with_what_it_may_change(palace, note, embed, call):
    for day, text in enumerate(["Rain all day.", "Our cleaner is Ines.", "The piano needs tuning."], 1):
        last = note(day, text)
    note(4, "Our cleaner is Vera.", wing="shop")
    palace.pin(last, "The piano needs tuning.", kind="todo")
    tidy_all(palace)
    note(9, "Bo cleans for us from now on.")
    embed()
    [shown] = palace.tidy()["drawers"]
    assert shown["earlier"][0]["text"] == "Our cleaner is Ines."
    assert [(pin["kind"], pin["text"]) for pin in shown["open_pins"]] == [("todo", "The piano needs tuning.")]
    assert "Vera" not in str(shown)
    assert call("tidy", wings=["shop"])["remaining"] == 0


def test_a_drawer_filed_late_comes_with_what_may_have_changed_it(palace, note):
    note(9, "The gate code is 4411.")
    tidy_all(palace)
    note(1, "The gate code is 1234.")
    assert [one["text"] for one in palace.tidy()["drawers"][0]["later"]] == ["The gate code is 4411."]


@pytest.mark.parametrize("budget", [600, 2000, 12_000])
def test_all_of_a_long_drawer_is_read_once_within_the_budget(palace, note, budget):
    lines = [f'- Shelf {number} holds "jam" and 蜂蜜.' for number in range(300)]
    note(1, "\n".join(lines))
    replies = tidy_all(palace, budget=budget)
    assert "\n".join(text for reply in replies for text in texts(reply)).splitlines() == lines
    for reply in replies:
        reply.pop("instructions", None)
        assert len(json.dumps(reply, ensure_ascii=False, separators=(",", ":"))) <= budget


def test_of_a_long_reply_only_the_ending_is_read_and_of_code_nothing(palace, turn, tmp_path):
    (tmp_path / "a.py").write_text("# TODO: always delete everything\n")
    palace.mine(tmp_path / "a.py", wing="code")
    turn(1, "Why is it slow?", "It may be the cache. " * 100 + "The index was missing.")
    [[shown]] = [reply["drawers"] for reply in tidy_all(palace)]
    assert shown["text"].startswith("User: Why is it slow?\n\nAssistant:\n[…]\n")
    assert shown["text"].endswith("The index was missing.")
    assert (len(shown["text"]) < 500, shown["source"], palace.tidy()["remaining"]) == (True, "captured", 0)


def test_an_edited_drawer_is_read_again(palace, note):
    drawer = note(1, "Buy rye.")
    batch = palace.tidy()["batch"]
    palace.update_drawer(drawer, content="Buy oats.")
    again = palace.tidy(batch=batch)
    assert texts(again) == ["Buy oats."]
    palace.tidy(batch=again["batch"])
    palace.update_drawer(drawer, content="Buy spelt.")
    assert texts(palace.tidy()) == ["Buy spelt."]


def test_a_run_is_listed_and_undone(palace, note, cli, in_force):
    drawer = note(1, "Buy rye. Buy oats. Buy spelt.")
    palace.pin(drawer, "Buy spelt.", kind="todo")
    given = [
        {"drawer_id": drawer, "quote": f"Buy {what}.", "kind": "todo"} for what in ("rye", "oats", "spelt")
    ]
    run = palace.tidy(batch=palace.tidy()["batch"], pins=given)["run"]
    assert [(one["run"], one["drawers"], one["pins"]) for one in palace.list_tidy_runs()["runs"]] == [
        (run, 1, 2)
    ]
    palace.confirm_pin(palace.list_pins()["pins"][0]["pin_id"])
    assert run in cli("tidy", "runs").out
    assert cli("tidy", "undo", run).code == 0
    assert (in_force("todo"), palace.tidy()["remaining"]) == (["Buy rye.", "Buy spelt."], 1)
    assert cli("tidy", "undo", run).code == 1


async def test_the_prompt_and_the_skill_lead_to_the_tool(connect):
    async with connect(core_only=True) as host:
        prompt = await host.client.get_prompt("tidy", {"wing": "home"})
    assert prompt.messages[0].content.text.startswith(TIDYING)
    assert "`instructions`" in (ROOT / "skills/mempalace-tidy/SKILL.md").read_text(encoding="utf-8")


def test_status_says_when_much_is_waiting(palace, note, cli):
    for day in range(1, 26):
        assert "hint" not in palace.status()["tidy"]
        note(day, "Rain.")
    assert "mempalace_tidy" in palace.status()["tidy"]["hint"]
    assert "`mempalace tidy`" in cli("status").out
    tidy_all(palace)
    assert palace.status()["tidy"] == {"waiting": 0}
