"""The doctor's checks. Each gives a finding, and with a fault the remedy and, where it is safe, the repair."""

import os
import shutil
import sys
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from mempalace import environment
from mempalace.archive.old_palace import not_yet_imported
from mempalace.capture.reports import inbox_summary
from mempalace.context import Context
from mempalace.errors import PalaceError
from mempalace.index.chroma_state import FOLDER, leftovers
from mempalace.store import erasure, health, vectors
from mempalace.store.database import FILE_NAME
from mempalace.store.scope import Scope
from mempalace.upkeep import chores, host_checks, languages
from mempalace.upkeep.backups import copies, examining
from mempalace.upkeep.findings import FIX, Finding

_SPARE_BYTES = 100_000_000
_PROBES, _NEIGHBOURS = 40, 20


Check = Callable[[], Finding]


def checks(ctx: Context, refile: Callable[[str], None]) -> Iterator[tuple[str, Check, bool]]:
    """Names and checks in the order of repair, and whether each needs a sound database.

    `refile` cuts a drawer into passages again.
    """
    yield "permissions", partial(_permissions, ctx), False
    yield "disk", partial(_disk, ctx), False
    yield "database", partial(_database, ctx), False
    if ctx.db.path.exists():
        yield "keywords", partial(_keywords, ctx), True
        yield "passages", partial(_passages, ctx, refile), True
        yield "erasure", partial(_erasure, ctx), True
    yield "backups", partial(examining.backups, ctx), False
    yield "copies", partial(examining.forgotten_text, ctx), False
    yield "language", partial(languages.examine, ctx), True
    yield "model", partial(_model, ctx), True
    yield "index", partial(_index, ctx), True
    yield "inbox", partial(_inbox, ctx), False
    yield from ((name, check, False) for name, check in host_checks.checks(ctx))
    yield "MemPalace 3.x", partial(_old_palace, ctx), True


def _permissions(ctx: Context) -> Finding:
    folder = ctx.db.folder
    # Only what is ours: MemPalace 3.x may share the folder.
    own = [
        folder,
        *(
            path
            for name in (f"{FILE_NAME}*", "*.lock", "index", "catalogue", "inbox")
            for path in folder.glob(name)
        ),
    ]
    own = [path for path in own if path.exists()]
    if not ctx.read_only and (locked := [path for path in own if not os.access(path, os.R_OK | os.W_OK)]):
        return Finding(
            "problem", f"You may not write to {locked[0]}.", "Change its owner or mode, or use --read-only."
        )
    own += [path for path in (environment.config_path(), environment.identity_path()) if path.exists()]
    exposed = [path for path in own if path.stat().st_mode & 0o077] if sys.platform != "win32" else []
    if not exposed:
        return Finding("ok", "They are in order.")
    message = f"Other users can reach {', '.join(map(str, exposed[:3]))}."
    return Finding("warning", message, FIX, partial(_make_private, exposed))


def _make_private(paths: list[Path]) -> None:
    for path in paths:
        path.chmod(path.stat().st_mode & 0o700)


def _disk(ctx: Context) -> Finding:
    free = shutil.disk_usage(next(filter(Path.exists, ctx.db.path.parents))).free
    # `forget` writes the database afresh.
    wanted = _SPARE_BYTES + 2 * (ctx.db.path.stat().st_size if ctx.db.path.exists() else 0)
    if free < wanted:
        return Finding(
            "warning", f"Only {free / 1e6:,.0f} MB are free.", f"Keep {wanted / 1e6:,.0f} MB free."
        )
    return Finding("ok", f"{free / 1e9:,.1f} GB are free.")


def _database(ctx: Context) -> Finding:
    if not ctx.db.path.exists() and copies.daily(ctx):
        message = f"There is none at {ctx.db.path}, but there are backups of one."
        return Finding("warning", message, "If it was lost, `mempalace restore` lists them.")
    if not ctx.db.path.exists():
        return Finding("ok", "Nothing has been filed yet.")
    if not (faults := health.damage(ctx.db)):
        return Finding("ok", "It is intact.")
    message = f"It is damaged: {health.summary(faults)}."
    if all(" index " in fault for fault in faults):
        return Finding("problem", message, FIX, partial(health.rebuild_indexes, ctx.db))
    remedy = "Copy the palace's folder somewhere safe, then run `mempalace restore`, which lists the backups."
    return Finding("problem", message, remedy)


def _keywords(ctx: Context) -> Finding:
    if ctx.read_only:
        return Finding("warning", "They were not checked.", "SQLite checks them only without --read-only.")
    if health.keywords_agree(ctx.db):
        return Finding("ok", "They agree with the text.")
    return Finding(
        "problem", "They do not agree with the text.", FIX, partial(erasure.rebuild_keywords, ctx.db)
    )


def _passages(ctx: Context, refile: Callable[[str], None]) -> Finding:
    def repair() -> None:
        health.recount(ctx.db)
        health.requeue(ctx.db)
        for drawer_id in health.unfindable_drawers(ctx.db):
            refile(drawer_id)

    faults = {
        "the counts of drawers are wrong": not health.counts_agree(ctx.db),
        "some drawers cannot be found by search": health.unfindable_drawers(ctx.db),
        "some passages would never get a vector": health.unqueued_passages(ctx.db),
    }
    if found := [fault for fault, is_there in faults.items() if is_there]:
        return Finding("problem", f"{'; '.join(found).capitalize()}.", FIX, repair)
    return Finding("ok", "Every drawer can be found.")


def _erasure(ctx: Context) -> Finding:
    if erasure.unfinished(ctx.db):
        return Finding("problem", "Forgotten text has left traces.", FIX, partial(erasure.finish, ctx.db))
    return Finding("ok", "None is unfinished.")


def _model(ctx: Context) -> Finding:
    embedder = ctx.indexer.embedder
    ctx.indexer.check_model()
    try:
        embedder.query("A trial.")
    except PalaceError as error:
        return Finding("warning", error.message, error.hint, partial(embedder.load, download=True))
    return Finding("ok", f"{embedder.settings.model} works.")


def _index(ctx: Context) -> Finding:
    def rebuild() -> None:
        vectors.schedule_compaction(ctx.db)
        chores.catch_up(ctx, thorough=True)

    index, wanted = ctx.indexer.index, vectors.position(ctx.db)
    if (held := index.position()) and held.epoch != wanted.epoch:
        return Finding("warning", "It is due to be rebuilt, and may hold forgotten vectors.", FIX, rebuild)
    if leftovers(ctx.db.folder / FOLDER):
        return Finding(
            "warning",
            "An old index could not be removed yet, and may hold forgotten vectors.",
            f"Close the other programs that use this palace. {FIX}",
            partial(chores.catch_up, ctx),
        )
    if held and not (index.position(check=True) and _finds_its_own(ctx, held)):
        return Finding("problem", "It is damaged, or lacks vectors that it should hold.", FIX, rebuild)
    if pending := vectors.pending_count(ctx.db, Scope()):
        catch_up = partial(chores.catch_up, ctx)
        return Finding("warning", f"{pending:,} passages are found only by keywords so far.", FIX, catch_up)
    return Finding("ok", "It agrees with the record." if held else "Stored vectors are compared exactly.")


def _finds_its_own(ctx: Context, held: vectors.Position) -> bool:
    """Whether the index answers a stored vector with itself. It is approximate, so a few may miss."""
    starts = range(0, held.added, max(held.added // _PROBES, 1))
    samples = {one for at in starts for one in vectors.added_after(ctx.db, at, 1) if one.serial <= held.added}
    index, misses = ctx.indexer.index, 0
    for sample in samples:
        ask = partial(index.nearest, memoryview(sample.vector).cast("b").tolist(), _NEIGHBOURS)
        # It does not answer while another process writes, or afterwards until it is opened again.
        found = ask() or (index.position(check=True) and ask())
        misses += not (found and health.any_has_vector(ctx.db, found[0], sample.vector))
    return misses <= len(samples) // 10


def _inbox(ctx: Context) -> Finding:
    summary = inbox_summary(ctx)
    if summary["failed"]:
        message = f"{summary['failed']} captures failed. The latest: {summary['failures'][0]['reason']}"
        return Finding("warning", message, "Run `mempalace hook drain --retry`.")
    if summary["waiting"]:
        message = f"{summary['waiting']} turns wait to be filed. {summary.get('blocked', '')}".strip()
        return Finding(
            "problem" if "blocked" in summary else "warning", message, "Run `mempalace hook drain`."
        )
    return Finding("ok", "Nothing waits.")


def _old_palace(ctx: Context) -> Finding:
    if old := not_yet_imported(ctx):
        return Finding("warning", f"Its palace at {old} is not imported.", f'Run `mempalace import "{old}"`.')
    return Finding("ok", "None of its palaces waits to be imported.")
