import json
import random
import sqlite3
from contextlib import closing

import chats
import pytest
from support import ServerProcess
from traces import holders

from mempalace import Palace
from mempalace.errors import PalaceError, UsageError
from mempalace.facts import plans
from mempalace.inbox import Inbox
from mempalace.store import erasure, vectors
from mempalace.upkeep import chores
from mempalace.upkeep.forgetting.wording import Wording

SECRET = "Zephyrine Quillfeather owes $48,213 to the xylograph dealer."
TRACES = ("zephyrin", "quillfeath", "xylograph", "48,213", "48213")


def add(palace, content, wing="home", **more):
    return palace.add_drawer(wing=wing, content=content, **more)["drawer_id"]


@pytest.mark.parametrize(
    ("query", "text", "holds"),
    [
        ("Ann salary", "The salaries of Tom and ANN", True),
        ("Ann salary", "Planning the salary round", False),
        ("Ann salary", "Ann called. " + "Other words here. " * 20 + "Tom's salary rose.", False),
        ("ticket-12", "See ticket-123", False),
        ("rel-7.3.1", "See rel-7.1.3", False),
        ("zoe@example.org", "mailto:Zoë@example.org", True),
        ('"red door"', "A red\n door", True),
        ('"red door"', "The door is red", False),
        ("门锁", "下周三更换仓库的门锁", True),
        ("vitamin D", "I'd take vitamin C", False),
        ("vitamin d", "**Vitamin** D helps", True),
        ("hepatitis A", "Hepatitis B is a virus. Hepatitis, a disease.", False),
        ("my salary", "Tom's salary rose", False),
        ("Will Smith", "Smith, Will", True),
        ("Will Smith", "John Smith", False),
        ("the salary of Ann", "Ann heard of her salary", True),
        ("C++ course", "A course in C#", False),
        ("blood O-", "Blood: O+", False),
        ('"Will"', "Ask Will.", True),
        ("heron", r"ok\nheron", True),
        ("a AND (b* NEAR col:x -", "Nothing like it", False),
    ],
)
def test_a_query_means_its_words(palace, query, text, holds):
    add(palace, text)
    assert Wording(query).is_in(text) == bool(palace.forget(query)["matches"]) == holds


def test_it_previews_and_refuses_to_guess(palace):
    drawer_id = add(palace, "Ordinary words. " * 100 + SECRET)
    preview = palace.forget("xylograph")
    assert (preview["forgotten"], preview["matches"][0]["drawer_id"]) == (0, drawer_id)
    assert "xylograph" in preview["matches"][0]["text"]
    for vague in ({}, {"query": "the"}, {"query": " "}, {"drawer_ids": [], "wing": "home"}):
        with pytest.raises(UsageError):
            palace.forget(**vague, dry_run=False)
    missed = palace.forget(drawer_ids=["nothing"], wing="home", dry_run=False)
    assert (missed["forgotten"], missed["unmatched_ids"]) == (0, ["nothing"])
    assert palace.get_drawer(drawer_id)


def test_no_trace_is_left_while_another_server_is_open(palace, ctx):
    with ServerProcess() as server:
        secret = server.call("add_drawer", wing="home", content=f"# Debts\n{SECRET}")["drawer_id"]
        kept = add(palace, "The boiler was serviced.")
        corrected = add(palace, f"Note: {SECRET}", wing="work")
        palace.update_drawer(corrected, content="Nothing to see.")
        palace.delete_drawer(drawer_id=add(palace, f"Deleted: {SECRET}"))
        palace.diary_write("wren", f"I heard that {SECRET}")
        palace.kg_add("Dealer", "is_owed", "$48,213", source_drawer_id=secret)
        palace.kg_add("Zephyrine Quillfeather", "plays", "oboe")
        palace.kg_name(name="Zephyrine Quillfeather", aliases=["Zeph"])
        palace.patch_submit(content=f"+{SECRET}\n", from_agent="wren", stream="s", body=SECRET)
        assert server.call("search", query="xylograph")["results"]
        plans.write(ctx.db.folder / plans.FOLDER / "facts.jsonl", [plans.Step("kg_add", {}, SECRET)])
        (ctx.db.folder / plans.FOLDER / "facts.jsonl~").write_text(SECRET)
        Inbox(ctx.db.folder).note_failure("hermes", "A failure", {"host": "hermes", "prompt": SECRET})

        report = palace.forget("Quillfeather", dry_run=False)

        assert report["counts"] == {
            "drawer": 2,
            "revision": 1,
            "fact": 2,
            "name": 1,
            "event": 1,
            "artifact": 1,
            "queued_turn": 1,
        }
        assert "xylograph" not in json.dumps(report)
        assert palace.get_drawer(corrected)["content"] == "Nothing to see."
        ctx.db.close()
        assert holders(ctx.db.folder, *TRACES) == []
        assert holders(ctx.db.folder, "boiler")
        assert not [
            hit for hit in server.call("search", query="xylograph")["results"] if "xylo" in hit["text"]
        ]
        assert server.call("search", query="boiler")["results"][0]["drawer_id"] == kept


def test_no_trace_is_left_by_any_history_of_writes(palace, ctx):
    choose, held = random.Random(3), {}
    for _ in range(4):
        with ctx.db.transaction():
            for _ in range(100):
                word = f"w{choose.getrandbits(60):x}z"
                held[word] = add(palace, f"{word} " * choose.choice([1, 5, 30]))
        gone = {word: held.pop(word) for word in choose.sample(sorted(held), 60)}
        palace.forget(drawer_ids=list(gone.values()), dry_run=False)
        ctx.db.close()
        # The keyword index leaves out the start that a term shares with the one before it.
        assert holders(ctx.db.folder, *(word[5:] for word in gone)) == []


def test_facts_that_quote_a_drawer_go_and_others_stay(palace):
    secret, other = (
        add(palace, "Ann moved to Paris. Her gate opens with heron-7741."),
        add(palace, "Ann, Paris."),
    )
    palace.kg_add("Ann", "lives_in", "Paris")
    palace.kg_add("The house", "gate_code", "heron-7741")
    palace.kg_add("Bob", "lives_in", "Paris")
    palace.kg_add("Ann", "visited", "Paris", source_drawer_id=other)
    related = palace.forget(drawer_ids=[secret])["related"]
    assert [one["text"] for one in related] == ["Ann lives in Paris", "The house gate code heron-7741"]


def test_mining_again_does_not_bring_it_back(palace, tmp_path, monkeypatch):
    notes = tmp_path / "notes"
    notes.mkdir()
    (notes / "debts.md").write_text(SECRET)
    (notes / "chat.jsonl").write_bytes(
        chats.claude_code([("Who is owed?", SECRET), ("And the weather?", "Rain.")])
    )
    palace.mine(notes / "debts.md")
    palace.mine(notes, mode="convos")
    monkeypatch.chdir(notes)
    assert palace.forget(source_file="debts.md", dry_run=False)["forgotten"] == 1
    assert palace.forget("xylograph", dry_run=False)["forgotten"] == 1
    for name in ("debts.md", "chat.jsonl"):
        (notes / f"copy-{name}").write_bytes((notes / name).read_bytes())
    palace.mine(notes)
    palace.mine(notes, mode="convos")
    assert (palace.forget("xylograph")["matches"], palace.status()["total_drawers"]) == ([], 1)
    assert palace.get_drawer(add(palace, SECRET))["content"] == SECRET


def test_a_wing_goes_with_its_name_and_its_vectors(palace, ctx):
    add(palace, SECRET, wing="Quillfeather", room="xylographs")
    add(palace, "The boiler was serviced.", room="boiler")
    palace.kg_add("Zephyrine", "plays", "oboe", wing="quillfeather")
    palace.kg_add("Bob", "plays", "cello")
    palace.create_tunnel(
        source_wing="home", source_room="boiler", target_wing="Quillfeather", target_room="xylographs"
    )
    palace.reconnect()
    [vector] = [one.vector for one in vectors.added_after(ctx.db, 0, 9) if one.wing == "quillfeather"]
    assert holders(ctx.db.folder / "index", "quillfeather")
    assert palace.forget(wing="quillfeather", dry_run=False)["counts"] == {
        "drawer": 1,
        "fact": 1,
        "tunnel": 1,
    }
    add(palace, "A backlog must not hold it up.")
    chores.catch_up(ctx, 0)
    ctx.db.close()
    assert holders(ctx.db.folder, vector, *TRACES) == []


def test_a_limited_caller_forgets_and_sees_only_its_own(palace):
    elsewhere = add(palace, SECRET, wing="work")
    add(palace, SECRET)
    palace.kg_add("Zephyrine", "knows", "a xylograph dealer")
    palace.event_append(type="note", stream="project/work", room="r", from_agent="wren", body=SECRET)
    with Palace(wings=["home"]) as limited:
        assert limited.forget(wing="work", dry_run=False)["counts"] == {}
        assert limited.forget(drawer_ids=[elsewhere], dry_run=False)["counts"] == {}
        assert limited.forget("xylograph", dry_run=False)["counts"] == {"drawer": 1}
    assert palace.forget("xylograph")["counts"] == {"drawer": 1, "fact": 1, "event": 1}


def test_traces_that_a_long_read_holds_are_reported_and_the_doctor_removes_them(
    cli, palace, ctx, monkeypatch
):
    add(palace, SECRET)
    monkeypatch.setattr(erasure, "_WAIT_FOR_READERS_SECONDS", 0)
    with closing(sqlite3.connect(ctx.db.path)) as reader:
        reader.executescript("BEGIN; SELECT * FROM drawers")
        with pytest.raises(PalaceError, match="traces remain"):
            palace.forget("xylograph", dry_run=False)
    assert (cli("doctor").code, cli("doctor", "--fix").code) == (1, 0)
    ctx.db.close()
    assert holders(ctx.db.folder, *TRACES) == []


def test_the_command_shows_what_would_go(cli, palace):
    add(palace, SECRET)
    assert all(words in cli("forget", "xylograph").out for words in (SECRET, "--no-dry-run"))
    assert cli("forget", "xylograph", "--no-dry-run").out.startswith("Erased 1 drawer.")
    assert cli("forget", "xylograph", "--no-dry-run").out.startswith("Nothing matches.")


def test_a_turn_that_waits_in_its_transcript_is_forgotten_too(palace, ctx, tmp_path):
    transcript = tmp_path / "chat.jsonl"
    transcript.write_bytes(chats.claude_code([("Who is owed?", SECRET)]))
    turn = {"event": "stop", "host": "claude-code", "at": 0.0, "transcript": str(transcript)}
    Inbox(ctx.db.folder).put(turn | {"session": "first"})
    assert palace.forget("xylograph", dry_run=False)["forgotten"] == 1
    Inbox(ctx.db.folder).put(turn | {"session": "resumed"})
    assert palace.drain_inbox()["filed"] == 0
    ctx.db.close()
    assert holders(ctx.db.folder, *TRACES) == []


def test_words_are_found_in_a_tasks_id_and_in_metadata_but_not_in_json_itself(palace):
    task = palace.task_create(project="shop", from_agent="ana", goal="Phone Quillfeather.", done="Phoned.")
    palace.task_claim(task["task_id"], agent="wren")
    note = {"type": "note", "stream": "project/shop", "room": "chat", "from_agent": "ana"}
    palace.event_append(**note, metadata={"calls": ["First:\nQuillfeather"]})
    kept = palace.event_append(**note, body="Nothing private.")["event"]
    assert palace.forget("null")["counts"] == {}
    palace.forget("Quillfeather", dry_run=False)
    assert palace.event_list()["events"] == [kept]
