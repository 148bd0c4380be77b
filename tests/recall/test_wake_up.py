"""What an agent is told at the start of a conversation."""

import datetime as dt
import subprocess
import sys

import pytest
from support import DEADLINE

from mempalace import environment

NOTES_BY_AGE = {
    9: "The rent is $1,450. The boiler needs a service.",
    7: "Standup is at 9:30 am.",
    5: "The rent is now $1,525.",
    4: "Standup is at 9:30 am.",
}


@pytest.fixture
def furnished(palace):
    for age, content in NOTES_BY_AGE.items():
        palace.add_drawer(wing="home", date=str(dt.date.today() - dt.timedelta(age)), content=content)
    palace.kg_add(subject="Ines", predicate="lives_in", object="Porto", valid_from="2020-01-01")
    palace.kg_supersede(subject="Ines", predicate="lives_in", old_object="Porto", new_object="Ghent")
    palace.diary_write(agent_name="scribe", entry="Left the tax return half done.")
    return palace


def write_identity(text):
    path = environment.identity_path()
    path.parent.mkdir(exist_ok=True)
    path.write_text(text, encoding="utf-8")


def test_it_has_each_layer_and_says_nothing_twice(furnished):
    write_identity("I am Noor's assistant.")
    text = furnished.wake_up()["text"]
    layers = ["I am Noor's assistant.", "Ghent", "$1,525", "tax return", "boiler", "mempalace_search"]
    assert sorted(layers, key=text.index) == layers
    assert text.count("Standup") == 1


def test_a_revised_value_is_never_shown_as_current(furnished):
    lines = furnished.wake_up()["text"].splitlines()
    assert [line.partition(": ")[2] for line in lines if "$1,450" in line] == [
        "The rent is now $1,525. (Before: $1,450.)"
    ]
    assert all("no longer Porto" in line for line in lines if "Porto" in line)


@pytest.mark.parametrize(
    "identity", ["", "Zed is terse. " * 2000, "Zed " * 5000], ids=["none", "prose", "unbroken"]
)
def test_no_budget_is_exceeded_and_the_identity_takes_a_third(furnished, identity):
    write_identity(identity)
    for budget in [*range(100, 700, 23), 3200]:
        text = furnished.wake_up(budget=budget)["text"]
        assert 0 < len(text) <= budget
        opening = text.partition("\n\n")[0]
        assert not identity or (opening.startswith("Zed") and len(opening) <= budget // 3)


def test_a_wing_shows_only_its_own(furnished):
    furnished.add_drawer(wing="work", content="The audit starts soon.")
    text = furnished.wake_up(wing="work")["text"]
    assert "audit" in text
    assert "$1,525" not in text


def test_an_empty_palace_says_so(palace):
    assert palace.wake_up()["text"] == "Nothing is filed yet."
    assert "in this wing" in palace.wake_up(wing="shop")["text"]


def test_it_loads_neither_the_model_nor_the_index(furnished):
    script = """import sys, mempalace
assert "$1,525" in mempalace.Palace().wake_up()["text"]
print(*sorted({"onnxruntime", "chromadb", "numpy"} & sys.modules.keys()))"""
    done = subprocess.run(
        [sys.executable, "-c", script], capture_output=True, text=True, timeout=DEADLINE, check=True
    )
    assert done.stdout.strip() == ""


def test_an_answer_stays_beside_its_question(palace, tmp_path):
    log = tmp_path / "2026-03-02.txt"
    log.write_text(
        "User: Which roof?\nAssistant: Corrugated zinc.\nUser: And the door?\nAssistant: Larch, oiled twice.\n"
    )
    palace.mine(source=str(log), mode="convos", wing="shed")
    lines = palace.wake_up()["text"].splitlines()
    assert "- 2026-03-02, shed: User: Which roof? Assistant: Corrugated zinc." in lines
    assert "- 2026-03-02, shed: User: And the door? Assistant: Larch, oiled twice." in lines
