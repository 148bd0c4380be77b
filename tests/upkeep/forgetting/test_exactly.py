"""What goes is what was shown, no more than was asked for, and what stays is named."""

import datetime as dt
import json
import random
import re
from dataclasses import replace

import chats
import pytest
from traces import holders

from mempalace import Palace
from mempalace.drawers import filing
from mempalace.errors import PalaceError, UsageError
from mempalace.inbox import Inbox
from mempalace.language.languages import ENGLISH
from mempalace.ops.forgetting import forget
from mempalace.records import Draft
from mempalace.upkeep.backups import copies
from mempalace.upkeep.forgetting.scanning import Scan
from mempalace.upkeep.forgetting.shortening import shorten
from mempalace.upkeep.forgetting.wording import Wording

SECRET = "Ann keeps the xylograph in Paris."
DAY = "".join(f"Entry {number} was about the garden.\n" for number in range(20))
WRAPPED = "This sentence was wrapped by an editor that stops at seventy xylograph\ncolumns, and goes on here."


def add(palace, content, wing="home", **more):
    return palace.add_drawer(wing=wing, content=content, **more)["drawer_id"]


def erase(palace, query="xylograph", **more):
    """As it was previewed."""
    preview = palace.forget(query, **more)
    report = palace.forget(query, **more, token=preview["token"], dry_run=False)
    assert (report["counts"], report.get("remaining")) == (preview["counts"], preview.get("remaining"))
    return report


def texts(palace):
    listed = palace.list_drawers()["drawers"]
    return sorted(palace.get_drawer(one["drawer_id"])["content"] for one in listed)


@pytest.mark.parametrize(
    ("query", "text", "left"),
    [
        ("xylograph", f"One. {SECRET} Two.\r\n\r\nThree.\r\n", "One. Two.\r\n\r\nThree.\r\n"),
        ("xylograph", f"# Day\n\n- {SECRET}\n  - milk\n", "# Day\n\n  - milk\n"),
        ("xylograph", f"User: Hi.\n\nAssistant: {SECRET} Rest.", "User: Hi.\n\nAssistant: Rest."),
        ("xylograph", f"User: {SECRET}", ""),
        ("xylograph", "Ann:\n\nBob:\n\nAnn: My xylograph.", ""),
        ("xylograph", "Shopping:\nA xylograph.", "Shopping:"),
        ("xylograph", f"First.\n{WRAPPED} Last.", "First.\nLast."),
        ("Ann", "Ann: Hi. Tea?\nBob: Yes.\nAnn: Good.\nBob: Bye.", "Bob: Yes.\nBob: Bye."),
        ("Ann salary", "Ann's salary rose. Ann called.", "Ann called."),
        ("red door", "Yes.\nThe red\ndoor stuck.\nNo.", "Yes.\nNo."),
        ("门锁", "明天开会。更换门锁。下雨了。", "明天开会。下雨了。"),
    ],
)
def test_only_the_sentences_that_hold_the_words_go(query, text, left):
    assert shorten(text, Wording(query), ENGLISH).text == left


def test_a_long_day_loses_one_sentence_and_the_facts_that_rest_on_it(palace, ctx):
    day = add(palace, f"{SECRET}\nAn older line.")
    palace.update_drawer(day, content=f"{DAY}{SECRET}\nBob plays the cello.\nRome was warm.")
    palace.kg_add("Ann", "stores_things_in", "Paris")
    palace.kg_add("She", "has_a_flat_in", "Paris", source_drawer_id=day)
    palace.kg_add("Bob", "plays", "cello", source_drawer_id=day)
    palace.kg_add("Bob", "visited", "Rome")
    vague = palace.kg_add("Ann", "is_a", "collector", source_drawer_id=day)["triple_id"]

    whole = palace.forget("xylograph")
    assert whole["counts"] == {"drawer": 1, "fact": 4}
    assert (whole["matches"][0]["characters"], whole["matches"][0]["revisions"]) == (679, 1)
    assert whole["by_sentence"]["matches"][0]["text"] == SECRET
    report = palace.forget("xylograph", unit="sentence", token=whole["by_sentence"]["token"], dry_run=False)

    assert report["counts"] == {"sentence": 1, "fact": 2}
    assert [one["id"] for one in report["remaining"]] == [vague]
    drawer = palace.get_drawer(day)
    assert drawer["content"] == f"{DAY}Bob plays the cello.\nRome was warm."
    assert [one["content"] for one in drawer["revisions"]] == ["An older line."]
    assert palace.search("cello")["results"][0]["drawer_id"] == day
    ctx.db.close()
    assert holders(ctx.db.folder, "xylograph", "paris") == []


@pytest.mark.parametrize("unit", ["drawer", "sentence"])
def test_a_fact_goes_with_the_line_that_was_edited_out(palace, unit):
    note = add(palace, f"{SECRET}\nBob plays the cello.")
    palace.kg_add("Ann", "lives_in", "Paris", source_drawer_id=note)
    palace.kg_add("Bob", "plays", "cello", source_drawer_id=note)
    palace.update_drawer(note, content="Bob plays the cello.")
    erase(palace, unit=unit)
    assert [one["object"] for one in palace.kg_timeline()["timeline"]] == ["cello"]


def test_a_token_takes_what_was_shown_or_nothing(palace):
    first = add(palace, SECRET)
    changes = (
        lambda: add(palace, "Another xylograph."),
        lambda: palace.update_drawer(first, content=f"{SECRET} And something precious."),
        lambda: palace.kg_add("Bob", "plays", "cello", source_drawer_id=first),
    )
    for change in changes:
        token = palace.forget("xylograph")["token"]
        change()
        with pytest.raises(PalaceError, match="has changed"):
            palace.forget("xylograph", token=token, dry_run=False)
    token = palace.forget("xylograph")["token"]
    with pytest.raises(PalaceError, match="has changed"):
        palace.forget(wing="home", keep_ids=[first], token=token, dry_run=False)
    add(palace, "Something else.")
    assert palace.forget("xylograph", token=token, dry_run=False)["counts"] == {"drawer": 2, "fact": 1}
    with pytest.raises(UsageError):
        palace.forget(wing="home", unit="sentence")


@pytest.mark.parametrize("is_held_up", [False, True])
def test_a_waiting_turn_is_in_the_preview(palace, ctx, tmp_path, is_held_up):
    inbox, transcript = Inbox(ctx.db.folder), tmp_path / "chat.jsonl"
    transcript.write_bytes(chats.claude_code([("Where is it?", SECRET), ("And the weather?", "Rain.")]))
    inbox.put({"event": "stop", "host": "claude-code", "at": 0.0, "transcript": str(transcript)})
    inbox.put({"event": "stop", "host": "hermes", "at": 0.0, "prompt": "A xylograph?", "reply": "Yes."})
    with inbox.claim() as worker:
        if not is_held_up:
            worker.close()
        assert erase(palace)["counts"] == {"queued_turn" if is_held_up else "drawer": 2}
    palace.drain_inbox()
    assert texts(palace) == ["User: And the weather?\n\nAssistant: Rain."]


def test_a_tag_or_title_goes_and_what_cannot_is_named(palace, ctx):
    def turn(number):
        draft = Draft("home", f"Turn {number}.", kind="exchange", origin=f"t{number}")
        return filing.file(ctx, replace(draft, details={"title": "The xylograph"})).drawer.drawer_id

    tagged, titled = add(palace, "Tagged.", tags=["xylograph", "art"]), turn(1)
    named = {
        add(palace, "In a room.", room="xylograph"): "room",
        add(palace, "From a file.", source_file="xylograph.md"): "source",
        add(palace, "See my_bigxylograph2."): "inside a longer word",
        add(palace, SECRET, wing="work"): "outside what was asked",
        palace.event_append(type="note", stream="s", room="r", from_agent="xylograph")["event"][
            "id"
        ]: "author",
    }
    report = erase(palace, wing="home")
    assert report["counts"] == {"label": 2}
    assert {one["id"] for one in report["remaining"]} == set(named)
    assert all(named[one["id"]] in one["why"] for one in report["remaining"])
    assert palace.get_drawer(tagged)["metadata"]["tags"] == ["art"]
    assert not any("title" in palace.get_drawer(one)["metadata"] for one in (titled, turn(2)))
    assert "Forget those by id" in palace.forget("xylograph", wing="home")["hint"]
    with Palace(wings=["work"]) as limited:
        assert "remaining" not in limited.forget("xylograph")


def test_a_number_inside_a_longer_one_is_named(palace):
    card = add(palace, "Card 4000482199.")
    assert [one["id"] for one in palace.forget("4821")["remaining"]] == [card]


def test_a_finished_task_stays_finished(palace, other, ctx, tmp_path):
    task = palace.task_create(project="shop", from_agent="ana", goal="Find it.", done="Found.")["task_id"]
    palace.task_claim(task, agent="wren")
    reply = {"stream": "project/shop", "room": "delegation", "correlation_id": task, "from_agent": "wren"}
    palace.event_append(**reply, type="task.reply", status="ready", body=SECRET, metadata={"a": "xylograph"})
    before = palace.task_list()["tasks"]
    assert erase(palace)["counts"] == {"drawer": 1, "event": 1}
    palace.export(tmp_path / "all.jsonl")
    other.import_from(tmp_path / "all.jsonl")
    assert palace.task_list()["tasks"] == other.task_list()["tasks"] == before
    assert palace.forget("xylograph")["counts"] == {}
    ctx.db.close()
    assert holders(ctx.db.folder, "xylograph") == []


def test_two_notes_that_become_the_same_both_stay(palace):
    add(palace, "Buy milk.")
    add(palace, f"Buy milk. {SECRET}")
    erase(palace, unit="sentence")
    assert texts(palace) == ["Buy milk.", "Buy milk."]


def test_a_lost_sentence_comes_back_by_no_way(palace, tmp_path):
    note, chat, export = tmp_path / "day.md", tmp_path / "chat.jsonl", tmp_path / "before.jsonl"
    note.write_text(f"- [ ] {SECRET}\n- [ ] Buy milk.\n")
    chat.write_bytes(chats.claude_code([("Where?", f"{SECRET} Ask her.")]))
    palace.mine(note, wing="home")
    palace.sweep(chat)
    add(palace, f"By hand. {SECRET}")
    palace.export(export)
    erase(palace, unit="sentence")
    left = texts(palace)

    palace.import_from(export)
    assert texts(palace) == left
    note.write_text(f"- [ ] Buy milk.\n- [x] {SECRET}\n- [ ] Buy eggs.\n")
    note.with_name("renamed.md").write_text(f"- [ ] {SECRET}\nA copy.\n")
    chat.write_bytes(chats.claude_code([("Where?", f"{SECRET} Ask her. Or Bob.")]))
    palace.mine(note, wing="home")
    palace.mine(note.with_name("renamed.md"), wing="home")
    palace.sweep(chat)
    assert texts(palace) == [
        "- [ ] Buy milk.\n- [ ] Buy eggs.\n",
        "A copy.\n",
        "By hand.",
        "User: Where?\n\nAssistant: Ask her. Or Bob.",
    ]
    assert palace.forget("xylograph")["counts"] == {}


def test_a_source_may_be_named_by_the_end_of_its_path(palace, tmp_path):
    for folder in ("old", "new"):
        add(palace, f"The {folder} house.", source_file=str(tmp_path / folder / "house.md"))
    with pytest.raises(UsageError, match="2 sources"):
        palace.forget(source_file="house.md")
    assert palace.forget(source_file="use.md")["counts"] == {}
    assert palace.forget(source_file="old/house.md")["matches"][0]["text"] == "The old house."


@pytest.mark.parametrize("is_person", [False, True])
def test_automatic_copies_are_named_and_cleared(palace, ctx, is_person):
    add(palace, SECRET)
    copy = ctx.db.folder / "before-format-2.sqlite3"
    palace.backup(copy.with_name("copy"))
    copy.with_name("copy").rename(copy)
    caller = replace(ctx, is_person=is_person)
    assert "backups" not in forget(caller, "xylogrpah", dry_run=False) and copy.exists()
    shown = forget(caller, "xylograph")["backups"]
    assert (shown["paths"], "at once" in shown["note"]) == ([str(copy)], is_person)
    assert "paths" not in forget(replace(caller, is_remote=True), "xylograph")["backups"]
    told = forget(caller, "xylograph", dry_run=False)["backups"]
    wait = dt.datetime.fromisoformat(told["cleared_at"]) - copies.now()
    assert (round(wait / dt.timedelta(days=1)), copy.exists()) == ((0, False) if is_person else (3, True))
    assert is_person or "mempalace restore" in told["note"]


def test_the_command_offers_the_sentences_of_a_long_drawer_first(cli, palace):
    add(palace, f"{DAY}{SECRET}")
    first, second = re.findall(r"To erase (.*), add: (.*)", cli("forget", "xylograph").out)
    assert (first[0], second[0]) == ("only 1 sentence", "1 drawer (643 characters)")
    assert cli("forget", "xylograph", *first[1].split()).out.startswith("Erased 1 sentence.")
    assert texts(palace) == [DAY.rstrip()]


@pytest.mark.parametrize("unit", ["drawer", "sentence"])
def test_the_words_are_in_no_file_and_all_else_is_unchanged(palace, ctx, records, unit):
    choose = random.Random(7)
    words = ["".join(choose.choices("bcdfghjkmnpqvwxz", k=14)) for _ in range(30)]

    def text():
        return "".join(
            f"Item {choose.choice(words)} is {choose.random()}.\n" for _ in range(choose.randint(1, 4))
        )

    with ctx.db.transaction():
        for number in range(30):
            drawer_id = add(palace, text(), wing=choose.choice("ab"), tags=choose.sample(words, 1))
            if number % 3 == 0:
                palace.update_drawer(drawer_id, content=text())
            palace.kg_add(f"Thing {number}", "is", choose.choice(words))
            palace.event_append(type="note", stream="s", room="r", from_agent="wren", body=text())
    for word in words[:4]:
        before = records(palace)
        assert "remaining" not in erase(palace, word, unit=unit)
        after = [one for one in records(palace) if "tombstone" not in one["record"]]
        expected = (without_word(one, word, unit) for one in before if "tombstone" not in one["record"])
        assert after == list(filter(None, expected))
        ctx.db.close()
        assert holders(ctx.db.folder, word[4:]) == []


def without_word(record, word, unit):
    """What a record of an export should become, where each line is one sentence."""
    if record["record"] != "drawer":
        return None if word in json.dumps(record) else record

    def left(text):
        if unit == "drawer" and word in text:
            return ""
        return "".join(line for line in text.splitlines(keepends=True) if word not in line)

    revisions = [{**one, "content": left(one["content"])} for one in record["revisions"]]
    return left(record["content"]) and record | {
        "content": left(record["content"]),
        "tags": [tag for tag in record["tags"] if tag != word],
        "revisions": [one for one in revisions if one["content"]],
    }


def test_a_turn_goes_with_its_last_sentence_though_an_earlier_erasure_left_a_label(palace):
    palace.add_drawer(wing="home", content="User: The quokka came.\n\nAssistant: The wombat left.")
    for word in ("quokka", "wombat"):
        palace.forget(word, unit="sentence", dry_run=False)
    assert palace.status()["total_drawers"] == 0


def test_what_was_forgotten_stays_out_of_a_wing_that_is_renamed(palace, tmp_path):
    note = tmp_path / "notes/gate.md"
    note.parent.mkdir()
    note.write_text("Soup.\nThe north gate opens to the word xylograph.\n")
    palace.mine(note.parent, wing="first")
    erase(palace, unit="sentence")
    palace.rename_wing("first", "second")
    palace.rename_wing("second", "third")
    note.rename(note.with_name("moved.md")).write_text("Tea.\nThe north gate opens to the word xylograph.\n")
    palace.mine(note.parent, wing="third")
    assert "Tea.\n" in texts(palace)
    assert not palace.forget("xylograph")["counts"]


def test_a_forgotten_wing_of_facts_alone_leaves_no_project(palace, tmp_path):
    palace.kg_add("Ann", "likes", "tea", wing="first")
    palace.rename_wing("first", "xylograph")
    palace.forget(wing="xylograph", dry_run=False)
    palace.export(tmp_path / "all.jsonl")
    assert "xylograph" not in (tmp_path / "all.jsonl").read_text()


@pytest.mark.parametrize("unit", ["sentence", "drawer"])
def test_a_short_secret_stays_out_however_its_file_is_cut(palace, tmp_path, unit):
    note = tmp_path / "journal.md"
    note.write_text("## 2026-03-01\n\nPin 4471.\nSoup.\n\n## 2026-03-02\n\nTea.\n")
    palace.mine(note, wing="home")
    erase(palace, "4471", unit=unit)
    for text in ("## 2026-03-02\n\nTea.\nPin 4471.\nRain.\n", "Snow.\nPin 4471.\n"):
        note.write_text(text)
        palace.mine(note, wing="home")
        assert not palace.forget("4471")["counts"]
    assert texts(palace) == ["Snow.\n"]


def test_texts_are_read_before_the_lock_is_taken_and_what_comes_meanwhile_goes_too(palace, monkeypatch):
    edited, _ = add(palace, "Tea."), add(palace, "Soup.")
    read, is_inside, drawer_ids = [], Wording.is_inside, Scan.drawer_ids

    def reading(wording, text):
        read.append(text)
        return is_inside(wording, text)

    def then_edited(*arguments):
        found = drawer_ids(*arguments)
        monkeypatch.setattr(Scan, "drawer_ids", drawer_ids)
        with Palace() as another:
            another.update_drawer(edited, tags=["xylograph"])
        monkeypatch.setattr(Wording, "is_inside", reading)
        return found

    monkeypatch.setattr(Scan, "drawer_ids", then_edited)
    assert palace.forget("xylograph", dry_run=False)["counts"] == {"label": 1}
    assert {text[:4] for text in read} & {"Tea.", "Soup"} == {"Tea."}
