"""Search, history and verify go by what pins say, in any language."""

import pytest

from mempalace.pins import pinning
from mempalace.store import drawers
from mempalace.store.pins import Pin, Quotation

SAID = ["Our cleaner is Ines.", "Ines left, so Bo does the house.", "Vera took over the mop and keys."]


@pytest.fixture
def chain(palace, note, embed):
    ids = [note(1, f"{SAID[0]} The boiler is in the loft."), note(10, SAID[1]), note(20, SAID[2])]
    note(5, "Next door's cleaner charges too much.")
    for at in (1, 2):
        link = {"replaces": ids[at - 1], "replaces_quote": SAID[at - 1], "topic": "our cleaner"}
        palace.pin(ids[at], SAID[at], kind="fact", **link)
    embed()
    return ids


def hits(palace, query, **more):
    return palace.search(query, **more)["results"]


@pytest.mark.parametrize(
    ("query", "more", "leader"),
    [
        ("Who is our cleaner?", {}, 2),
        ("Who is our cleaner?", {"as_of": "2026-03-15"}, 1),
        ("Who is our cleaner?", {"before": "2026-03-15"}, 1),
        ("Who was our cleaner originally?", {}, 0),
        ("Who was our cleaner on March 16, 2026?", {}, 1),
        ("Where is the boiler?", {}, 0),
    ],
)
def test_the_words_in_force_at_the_time_asked_about_lead(palace, chain, query, more, leader):
    assert hits(palace, query, **more)[0]["drawer_id"] == chain[leader]


def test_replaced_words_are_marked_and_those_beside_them_are_not(palace, chain):
    marks = {hit["drawer_id"]: hit.get("revised") for hit in hits(palace, "Who is our cleaner?")}
    first = marks[chain[0]]
    assert (first["quote"], first["by"], first["date"]) == (SAID[1], "agent", "2026-03-10")
    assert (first["latest"]["drawer_id"], marks[chain[2]]) == (chain[2], None)
    boiler = hits(palace, "Where is the boiler?")[0]
    assert "revised" not in boiler
    assert {chain[1], chain[2]} <= {one["drawer_id"] for one in boiler["later"]}
    assert not any("revised" in hit for hit in hits(palace, "our cleaner", as_of="2026-03-09"))


def test_history_follows_the_chain(palace, chain):
    assert [one["quote"] for one in palace.history("our cleaner")["versions"]] == SAID
    assert [one["quote"] for one in palace.history("cleaner", as_of="2026-03-15")["versions"]] == SAID[:2]
    assert not any(one["quote"] in SAID[1:] for one in palace.history("boiler")["versions"])


def test_verify_calls_the_old_claim_outdated(palace, chain):
    old, beside = palace.verify("Our cleaner is Ines. The boiler is in the loft.")["claims"]
    assert (old["status"], old["quote"], beside["status"]) == ("outdated", SAID[2], "supported")


def test_a_chain_closes_when_a_link_is_forgotten(palace, chain):
    palace.update_drawer(chain[1], content=f"{SAID[1]} It rained.")
    preview = palace.forget("Bo", unit="sentence")
    assert "pin" in str(preview)
    palace.forget("Bo", unit="sentence", dry_run=False)
    assert [one["quote"] for one in palace.history("our cleaner")["versions"]] == [SAID[0], SAID[2]]


@pytest.mark.parametrize("words", ["Ines", "cleaner"])
def test_forgotten_words_leave_no_copy_in_a_pin(ctx, palace, chain, words):
    palace.forget(words, dry_run=False)
    assert not any(words.encode() in path.read_bytes() for path in ctx.db.folder.glob("palace.sqlite3*"))


@pytest.mark.parametrize(
    ("old", "new", "query"),
    [
        ("我们的值班电话是老王负责。", "以后夜里找小李。", "值班电话"),
        ("Das Brot kommt von Huber.", "Ab Montag liefert Maier.", "Brot"),
    ],
)
def test_no_wording_is_needed(palace, note, old, new, query):
    earlier = note(1, old)
    palace.pin(note(2, new), new, kind="fact", replaces=earlier)
    first, second = hits(palace, query)
    assert (first["text"], second["revised"]["quote"]) == (new, new)
    assert [one["quote"] for one in palace.history(query)["versions"]] == [old, new]


def test_two_changes_to_one_note_are_two_chains(palace, note):
    both = note(1, "Rye is £3, jam is £6.")
    for day, thing, price in ((2, "Rye", "£4"), (3, "jam", "£7")):
        text = f"Now {thing} costs {price}."
        palace.pin(note(day, text), text, kind="fact", replaces=both, topic=f"{thing} price")
    assert [one["values"] for one in palace.history("rye price")["versions"]][1:] == [["£4"]]
    assert hits(palace, "How much is rye?")[0]["text"] == "Now Rye costs £4."


def test_a_proposal_marks_nothing(ctx, palace, note):
    ids = note(1, "Fix the gate."), note(2, "It swings again.")
    old, new = (Quotation.of(drawers.get(ctx.db, ctx.scope, one), 0, 9) for one in ids)
    with ctx.db.transaction():
        pinning.propose(ctx, new.drawer_id, [Pin("done", "rule", new, old)])
    assert "revised" not in hits(palace, "gate")[0]
    palace.confirm_pin(palace.list_pins(kind="done")["pins"][0]["pin_id"])
    assert any("revised" in hit for hit in hits(palace, "gate"))


def test_a_replacement_in_a_hidden_wing_leaves_no_trace(palace, note, call):
    old = note(1, "The van is blue.")
    palace.pin(
        note(2, "Resprayed in secret.", wing="shop"), "Resprayed in secret.", kind="fact", replaces=old
    )
    assert "revised" in hits(palace, "van", wing="home")[0]
    for name, argument in (("search", "query"), ("history", "topic"), ("verify", "text")):
        assert "secret" not in str(call(name, wings=["home"], **{argument: "The van is blue."}))


def test_unrelated_passages_neither_revise_nor_follow_each_other(palace, note, embed, call):
    old, new = note(1, "The rent is $900."), note(9, "The rent went up to $950.")
    embed()
    before = hits(palace, "rent", room="2026-03-01")[0]
    assert before["revised"]["by"] == "rule"
    call("mark_unrelated", person=True, drawer_id=old, other_drawer_id=new)
    assert not any("revised" in hit or "later" in hit for hit in hits(palace, "Is the rent $900?"))
    assert len(palace.history("rent")["versions"]) == 1
    assert palace.mark_unrelated(new, old)["noop"]
    with pytest.raises(Exception, match="person has removed"):
        palace.pin(new, "went up to $950", kind="fact", replaces=old)


def test_a_closet_holds_its_drawers_pins(palace, chain):
    assert palace.closets("2026-03-20")["closets"][0]["lines"][0] == f"fact: our cleaner → {SAID[2]}"
    assert 0 < hits(palace, "cleaner", explain=True)[0]["explain"]["closet"] <= 0.1
