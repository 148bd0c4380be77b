"""Closets follow their drawers, and only ever point."""

from mempalace.recall.search.ranking import SIGNALS
from mempalace.store import passages


def lines(palace):
    return [line for closet in palace.closets()["closets"] for line in closet["lines"]]


def write_closet(ctx, drawer_id, written):
    with ctx.db.transaction():
        passages.save_closet(ctx.db, drawer_id, written)


def test_a_closet_follows_edits_and_deletes(palace):
    note = "## Kitchen\nThe quote from {} is {}."
    drawer_id = palace.add_drawer(wing="home", content=note.format("Halden", "$9,000"))["drawer_id"]
    assert lines(palace) == ["Kitchen | Halden | $9,000"]
    palace.update_drawer(drawer_id=drawer_id, content=note.format("Morrow", "$8,200"))
    assert lines(palace) == ["Kitchen | Morrow | $8,200"]
    palace.delete_drawer(drawer_id=drawer_id)
    assert lines(palace) == []


def test_the_boost_is_bounded_however_often_a_closet_says_it(palace, ctx):
    drawer_id = palace.add_drawer(wing="home", content="The kitchen tiles came.")["drawer_id"]
    write_closet(ctx, drawer_id, [f"kitchen tiles {n}" for n in range(200)])
    [hit] = palace.search("kitchen tiles", explain=True)["results"]
    assert 0 < hit["explain"]["closet"] <= SIGNALS["closet"]


def test_a_closet_is_never_evidence(palace, ctx):
    drawer_id = palace.add_drawer(wing="home", content="The kitchen tiles came.")["drawer_id"]
    write_closet(ctx, drawer_id, ["The sauna budget is $4,000."])
    assert palace.search("sauna budget")["evidence"] == "none"
    assert palace.history(topic="sauna budget")["versions"] == []
    assert palace.verify(text="The sauna budget is $4,000.")["claims"][0]["status"] == "unsupported"
