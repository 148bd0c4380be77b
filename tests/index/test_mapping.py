"""The catalogue's files change no answer, whatever state they are in."""

import random
import shutil
import sys

import numpy as np
import pytest

from mempalace import Palace
from mempalace.drawers import filing
from mempalace.errors import PalaceError
from mempalace.index import mapping
from mempalace.recall.search import meaning
from mempalace.records import Draft
from mempalace.store import catalogue_files, columns, vectors
from mempalace.store.catalogue import Catalogue
from mempalace.store.scope import Scope


@pytest.fixture(autouse=True)
def small_builds(monkeypatch):
    monkeypatch.setattr(mapping, "WORTH_SAVING", 5)
    monkeypatch.setattr(columns, "_SPARE_ROWS", 8)


def file(ctx, count, seed=0):
    chance = random.Random(seed)
    drafts = [Draft(f"w{n % 2}", f"Crate {chance.getrandbits(40):x} came.") for n in range(count)]
    return [one.drawer.drawer_id for one in filing.file_all(ctx, drafts)]


def give_vectors(ctx, most=10_000):
    """Made up, and off centre, as some models' are."""
    made = (
        (passage, np.random.default_rng(list(text.encode())).integers(-40, 100, 384, np.int8).tobytes())
        for passage, text in vectors.next_pending(ctx.db, most).items()
    )
    vectors.save(ctx.db, ctx.indexer.identity, made)


def builds(ctx):
    return list((ctx.db.folder / "catalogue").glob("*"))


def view_of(ctx, catalogue=None, scope=None):
    with ctx.db.snapshot():
        return (catalogue or ctx.resources.catalogue).view(ctx.db, scope or Scope(), with_vectors=True)


def assert_as_recorded(ctx, view):
    recorded = ctx.db.rows(
        """SELECT id, drawer, shelf, length, coalesce(serial, 0), vector
        FROM passages LEFT JOIN vectors ON passage = id ORDER BY id"""
    )
    numbers = (view.id, view.drawer, view.shelf, view.length, view.serial)
    seen = [
        (*(one[at] for one in numbers), view.vector[at].tobytes() if view.serial[at] else None)
        for at in view.rows
    ]
    assert seen == list(map(tuple, recorded))


@pytest.fixture
def mapped(ctx):
    ids = file(ctx, 12)
    give_vectors(ctx)
    mapping.keep_up(ctx.db)
    assert view_of(ctx).signs
    return ids


def test_a_small_palace_has_no_files(ctx):
    file(ctx, 4)
    mapping.keep_up(ctx.db)
    assert not (ctx.db.folder / "catalogue").exists()


@pytest.mark.parametrize("seed", [0, 2])
def test_old_and_new_processes_see_the_record_through_any_changes(palace, ctx, seed):
    chance, ids, sizes = random.Random(seed), file(ctx, 6), set()
    mapping.keep_up(ctx.db)
    steps = [
        lambda: ids.extend(file(ctx, chance.randrange(1, 12), chance.random())),
        lambda: give_vectors(ctx, chance.randrange(1, 20)),
        lambda: len(ids) > 1 and palace.delete_drawer(drawer_id=ids.pop(chance.randrange(len(ids)))),
        lambda: palace.update_drawer(chance.choice(ids), content=f"Crate {chance.random()}."),
        lambda: mapping.keep_up(ctx.db),
    ]
    for _ in range(40):
        chance.choice(steps)()
        for view in (view_of(ctx), view_of(ctx, Catalogue())):
            assert_as_recorded(ctx, view)
            sizes.add(view.signs and view.signs.bits.size)
        assert len(builds(ctx)) == 1
    assert len(sizes - {None}) > 2


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no such modes.")
def test_the_files_are_private(ctx, mapped):
    [build] = builds(ctx)
    assert {path.stat().st_mode & 0o077 for path in [build.parent, build, *build.iterdir()]} == {0}


@pytest.mark.skipif(sys.platform == "win32", reason="Windows lets no mapped file be cut short or removed.")
@pytest.mark.parametrize(
    "harm",
    [
        lambda path: path.unlink(),
        lambda path: path.write_bytes(b""),
        lambda path: path.write_bytes(path.read_bytes()[:-1]),
        lambda path: path.write_bytes(bytes(path.stat().st_size)),
        lambda path: path.write_bytes(path.read_bytes()[:-2] + b"\x07\x07"),
    ],
)
def test_a_damaged_file_is_passed_over_and_made_again(ctx, mapped, harm):
    for name in [path.name for path in builds(ctx)[0].iterdir()]:
        harm(builds(ctx)[0] / name)
        for view in (view_of(ctx), view_of(ctx, Catalogue())):
            assert_as_recorded(ctx, view)
        assert not view.signs and not builds(ctx)
        mapping.keep_up(ctx.db)
        assert view_of(ctx).signs


def test_a_read_only_caller_maps_the_files_and_changes_none(ctx, mapped):
    [build] = builds(ctx)
    with Palace(read_only=True) as reader:
        assert view_of(reader._ctx).signs
    (build / "sums").write_bytes(b"")
    with Palace(read_only=True) as reader:
        assert_as_recorded(ctx, view_of(reader._ctx))
    assert builds(ctx) == [build]


@pytest.mark.parametrize("is_in_use_on_windows", [False, True])
def test_forgetting_leaves_no_vector_in_any_file(palace, ctx, mapped, monkeypatch, is_in_use_on_windows):
    [build] = builds(ctx)
    shutil.copytree(build, build.with_name(".left-by-a-crash"))
    word = palace.get_drawer(mapped[0])["content"].split()[1]
    vector = ctx.db.value("SELECT vector FROM vectors WHERE passage = 1")

    def holders():
        return [path for path in build.parent.glob("*/*") if vector in path.read_bytes()]

    assert len(holders()) == 2
    if is_in_use_on_windows:
        monkeypatch.setattr(catalogue_files, "remove", lambda build: None)
    palace.forget(query=word, dry_run=False)
    assert not holders()
    mapping.keep_up(ctx.db)
    assert not holders() and view_of(ctx).signs
    assert_as_recorded(ctx, view_of(ctx))


def test_a_build_that_was_begun_before_a_forget_is_not_kept(palace, ctx, monkeypatch):
    word = palace.get_drawer(file(ctx, 12)[0])["content"].split()[1]
    write = columns.Columns.write
    monkeypatch.setattr(
        columns.Columns, "write", lambda *given: (palace.forget(query=word, dry_run=False), write(*given))
    )
    mapping.keep_up(ctx.db)
    assert not builds(ctx)


def test_a_full_disk_is_reported_and_leaves_nothing(ctx, monkeypatch):
    def fail(*_):
        raise OSError(28, "No space left on device")

    file(ctx, 12)
    monkeypatch.setattr(columns, "_sums", fail)
    with pytest.raises(PalaceError, match="No space"):
        mapping.keep_up(ctx.db)
    assert not builds(ctx)


@pytest.mark.parametrize("by_hand", [False, True])
def test_an_older_copy_that_goes_another_way_does_not_use_them(palace, ctx, tmp_path, by_hand):
    file(ctx, 3)
    palace.backup(tmp_path / "older")
    file(ctx, 9, seed=1)
    give_vectors(ctx)
    mapping.keep_up(ctx.db)
    if by_hand:
        ctx.db.close()
        shutil.copyfile(tmp_path / "older", ctx.db.path)
    else:
        palace.restore(tmp_path / "older", replace=True)
    for count in (1, 12):
        file(ctx, count, seed=count + 1)
        give_vectors(ctx)
        assert not view_of(ctx, Catalogue()).signs
        assert_as_recorded(ctx, view_of(ctx))


def test_signs_find_the_nearest_in_scope_and_what_came_since(ctx, monkeypatch):
    monkeypatch.setattr(meaning, "_ALL_COMPARED", 50)
    monkeypatch.setattr(meaning, "_SHORTLIST", 20)
    monkeypatch.setattr(meaning, "_SAMPLED", 10)
    file(ctx, 300)
    give_vectors(ctx, 290)
    mapping.keep_up(ctx.db)
    file(ctx, 4, seed=1)
    give_vectors(ctx)
    view, noise = view_of(ctx, scope=Scope().within(["w1"])), np.random.default_rng(0)
    rows = np.r_[view.rows[:8], view.rows[8:-4:10], view.rows[-4:]]
    for row, vector in zip(rows, view.vectors(rows), strict=True):
        query = (vector + noise.normal(0, 0.03, 384)).astype(np.float32)
        query /= np.linalg.norm(query)
        nearest = meaning.nearest_rows(ctx, view, query, 200)
        assert nearest[0] == row and view.visible[nearest].all() and len(nearest) < 80
