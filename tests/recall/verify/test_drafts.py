"""What came after a claim's evidence, facts, and the bounds on a reply."""

import json

import pytest

from mempalace.recall.verify.draft import MOST_CHARACTERS, MOST_CLAIMS


@pytest.fixture
def file(palace, embed):
    """Each note on a later day than the one before. Returns their ids."""

    def filed(*notes):
        added = [
            palace.add_drawer(wing="home", date=f"2026-01-{day:02}", content=note)
            for day, note in enumerate(notes, 1)
        ]
        embed()
        return [one["drawer_id"] for one in added]

    return filed


def checked(palace, text, **arguments):
    [claim] = palace.verify(text, **arguments)["claims"]
    return claim


def test_a_change_of_heart_stands_beside_the_claim(palace, file):
    _, second = file("I love jazz.", "I hate jazz.")
    result = palace.verify("I love jazz.")
    assert result["claims"][0]["later"] == [
        {"date": "2026-01-02", "drawer_id": second, "text": "I hate jazz."}
    ]
    assert "`later`" in result["hint"]
    assert "later" not in checked(palace, "I hate jazz.")
    assert "later" not in checked(palace, "I love jazz.", as_of="2026-01-01")


def test_an_unrelated_note_is_no_warning(palace, file):
    file("I love jazz.", "The gutter over the porch needs clearing.")
    assert "later" not in checked(palace, "I love jazz.")


def test_the_command_shows_what_came_later(cli, file):
    file("I love jazz.", "I hate jazz.")
    assert "Later, 2026-01-02: I hate jazz." in cli("verify", "I love jazz.").out


def test_a_thousands_point_is_not_contradicted(palace, file):
    file("The rent is 1.200 euros.")
    assert checked(palace, "The rent is 1,200 euros.")["status"] != "contradicted"


def test_pounds_and_their_sign_are_one_thing(palace, file):
    file("The rent is 900 pounds.", "The rent went up to £950.")
    assert checked(palace, "The rent is 900 pounds.")["status"] == "outdated"
    assert checked(palace, "The rent is 950 pounds.")["status"] == "supported"


def test_a_second_event_does_not_undo_the_first(palace, file):
    file("I spent $14 on lunch.", "I spent $19 on lunch.")
    assert checked(palace, "I spent $14 on lunch.")["status"] == "supported"


def test_a_pin_outdates_the_words_that_it_replaces(palace, file):
    first, second = file("Grandad drives to church. His cat is called Moss.", "Took the keys away today.")
    quote = "Took the keys away today."
    palace.pin(second, quote, kind="fact", replaces=first, replaces_quote="Grandad drives to church.")
    claim = checked(palace, "Grandad drives to church.")
    assert (claim["status"], claim["quote"]) == ("outdated", quote)
    assert checked(palace, "His cat is called Moss.")["status"] == "supported"
    assert checked(palace, "Grandad drives to church.", as_of="2026-01-01")["status"] == "supported"


def test_a_pin_on_a_whole_note_only_warns(palace, file):
    first, second = file("Grandad drives to church. His cat is called Moss.", "Took the keys away today.")
    palace.pin(second, "Took the keys away today.", kind="fact", replaces=first)
    claim = checked(palace, "His cat is called Moss.")
    assert (claim["status"], [one["drawer_id"] for one in claim["later"]]) == ("supported", [second])


@pytest.mark.parametrize(
    ("claim", "status"),
    [
        ("Maya reports to Ingrid.", "supported"),
        ("Maya lives in Porto.", "supported"),
        ("Maya resides in Porto.", "supported"),
        ("Ingrid reports to Maya.", "unsupported"),
        ("Maya was born in Porto.", "unsupported"),
        ("Maya lives in Porto with Ingrid.", "unsupported"),
    ],
)
def test_a_fact_supports_what_it_says_and_no_more(palace, claim, status):
    palace.kg_add("Maya", "reports_to", "Ingrid")
    palace.kg_add("Maya", "lives_in", "Porto")
    assert checked(palace, claim)["status"] == status


def test_many_claims_are_cut_off_and_not_passed(palace):
    palace.add_drawer(wing="home", content="Tea is free.")
    result = palace.verify("Tea is free. " * MOST_CLAIMS + "Cake is free. " * 600)
    assert {one["status"] for one in result["claims"]} == {"supported"}
    assert not result["ok"]
    assert result["left_out"] == {"claims": 600, "starting_with": "Cake is free."}
    assert f"first {MOST_CLAIMS} of" in result["hint"]


def test_long_quotations_end_the_reply_sooner(palace, monkeypatch):
    palace.add_drawer(wing="home", content=f"Tea is free, {'and so is the water, ' * 30}all day.")
    monkeypatch.setattr("mempalace.recall.verify.draft.model_or_hint", lambda ctx: (None, None))
    result = palace.verify("Tea is free. " * MOST_CLAIMS)
    assert len(result["claims"]) + result["left_out"]["claims"] == MOST_CLAIMS
    assert len(json.dumps(result)) < MOST_CHARACTERS + 2000


def test_a_claim_too_long_to_read_says_so(palace):
    palace.add_drawer(wing="home", content="The shed has a tin roof.")
    claim = checked(palace, f"The shed has a tin roof{', a tin roof' * 60}, and no door.")
    assert claim["status"] == "unsupported"
    assert "too long" in claim["reason"]


def test_a_fact_outranks_an_earlier_drawer(palace, file):
    file("Maya lives in Lisbon.")
    palace.kg_add("Maya", "lives_in", "Porto", valid_from="2026-03-01")
    assert checked(palace, "Maya lives in Porto.")["status"] == "supported"


def test_a_sentence_of_endless_figures_is_refused(palace):
    claim = checked(palace, "Readings were " + ", ".join(map(str, range(1500))))
    assert (claim["status"], "Split it" in claim["reason"]) == ("unsupported", True)
