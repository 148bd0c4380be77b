"""One note against one claim, with the model and without it."""

from pathlib import Path

import pytest
import yaml

from mempalace import Palace
from mempalace.recall.verify.english import is_english

NOTES = yaml.load(Path(__file__).with_name("pairs.yaml").read_text(encoding="utf-8"), yaml.BaseLoader)


def cases(*kinds):
    return [
        pytest.param(f"note {number}", claim, id=claim)
        for number, note in enumerate(NOTES)
        for kind in kinds
        for claim in note.get(kind, [])
    ]


@pytest.fixture(scope="module")
def statuses(open_palace):
    """A claim's status with the model, and without."""
    palace = open_palace()
    for number, note in enumerate(NOTES):
        palace.add_drawer(wing=f"note {number}", date="2026-01-05", content=note["note"])
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("MEMPALACE_VERIFY_MODEL", "false")
        declining = Palace(palace._ctx.settings.palace)
    with declining:
        yield lambda wing, claim: [
            one.verify(claim, wing=wing)["claims"][0]["status"] for one in (palace, declining)
        ]


@pytest.mark.parametrize(("wing", "claim"), cases("same"))
def test_the_same_wording_is_supported(statuses, wing, claim):
    assert statuses(wing, claim) == ["supported", "supported"]


@pytest.mark.parametrize(("wing", "claim"), cases("reworded"))
def test_the_model_supports_other_wording(statuses, wing, claim):
    assert statuses(wing, claim)[0] == "supported"


@pytest.mark.parametrize(("wing", "claim"), cases("untrue"))
def test_a_near_miss_is_never_supported(statuses, wing, claim):
    assert "supported" not in statuses(wing, claim)


@pytest.mark.parametrize(("wing", "claim"), cases("unsaid"))
def test_a_second_thing_of_a_kind_does_not_contradict_the_first(statuses, wing, claim):
    assert statuses(wing, claim) == ["unsupported", "unsupported"]


@pytest.mark.parametrize(("wing", "claim"), cases("opposed"))
def test_the_model_contradicts(statuses, wing, claim):
    with_model, without = statuses(wing, claim)
    assert with_model == "contradicted"
    assert without != "supported"


@pytest.mark.parametrize(
    ("note", "claim"),
    [
        ("Der Hund schläft gern im Garten.", "Der Hund schläft ungern im Garten."),
        ("El perro duerme en el jardín.", "El perro descansa en el jardín."),
        ("Köpek bahçede uyuyor.", "Köpek bahçede havlıyor."),
        ("Собака спит в саду.", "Собака лает в саду."),
        ("狗在花园里睡觉。", "狗在花园里叫。"),
    ],
)
def test_the_model_has_no_say_in_another_language(palace, note, claim):
    palace.add_drawer(wing="home", content=note)
    [checked] = palace.verify(claim)["claims"]
    assert checked["status"] == "unsupported"
    assert "only English" in checked["reason"]


@pytest.mark.parametrize(
    "text", ["Staging runs Node 20.", "Flew to Los Angeles.", "Wei (伟) signed the lease."]
)
def test_a_foreign_name_leaves_a_text_english(text):
    assert is_english(text)
