import json

import chats
import pytest
from hypothesis import given
from hypothesis import strategies as st

from mempalace.drawers.merging import digests_of, merge
from mempalace.drawers.sentences import joined, sentences_of
from mempalace.inbox import Inbox
from mempalace.store import drawers

NOTE = "# Flat\nThe rent is $900.\nThe gate code is heron-7741.\nBins go out on Monday.\n"
CORRECTED = "# Flat\nThe rent is $950.\nBins go out on Monday.\n"
TURN = ("Where is the key? The code is heron-7741.", "Under the mat.")


@pytest.fixture
def note(tmp_path):
    path = tmp_path / "notes" / "flat.md"
    path.parent.mkdir()
    path.write_text(NOTE)
    return path


def only(palace):
    [listed] = palace.list_drawers()["drawers"]
    return palace.get_drawer(listed["drawer_id"])


def correct(palace, content=CORRECTED, **more):
    palace.update_drawer(only(palace)["drawer_id"], content=content, **more)


def as_left_by_1_0(ctx, *texts, origin=None):
    """It kept no record of sources, and its only tombstones were of whole texts and origins."""
    ctx.db.execute("DELETE FROM source_texts")
    ctx.db.execute("DELETE FROM forgotten")
    drawers.add_tombstones(ctx.db, [drawers.digest("text", text) for text in texts])
    drawers.add_tombstones(ctx.db, [drawers.digest("origin", origin)] if origin else [])


@pytest.mark.parametrize(
    ("base", "corrected", "source", "merged"),
    [
        ("One. Two. Three.", "One. Three.", "One. Two. Three. Four.", "One. Three. Four."),
        ("One.\nTwo.\n", "One.\n", "Zero.\n\nOne.\nTwo.\n", "Zero.\n\nOne.\n"),
        ("One.\nTwo.\nThree.", "One.\n2.\nThree.", "Two.\nThree.", "2.\nThree."),
        ("One.\nTwo.\nThree.", "One.\n2.\nThree.", "One.\n2.\nThree.\nFour.", "One.\n2.\nThree.\nFour."),
        ("- a\n- pin\n- b\n- c", "- a\n- b\n- c", "- a\n- b\n- c\n- pin", "- a\n- b\n- c"),
        ("- a\n  - b\n- c\n", "- a\n- c\n", "- a\n  - b\n  - d\n- c\n", "- a\n  - d\n- c\n"),
        ("Old. Words.", "Old.", "Quite new.", "Quite new."),
        ("Hi.\npin 12", "Hi.", "Hi.\npin 12 and then more", "Hi. and then more"),
        ("User: A.\n\nAI: B.", "User: A.", "User: A.\n\nAI: B. C.", "User: A.\n\nAI: C."),
    ],
)
def test_a_merge_keeps_the_correction_and_takes_what_is_new(base, corrected, source, merged):
    assert merge(digests_of(base), corrected, source) == merged


@given(
    st.lists(st.sampled_from(["User: ", "AI: ", "Yes.", "no", " ", "\n", "\r\n", "\t", "# ", "。", "```"]))
)
def test_sentences_add_up_to_their_text(parts):
    text = "".join(parts)
    assert joined(sentences_of(text)) == (text if text.strip() else "")


@given(st.lists(st.sampled_from(["kept", "struck", "typed", "gained", "lost"])))
def test_each_line_has_the_fate_that_one_side_gave_it(fates):
    def text(*wanted):
        return "Title.\n" + "".join(f"Line {at}.\n" for at, fate in enumerate(fates) if fate in wanted)

    base = digests_of(text("kept", "struck", "lost"))
    merged = merge(base, text("kept", "typed", "lost"), text("kept", "struck", "gained"))
    assert sorted(merged.splitlines()) == sorted(text("kept", "typed", "gained").splitlines())


@pytest.mark.parametrize("made_by", ["this version", "1.0.0", "1.0.0, and forgotten"])
def test_a_corrected_note_gains_only_what_is_new(palace, ctx, note, made_by):
    palace.mine(note)
    correct(palace)
    if "forgotten" in made_by:
        palace.forget("heron-7741", dry_run=False)
    if "1.0.0" in made_by:
        as_left_by_1_0(ctx, *([NOTE] if "forgotten" in made_by else []))
    note.write_text(NOTE)
    assert palace.mine(note)["drawers"]["revised"] == 0
    for gained in ("Tom has a key.\n", "Tom has a key.\nSo has Ann.\n"):
        note.write_text(NOTE + gained)
        assert palace.mine(note, dry_run=True)["drawers"] == palace.mine(note)["drawers"]
        assert only(palace)["content"] == CORRECTED + gained


@pytest.mark.parametrize("is_old", [False, True])
def test_a_file_that_no_one_corrected_is_followed_back_and_forth(palace, ctx, note, is_old):
    for text in (NOTE, CORRECTED, NOTE):
        note.write_text(text)
        palace.mine(note)
        assert only(palace)["content"] == text
        if is_old:
            as_left_by_1_0(ctx)


def test_a_corrected_date_and_text_survive_a_move_to_another_wing(palace, note):
    palace.mine(note)
    correct(palace, date="2024-02-03")
    palace.mine(note, wing="elsewhere")
    assert (only(palace)["wing"], only(palace)["content"]) == ("elsewhere", CORRECTED)
    note.write_text(NOTE + "More.\n")
    palace.mine(note)
    assert only(palace)["date"] == "2024-02-03"


@pytest.mark.parametrize("is_old", [False, True])
def test_a_shortened_turn_stays_short_through_a_sweep_and_a_hook(palace, ctx, tmp_path, is_old):
    transcript = tmp_path / "chat.jsonl"
    transcript.write_bytes(chats.claude_code([TURN]))
    palace.sweep(transcript)
    short = only(palace)["content"].replace(" The code is heron-7741.", "")
    correct(palace, short)
    if is_old:
        as_left_by_1_0(ctx)
    transcript.touch()
    palace.sweep(transcript)
    assert only(palace)["content"] == short
    transcript.write_bytes(chats.claude_code([(TURN[0], f"{TURN[1]} Or in the shed.")]))
    Inbox(ctx.db.folder).put(
        {"event": "stop", "host": "claude-code", "at": 0.0, "transcript": str(transcript)}
    )
    palace.drain_inbox()
    assert only(palace)["content"] == f"{short} Or in the shed."


@pytest.mark.parametrize("is_old", [False, True])
@pytest.mark.parametrize(
    ("text", "filed"),
    [
        ("# Flat\nWe are moving out.\n", "# Flat\nWe are moving out.\n"),
        (NOTE + "Tom has a key.\n", "Tom has a key.\n"),
        ("Tom has a key.\n" + NOTE, "Tom has a key.\n"),
        (NOTE.replace("Bins", "Tom has a key.\nBins"), "Tom has a key.\n"),
    ],
)
def test_new_text_at_a_forgotten_path_is_filed(palace, ctx, note, is_old, text, filed):
    palace.mine(note)
    palace.forget(source_file=str(note), dry_run=False)
    if is_old:
        as_left_by_1_0(ctx, NOTE, origin=f"file:{note}")
    note.write_text(text)
    palace.mine(note)
    assert only(palace)["content"] == filed
    note.write_text(text + "And a van.\n")
    palace.mine(note)
    assert only(palace)["content"] == filed + "And a van.\n"


@pytest.mark.parametrize("is_old", [False, True])
def test_a_correction_survives_an_older_export_and_travels_in_a_newer(palace, other, note, tmp_path, is_old):
    before, after = tmp_path / "before.jsonl", tmp_path / "after.jsonl"
    palace.mine(note, wing="home")
    palace.export(before)
    correct(palace)
    palace.import_from(before)
    assert only(palace)["content"] == CORRECTED
    palace.export(after, wing="home")
    if is_old:
        records = [json.loads(line) for line in after.read_text().splitlines()]
        assert records[1].pop("source_text")
        after.write_text("".join(f"{json.dumps(record)}\n" for record in records))
    other.import_from(after)
    note.write_text(NOTE + "Tom has a key.\n")
    other.mine(note, wing="home")
    assert only(other)["content"] == CORRECTED + "Tom has a key.\n"


@given(*[st.lists(st.sampled_from(["Yes.", "No.", "Tea.", "Rain.", "Gym.", "Milk."]), min_size=1)] * 2)
def test_where_nothing_was_corrected_a_merge_gives_the_source(base, source):
    base, source = "\n".join(base), "\n".join(source)
    assert merge(digests_of(base), base, source) == source
