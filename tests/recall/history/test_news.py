import pytest


def file(palace, *texts):
    return [
        palace.add_drawer(text, wing="home", date=f"2026-03-{day:02}")["drawer_id"]
        for day, text in enumerate(texts, 1)
    ]


@pytest.mark.parametrize(
    ("written", "amounts", "unit"),
    [
        (["$1.2m", "$900k", "$1.5m", "$1,100,000"], [1.2e6, 9e5, 1.5e6, 1.1e6], "usd"),
        (["1200 dollars", "$1,500", "$800"], [1200, 1500, 800], "usd"),
        (["1.200 euros", "950 euros"], [1200, 950], "eur"),
        (["$4.50", "$12"], [4.5, 12], "usd"),
        (["$10–$12", "$9"], [12, 9], "usd"),
        (["May 9", "May 23"], [None, None], None),
        (["6:30", "7:15"], [None, None], None),
    ],
)
def test_a_version_has_the_size_of_its_value(palace, written, amounts, unit):
    file(palace, *(f"The roof budget is now {value}." for value in written))
    versions = palace.history("roof budget")["versions"]
    assert [one.get("amount") for one in versions] == amounts
    assert {one.get("unit") for one in versions} == {unit}


def test_a_revision_names_the_topic_of_its_history(palace):
    file(
        palace,
        "# Atlas\n\nThe monthly spending limit is $400.",
        "# Atlas\n\nThe monthly spending limit is now $450.",
    )
    hits = palace.search("What was the monthly spending limit on March 1?")["results"]
    (topic,) = {hit["revised"]["topic"] for hit in hits if "revised" in hit}
    assert "spending limit" in topic
    assert [one["values"] for one in palace.history(topic)["versions"]] == [["$400"], ["$450"]]


def test_changes_come_from_rules_pins_and_facts_newest_first(palace):
    ids = file(
        palace, "The rent is $900.", "Ana does the books.", "The rent is now $950.", "Tom took them over."
    )
    palace.pin(ids[3], "Tom took them over.", kind="fact", replaces=ids[1])
    palace.kg_add("Ana", "lives_in", "Leeds", valid_from="2020", wing="home")
    palace.kg_supersede("Ana", "lives_in", "Leeds", "York", at="2026-03-05")

    def changes(**arguments):
        return [(one["text"], one["was"]) for one in palace.list_changes(**arguments)["changes"]]

    expected = [
        ("Ana lives in York", "Leeds"),
        ("Tom took them over.", "Ana does the books."),
        ("The rent is now $950.", "$900"),
    ]
    assert changes() == expected
    assert changes(limit=1) == expected[:1]
    assert changes(wing="work") == []
    palace.mark_unrelated(ids[0], ids[2])
    assert changes() == expected[:2]
