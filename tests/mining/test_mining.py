import datetime as dt
import json
import os
import re
import shutil
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import chats
import pytest
from chats import said, write, zipped
from support import ROOT

from mempalace import Palace
from mempalace.config import save_settings
from mempalace.errors import PalaceError
from mempalace.ingest.skips import NOT_TEXT
from mempalace.ops.registry import operations
from mempalace.store.scope import Scope

SHARED = ROOT.with_name("shared") / "data"
PAIRS = [("Use SQLite.", "Agreed."), ("continue", "Half."), ("continue", "Done."), ("Thanks.", "Welcome.")]
SECRET = "ghp_" + "q7Lm2Xc9" * 5


def reasons(result):
    return {path: skip["reason"] for skip in result["skipped"] for path in skip["paths"]}


def test_daily_notes_become_one_verbatim_drawer_a_day(palace, shop, filed):
    notes = {"2026-03-14.md": "---\ntype: daily\n---\r\n  Rent is $900.\n", "2026/03/15.md": "Buy oat milk."}
    write(shop, notes)
    palace.mine(shop)
    assert [(d.wing, d.room, d.content) for d in filed()] == [
        ("shop", room, text) for room, text in zip(("2026-03-14", "2026-03-15"), notes.values(), strict=True)
    ]


def test_an_edit_is_a_revision_and_sync_offers_to_drop_what_is_gone(palace, shop, filed):
    write(shop, {"a.md": "Rent is $900.", "b.md": "Gone soon.", "c.md": "Stays.", "d.log": "Ignored soon."})
    write(shop, {"chat.jsonl": chats.claude_code(PAIRS[:1])})
    palace.mine(shop, wing="work")
    rent = next(d.drawer_id for d in filed() if "Rent" in d.content)
    palace.update_drawer(rent, room="lease", tags=["home"])
    write(shop, {"a.md": "Rent is $950.", ".gitignore": "*.log"})
    (shop / "b.md").unlink()
    (shop / "chat.jsonl").unlink()

    assert palace.mine(shop, wing="work")["files"] == {"read": 1, "unchanged": 1, "skipped": 2}
    drawer = palace.get_drawer(rent)
    assert (drawer["content"], drawer["revisions"][0]["content"]) == ("Rent is $950.", "Rent is $900.")
    assert (drawer["room"], drawer["metadata"]["tags"]) == ("lease", ["home"])

    preview = palace.sync(shop)
    assert preview["by_source"] == {str(shop / "b.md"): 1, str(shop / "d.log"): 1}
    assert [preview[key] for key in ("scanned", "kept", "missing", "gitignored")] == [4, 2, 1, 1]
    assert palace.sync(shop / "elsewhere", apply=True)["scanned"] == 0
    assert len(filed()) == 5
    assert palace.sync(apply=True)["removed_drawers"] == 2
    assert {d.content for d in filed()} == {"Rent is $950.", "Stays.", *said(PAIRS[:1])}


@pytest.mark.parametrize("left", ["", "\ufeff\r\n"])
def test_sync_offers_to_drop_the_text_of_a_file_that_was_emptied(palace, shop, filed, left):
    write(shop, {"a.md": "Rent is $900.", "clip.mp4": b""})
    palace.mine(shop)
    write(shop, {"a.md": left, "b.md": left})
    skipped = reasons(palace.mine(shop))
    assert "sync" in skipped["a.md"] and skipped["b.md"] == "empty"
    assert palace.sync(apply=True)["emptied"] == 1
    assert [d.kind for d in filed()] == ["media"]


def test_sync_takes_more_folders_as_roots(palace, cli, shop):
    write(shop, {f"{name}/note.md": f"In {name}." for name in "abc"})
    palace.mine(shop)
    for name in "abc":
        (shop / name / "note.md").unlink()
    assert "Would drop 1 drawer (1 missing)" in cli("sync", "--root", shop / "a").out
    assert "Would drop 2 drawers" in cli("sync", shop / "a", "--root", shop / "b").out


@pytest.mark.parametrize("mode", ["projects", "convos"])
@pytest.mark.parametrize("encoding", ["utf-16", "cp1252"])
def test_text_is_read_as_windows_saves_it(palace, shop, filed, mode, encoding):
    text = "Zoë: “Café” at €4?\n\nTom: Yes."
    write(shop, {"a.txt": text.encode(encoding)})
    palace.mine(shop, mode=mode)
    assert [d.content for d in filed()] == [text]


@pytest.mark.parametrize("encoding", ["utf-16", "cp1252"])
def test_so_is_the_identity(palace, home, encoding):
    write(home, {".mempalace/identity.txt": "I am Zoë.\r\nI run a café.".encode(encoding)})
    assert "I am Zoë.\nI run a café." in palace.wake_up()["text"]


def test_a_caption_may_be_in_capitals_and_a_bad_one_does_not_lose_its_file(palace, shop, filed):
    write(shop, {"a.mp3": b"", "a.TXT": "A heron.", "b.mp3": b"", "b.txt": "Café".encode("utf-16-le")})
    (warning,) = palace.mine(shop)["warnings"]
    assert warning["paths"] == ["b.mp3"] and "caption" in warning["reason"]
    described = [d.content for d in filed() if d.kind == "media"]
    assert described == ["Audio: shop/a.mp3\nCaption: A heron.", "Audio: shop/b.mp3"]


def test_sync_keeps_what_was_mined_against_the_rules(palace, shop):
    write(shop, {"a.log": "Wanted.", "b.log": "Also wanted.", ".gitignore": "*.log"})
    palace.mine(shop, include_ignored=["a.log"])
    palace.mine(shop / "b.log")
    assert palace.sync()["kept"] == 2


def test_a_folder_that_is_away_is_not_a_deletion(palace, shop):
    write(shop, {"a.md": "On a drive."})
    palace.mine(shop)
    shop.rename(shop.with_name("unplugged"))
    result = palace.sync(apply=True)
    assert (result["unresolved"], result["removed_drawers"]) == (1, 0)
    shop.mkdir()
    assert palace.sync()["missing"] == 1


def test_a_folder_that_cannot_be_read_is_not_a_deletion(palace, shop):
    write(shop, {"a.md": "Open.", "private/b.md": "Locked."})
    palace.mine(shop)
    (shop / "private").chmod(0)
    try:
        if os.access(shop / "private", os.R_OK):
            pytest.skip("permissions do not bind this user")
        assert reasons(palace.mine(shop)) == {"private": "cannot be read: Permission denied"}
        result = palace.sync(apply=True)
    finally:
        (shop / "private").chmod(0o700)
    assert (result["unresolved"], result["removed_drawers"]) == (1, 0)


def test_each_exchange_is_filed_once_through_growth_copies_and_cuts(palace, shop, filed):
    steps = [
        {"a.jsonl": chats.claude_code(PAIRS[:3])},
        {"a.jsonl": chats.claude_code([*PAIRS[:3], ("Thanks.", "")])},
        {"a.jsonl": chats.claude_code(PAIRS)},
        {"copy.jsonl": chats.claude_code(PAIRS)},
        {"a.jsonl": chats.claude_code([("Use SQLite.", "")])},
    ]
    counts = []
    for files in steps:
        write(shop, files)
        foreseen = palace.mine(shop, mode="convos", dry_run=True)["drawers"]
        assert palace.sweep(shop)["drawers"] == foreseen
        counts.append(len(filed()))
    assert counts == [3, 4, 4, 4, 4]
    assert [(d.wing, d.content) for d in filed()] == [("shop", text) for text in said(PAIRS)]


def test_a_small_note_and_a_large_chat_are_stored_and_each_skip_has_a_reason(palace, shop, filed):
    pairs = [("Paste the log.", "start " + "." * 1_200_000 + " end")]
    write(shop, {"note.md": "Call Ines on Monday", "chat.jsonl": chats.codex(pairs, items=False)})
    write(shop, {"target/out.txt": "x", "uv.lock": "x", "tool.exe": b"MZ\0\0", "03-04-2026.md": "Which day?"})
    assert reasons(palace.mine(shop)) == {
        "target": "a build or dependency folder",
        "uv.lock": "a lockfile",
        "tool.exe": NOT_TEXT,
        "03-04-2026.md": "'03-04-2026' could be 2026-03-04 or 2026-04-03: set date_order in config.json",
    }
    *parts, note = [drawer.content for drawer in filed()]
    assert (["".join(parts)], note) == (said(pairs), "Call Ines on Monday")


def test_a_file_that_shrinks_loses_its_later_parts(palace, shop, filed, monkeypatch):
    monkeypatch.setattr("mempalace.ingest.parts.PART_BYTES", 20)
    for text, count in (("one two three four\n" * 3, 3), ("one", 1)):
        write(shop, {"a.txt": text})
        palace.mine(shop)
        assert [len(filed()), "".join(d.content for d in filed())] == [count, text]


def test_an_unknown_shape_is_reported_and_never_filed(palace, cli, shop, filed):
    write(shop, {"data.json": '[{"words": "hello"}]'})
    outcome = cli("mine", shop, "--mode", "convos")
    assert outcome.code == 1 and "data.json: not a known chat format" in outcome.err

    export = json.dumps([chats.chatgpt_conversation([pair], str(n)) for n, pair in enumerate(PAIRS[:2])])
    write(shop, {"export.zip": zipped({"conversations.json": export[:-40], "user.json": '{"id": 1}'})})
    assert reasons(palace.mine(shop / "export.zip")) == {
        f"export.zip{os.sep}conversations.json": "its JSON is damaged or cut short",
        f"export.zip{os.sep}user.json": "not a known chat format",
    }
    assert [(d.wing, d.content) for d in filed()] == [("chatgpt", *said(PAIRS[:1]))]


def test_a_secret_is_reported_and_reaches_no_palace_file(cli, ctx, shop):
    write(shop, {"config.yaml": f"token: {SECRET}", "chat.jsonl": chats.cursor([(f"Use {SECRET}", "Ok.")])})
    outcome = cli("mine", shop)
    assert "Masked 2 secrets: github token." in outcome.out
    stored = b"".join(path.read_bytes() for path in ctx.settings.palace.rglob("*") if path.is_file())
    assert b"[masked:github-token]" in stored and SECRET[4:].lower().encode() not in stored.lower()


def test_half_an_emoji_is_filed_as_a_replacement_mark(palace, shop, filed):
    write(shop, {"a.md": "half \ud83d a heron".encode(errors="surrogatepass")})
    palace.mine(shop)
    assert filed()[0].content == "half \ufffd a heron"


def test_a_dry_run_changes_nothing_and_a_limit_carries_on(palace, ctx, shop, filed):
    write(shop, {"a.md": "One.", "b.md": "Two."})
    assert palace.mine(shop, dry_run=True)["changed_files"] == ["a.md", "b.md"]
    assert not ctx.settings.palace.exists()
    for count in (1, 2):
        palace.mine(shop, limit=1)
        assert len(filed()) == count


def test_deleted_text_can_be_mined_again_and_forgotten_text_cannot(palace, ctx, shop, filed):
    write(shop, {"a.md": "Deleted.", "b.md": "Forgotten."})
    palace.mine(shop)
    assert palace.forget(source_file=str(shop / "b.md"), dry_run=False)["forgotten"] == 1
    palace.delete_drawer(drawer_id=filed()[0].drawer_id)
    shutil.copy(shop / "b.md", shop / "copy.md")
    assert palace.mine(shop)["drawers"]["forgotten"] == 2
    assert [d.content for d in filed()] == ["Deleted."]
    assert ctx.db.column("SELECT path FROM sources") == [str(shop / "a.md")]


def test_a_forgotten_exchange_stays_away_from_a_longer_copy(palace, shop, filed):
    write(shop, {"a.jsonl": chats.claude_code(PAIRS[:2])})
    palace.sweep(shop)
    assert palace.forget("SQLite", dry_run=False)["forgotten"] == 1
    write(shop, {"copy.jsonl": chats.claude_code([("Use SQLite.", "Agreed. It is simple."), PAIRS[1]])})
    palace.sweep(shop)
    assert [d.content for d in filed()] == said(PAIRS[1:2])


def test_the_same_files_can_be_read_in_a_new_way(palace, shop, filed, monkeypatch):
    write(
        shop, {"03-04-2026.md": "A note.", "chat.jsonl": chats.claude_code([("We chose SQLite.", "Good.")])}
    )
    for order, options in (("month-first", {}), ("day-first", {"wing": "work", "extract": "general"})):
        monkeypatch.setenv("MEMPALACE_DATE_ORDER", order)
        with Palace() as ordered:
            ordered.mine(shop, **options)
    chat, note = filed()
    assert (chat.tags, [chat.content]) == (("decision",), said([("We chose SQLite.", "Good.")]))
    assert (note.wing, note.room) == ("work", "2026-04-03")


def test_a_projects_own_settings_and_the_main_flags(cli, shop, filed):
    write(shop, {"mempalace.yaml": "wing: Store\nexclude_patterns: [drafts/]\n", "drafts/a.md": "No."})
    write(shop, {".gitignore": "*.log", "a.log": "One.", "build/b.md": "Two.", "dist/c.md": "Three."})
    outcome = cli("mine", shop, "--no-gitignore", "--include-ignored", "build,dist/c.md", "--agent", "ines")
    assert outcome.out.startswith("Filed 3 new drawers from 3 files in Store")
    assert {d.added_by for d in filed()} == {"ines"}
    (shop / "a.log").unlink()
    assert "Would drop 1 drawer" in cli("sync", shop, "--dry-run").out
    assert "Dropped 1 drawer" in cli("sync", "--apply").out


def test_chats_go_to_their_own_wings_without_the_mode_too(palace, tmp_path, filed):
    files = {"a.jsonl": chats.claude_code(PAIRS[:1]), "b.json": chats.chatgpt(PAIRS[:1]), "c.md": "A note."}
    write(tmp_path / "Downloads", files)
    palace.mine(tmp_path / "Downloads")
    assert [d.wing for d in filed()] == ["shop", "chatgpt", "Downloads"]


@pytest.mark.parametrize("mode", ["projects", "convos"])
@pytest.mark.parametrize("rule", ["Diary", "~/private"])
def test_a_project_that_is_never_captured_is_not_imported_unasked(palace, shop, home, filed, rule, mode):
    row = chats.claude_row("user", "Private.", 1, cwd=str(home / "private" / "diary"))
    write(shop, {"a.jsonl": chats.jsonl([row]), "b.json": chats.chatgpt(PAIRS[:1])})
    save_settings({"hooks": {"exclude": [rule]}})
    with Palace() as excluding:
        assert "hooks.exclude" in reasons(excluding.mine(shop, mode=mode))["a.jsonl"]
        assert len(filed()) == 1
        excluding.mine(shop, mode="convos", wing="shop")
    assert len(filed()) == 2


def test_the_palace_does_not_mine_itself(palace, tmp_path, filed):
    palace.add_drawer("Filed by hand.", wing="shop")
    write(tmp_path, {"a.md": "A note.", "palace/inbox/turn.json": '{"text": "Waiting."}'})
    palace.mine(tmp_path)
    assert {d.content for d in filed()} == {"Filed by hand.", "A note."}


def test_scope_and_the_gate_are_obeyed(palace, ctx, shop, filed):
    mine, sync = operations()["mine"], operations()["sync"]
    write(shop, {"a.md": "A note.", "chats/a.jsonl": chats.claude_code(PAIRS)})
    write(shop, {"chats/b.json": chats.chatgpt(PAIRS[:1])})
    scoped = replace(ctx, scope=Scope().within(["chatgpt"]))
    with pytest.raises(PalaceError, match="may not write"):
        mine(scoped, {"source": shop})
    assert "may not write" in reasons(mine(scoped, {"source": shop / "chats", "mode": "convos"}))["a.jsonl"]
    assert {d.wing for d in filed()} == {"chatgpt"}

    palace.mine(shop)
    (shop / "a.md").unlink()
    assert sync(scoped, {"apply": True})["scanned"] == 0
    assert sync(replace(ctx, read_only=True), {})["missing"] == 1
    with pytest.raises(PalaceError, match="read-only"):
        sync(replace(ctx, read_only=True), {"apply": True})
    for operation in (mine, sync):
        with pytest.raises(PalaceError, match="remote"):
            operation(ctx.for_remote("guest", read_only=False, wings=None), {})


def test_others_can_write_while_one_long_file_is_mined(palace, ctx, shop, filed):
    write(shop, {"a.jsonl": chats.cursor([(f"Question {n}", "Answer") for n in range(150)])})
    seen = []

    def write_meanwhile(done, total, words):
        with ThreadPoolExecutor() as other:
            other.submit(palace.add_drawer, f"Note {len(seen)}", wing="other").result(30)
        seen.append(sum(d.kind == "exchange" for d in filed()))

    operations()["mine"](replace(ctx, progress=write_meanwhile), {"source": shop})
    assert any(0 < count < 150 for count in seen)


async def test_the_tools_report_progress(connect, shop):
    write(shop, {"a.md": "One.", "b.md": "Two."})
    heard = []

    async def listen(progress, total, message):
        heard.append(total)

    async with connect() as host:
        result = await host.client.call_tool(
            "mempalace_mine", {"source": str(shop)}, progress_callback=listen
        )
        assert {"success", "mode", "dry_run", "output"} <= json.loads(result.content[0].text).keys()
        assert (await host.call("sync", project_dir=str(shop)))["kept"] == 2
    assert set(heard) == {2}


@pytest.mark.skipif(not (SHARED / "transcripts").is_dir(), reason="needs the sample transcripts")
def test_every_sample_phrase_is_found_under_its_date(palace):
    samples = SHARED / "transcripts"
    palace.mine(samples, mode="convos", include_subagents=True)
    listed = re.findall(r"Phrase \(\w+\): (.+)\n- Date: (\S+)", (samples / "SOURCES.md").read_text("utf-8"))
    assert len(listed) == 20
    for phrase, when in listed:
        day = None if when == "none;" else dt.datetime.fromisoformat(when).astimezone().date()
        hits = palace.search(phrase, room=day, limit=3)["results"]
        assert any(phrase in hit["text"] for hit in hits), phrase


JOURNAL = (
    "# Garden, since 2026-01-01\n\nNotes on the plot.\n\n"
    "## Saturday, March 14, 2026\nSowed peas.\n### Due on 2026-04-02\nNetting.\n\n"
    "## 2026-03-10\nThe shed costs $900.\n```\n# 2020-01-01\n```\n"
)


def days_of(palace):
    listed = palace.list_drawers(limit=50)["drawers"]
    found = [palace.get_drawer(one["drawer_id"]) for one in listed]
    return {one["date"]: one["content"] for one in found}, found


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_a_journal_in_one_file_is_filed_day_by_day(palace, tmp_path, newline):
    text = JOURNAL.replace("\n", newline)
    (tmp_path / "garden.md").write_bytes(text.encode())
    palace.mine(source=str(tmp_path / "garden.md"), wing="garden")
    days, _ = days_of(palace)
    assert days.keys() == {str(dt.date.today()), "2026-03-14", "2026-03-10"}
    assert days[str(dt.date.today())] + days["2026-03-14"] + days["2026-03-10"] == text


def test_a_journal_grows_at_the_top_and_keeps_a_day_taken_out_as_a_revision(palace, tmp_path):
    journal = tmp_path / "garden.md"
    journal.write_text("## 2026-03-14\nSowed peas.\n## 2026-03-10\nDug the bed.\n")
    palace.mine(source=str(journal), wing="garden")
    [peas] = palace.list_drawers(room="2026-03-14")["drawers"]
    journal.write_text("## 2026-03-20\nFrost.\n## 2026-03-14\nSowed peas.\n")
    palace.mine(source=str(journal), wing="garden")
    days, found = days_of(palace)
    assert days.keys() == {"2026-03-20", "2026-03-14"}
    assert peas["drawer_id"] in {one["drawer_id"] for one in found}
    earlier = [old["content"] for one in found for old in one.get("revisions", [])]
    assert earlier == ["## 2026-03-10\nDug the bed.\n"]


def test_a_journal_s_name_gives_the_year_that_its_headings_lack(palace, tmp_path):
    (tmp_path / "2025-03.md").write_text("## March 14\nPeas.\n## Sat 15 Mar\nBeans.\n")
    palace.mine(source=str(tmp_path / "2025-03.md"), wing="garden")
    assert days_of(palace)[0].keys() == {"2025-03-14", "2025-03-15"}


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("2026-04-01.md", JOURNAL),
        ("garden.py", JOURNAL),
        ("guide.md", "# Guide\n" + "Dig deep. " * 20 + "\n## As of 2026-03-10\nNo peat.\n"),
    ],
)
def test_other_files_with_dated_headings_stay_whole(palace, tmp_path, name, text):
    (tmp_path / name).write_text(text)
    palace.mine(source=str(tmp_path / name), wing="garden")
    assert list(days_of(palace)[0].values()) == [text]


def test_a_journal_whose_days_read_two_ways_names_the_setting(palace, tmp_path):
    (tmp_path / "garden.md").write_text("## 14/03/2026\nPeas.\n## 04/03/2026\nBeans.\n")
    with pytest.raises(PalaceError, match="set date_order"):
        palace.mine(source=str(tmp_path / "garden.md"))
    assert palace.status()["total_drawers"] == 0


def test_a_day_that_a_journal_has_lost_is_reported(palace, shop, filed):
    first = "## 2026-03-14\nSowed peas.\n\n"
    write(shop, {"log.md": f"{first}## 2026-03-15\nSowed beans.\n"})
    assert "No longer" not in palace.mine(shop)["output"]
    write(shop, {"log.md": first})
    assert "to be taken out: 1 drawer." in palace.mine(shop, dry_run=True)["output"]
    assert len(filed()) == 2
    assert "and taken out: 1 drawer." in palace.mine(shop)["output"]
    assert [drawer.content for drawer in filed()] == [first]
