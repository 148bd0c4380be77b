"""Half a year of an assistant's logs, in which a deal's figures are revised on January 13. Keywords only."""

import json
from itertools import takewhile

import pytest
from support import SHARED

CORPUS = SHARED / "data" / "ea-180d"
EARLY, REVISED = ["$420M", "$475M", "$490M", "$18M"], ["$620M", "$760M", "$650M", "$28M"]

pytestmark = pytest.mark.skipif(not CORPUS.is_dir(), reason="The ea-180d corpus is not beside this checkout.")


@pytest.fixture(scope="module")
def logs(shared_palace):
    for day in sorted(CORPUS.glob("*/*.md")):
        shared_palace.add_drawer(wing=day.parent.name, room=day.stem, content=day.read_text("utf-8"))
    return shared_palace


@pytest.fixture(scope="module")
def questions():
    lines = (line for path in CORPUS.glob("*.jsonl") for line in path.read_text("utf-8").splitlines())
    return {question["id"]: question for question in map(json.loads, lines)}


@pytest.mark.parametrize("name", ["q007", "q008", "q009"])
def test_before_the_revision_only_the_early_figures_show(logs, questions, name):
    found = logs.search(questions[name]["question"], as_of="2026-01-12")
    shown = json.dumps(found["results"])
    assert any(needle in shown for needle in questions[name]["needles"])
    assert not any(figure in json.dumps(found) for figure in REVISED)


@pytest.mark.parametrize("name", ["q020", "q022", "q035"])
def test_afterwards_the_revised_figures_lead(logs, questions, name):
    hits = logs.search(questions[name]["question"])["results"]
    leading = " ".join(hit["text"] for hit in takewhile(lambda hit: hit["date"] >= "2026-01-13", hits))
    assert all(needle in leading for needle in questions[name]["needles"])
    assert not any(figure in leading for figure in EARLY)
    assert all({"revised", "also_revised"} & hit.keys() for hit in hits if "$490M" in hit["text"])


@pytest.mark.parametrize(
    ("topic", "values"),
    [
        ("Condor walkaway floor", ["$490M", "$650M"]),
        ("Condor target", ["Northstar Components", "Northstar Gridworks"]),
    ],
)
def test_history(logs, topic, values):
    assert [version["values"] for version in logs.history(topic=topic)["versions"]] == [
        [one] for one in values
    ]


def test_an_early_figure_is_marked_and_outdated(logs):
    leader = logs.search("original Condor walkaway floor")["results"][0]
    assert (leader["revised"]["was"], leader["revised"]["values"]) == (["$490M"], ["$650M"])
    assert logs.verify(text="The Condor walkaway floor is $490M.")["claims"][0]["status"] == "outdated"
