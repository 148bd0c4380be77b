"""A term's remembered rows are those that the keyword index would give."""

import random

from mempalace.drawers import filing
from mempalace.records import Draft
from mempalace.store import postings
from mempalace.store.catalogue import Catalogue
from mempalace.store.scope import Scope

WORDS = ["kiln", "kilnwork", "skiln", "größe", "日本", "rel_7"]
TERMS = ["kiln", "kiln*", "gross", "日本", "rel_7", "rel"]


def holders(ctx, catalogue, term):
    view = catalogue.view(ctx.db, Scope())
    return view.id[view.rows_with(term)].tolist()


def test_they_follow_few_writes_and_many(palace, ctx, monkeypatch):
    monkeypatch.setattr(postings, "_LATEST", 4)
    chance, lasting, found = random.Random(0), Catalogue(), set()
    for step in range(25):
        texts = (f"{chance.choice(WORDS)} {step}x{n}" for n in range(chance.choice([1, 1, 2, 4, 5])))
        filed = filing.file_all(ctx, [Draft("w", text) for text in texts])
        if step % 4 == 3:
            palace.delete_drawer(drawer_id=filed[-1].drawer.drawer_id)
        with ctx.db.snapshot():
            for term in chance.sample(TERMS, 4):
                own = holders(ctx, lasting, term)
                assert own == holders(ctx, Catalogue(), term)
                found |= {term} if own else set()
    assert found == set(TERMS)


def test_an_older_snapshot_neither_sees_nor_loses_what_a_newer_one_read(ctx):
    lasting, reader = Catalogue(), ctx.for_remote("reader", read_only=True, wings=None)
    filing.file(ctx, Draft("w", "kiln one"))
    with ctx.db.snapshot():
        assert holders(ctx, lasting, "kiln") == holders(ctx, lasting, "kiln*") == [1]
    filing.file(ctx, Draft("w", "kiln two"))
    with reader.db.snapshot():
        filing.file(ctx, Draft("w", "kiln three"))
        with ctx.db.snapshot():
            assert holders(ctx, lasting, "kiln*") == [1, 2, 3]
        assert holders(reader, lasting, "kiln") == holders(reader, lasting, "kiln*") == [1, 2]
    with ctx.db.snapshot():
        assert holders(ctx, lasting, "kiln") == [1, 2, 3]
