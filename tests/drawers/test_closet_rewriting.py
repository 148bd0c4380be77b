import pytest
from scripted import Raw, ScriptedServer

NOTE = "The boiler was serviced by Ines Varga for $140."


@pytest.fixture
def drawer(palace):
    palace.add_drawer(
        wing="home", content="Pruned the pear tree.", date="2026-03-01", source_file="garden.md"
    )
    return palace.add_drawer(wing="home", content=NOTE, date="2026-03-02")["drawer_id"]


@pytest.fixture
def rewrite(cli, drawer, monkeypatch):
    def run(*replies, flags=()):
        with ScriptedServer(*replies) as server:
            monkeypatch.setenv("MEMPALACE_LLM_URL", server.url)
            return cli("closets", "2026-03-02", "--rewrite", "--json", *flags), server.requests

    return run


def lines(palace):
    return palace.closets("2026-03-02")["closets"][0]["lines"]


def test_closets_are_chosen_by_day_or_by_source(cli, palace, drawer):
    assert [closet["drawer_id"] for closet in palace.closets("March 2")["closets"]] == [drawer]
    assert [closet["date"] for closet in palace.closets(source_file="garden.md")["closets"]] == ["2026-03-01"]
    assert "Ines Varga" in cli("closets", "2026-03-02").out
    assert "Did you mean 'home'" in cli("closets", "--wing", "hom").out


def test_the_model_may_add_words_but_not_numbers(palace, rewrite):
    by_rule = lines(palace)
    outcome, requests = rewrite(
        "Here is your card:\n1. boiler, furnace, heating\n- Ines Varga, $140\n- boiler, $190"
    )
    assert outcome.code == 0
    assert lines(palace) == ["boiler, furnace, heating", "Ines Varga, $140", *by_rule]
    assert [request["messages"][1]["content"] for request in requests] == [NOTE]


def test_rewriting_replaces_the_models_lines_and_keeps_the_hallways(palace, drawer, rewrite):
    text = "The boiler was serviced by Ines Varga and Teo Lang."
    palace.update_drawer(drawer, content=text)
    palace.add_drawer(wing="home", content=text, date="2026-02-02")
    by_rule = lines(palace)
    rewrite("boiler, furnace")
    rewrite("boiler | Ines Varga | heating")
    assert lines(palace) == ["boiler; Ines Varga; heating", *by_rule]
    assert [one["label"] for one in palace.list_hallways()["hallways"]] == ["Ines Varga ↔ Teo Lang"]


def test_rewritten_lines_never_answer(palace, rewrite):
    rewrite("boiler, furnace, by Quentin Marsh")
    assert all(hit["text"] in NOTE for hit in palace.search("boiler furnace")["results"][:1])
    assert not palace.verify("The boiler was serviced by Quentin Marsh.")["ok"]


@pytest.mark.parametrize("reply", ["I cannot help.", Raw(500)])
def test_the_old_lines_stay_when_the_model_fails(palace, rewrite, reply):
    before = lines(palace)
    assert rewrite(reply)[0].code == 1
    assert lines(palace) == before


def test_lines_about_a_text_that_was_edited_meanwhile_are_dropped(palace, drawer, rewrite):
    def edit_first(request):
        palace.update_drawer(drawer, content="The chimney was swept.")
        return "boiler, furnace"

    assert rewrite(edit_first)[0].code == 1
    assert "boiler" not in " ".join(lines(palace))


def test_a_read_only_palace_sends_nothing(rewrite):
    outcome, requests = rewrite("boiler", flags=["--read-only"])
    assert "read-only" in outcome.json["error"]
    assert requests == []
