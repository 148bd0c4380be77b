import datetime as dt
import json
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import chats
import pytest
from chats import FORMATS, claude_row, codex_row, gemini_row, jsonl, said, text_block, zipped
from hypothesis import given, settings
from hypothesis import strategies as st

from mempalace.ingest.projects import project_wing
from mempalace.ingest.skips import Skipped
from mempalace.ingest.source import Source, sources_in
from mempalace.ingest.transcripts import exchanges_in
from mempalace.ingest.transcripts.live import lone_exchange, read_since
from mempalace.records import MAX_DRAWER_BYTES

PAIRS = [("Use SQLite.", "Agreed."), ("continue", "Half done."), ("continue", "All done.")]
CODE = "Like so:\n\n    def f():\n        return 1\n\n" + "\n".join(f"- item {n}" for n in range(20))


def drafts_in(path):
    for source in sources_in(path):
        for exchange in exchanges_in(source):
            wing = project_wing(exchange.opening.conversation.cwd or "") or exchange.host
            yield from exchange.drafts(wing, str(path), "test", source.modified)


def read(data, name="chat.jsonl"):
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, name)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(data.encode() if isinstance(data, str) else data)
        return list(drafts_in(path))


def contents(data, name="chat.jsonl"):
    return [draft.content for draft in read(data, name)]


words = st.text('ab <&>"\\{}é門🌱\u2028\n\t', max_size=12).map(lambda middle: f"x{middle}y")
conversations = st.lists(
    st.tuples(words | st.just("continue"), words | st.just(CODE)), min_size=1, max_size=4
)


@pytest.mark.parametrize("name", FORMATS)
@settings(max_examples=15)
@given(conversations, st.floats(0, 1))
def test_every_format_gives_back_what_was_said_and_a_cut_copy_adds_nothing(name, pairs, share):
    data = FORMATS[name](pairs)
    whole = {draft.origin: draft.content for draft in read(data, name)}
    assert list(whole.values()) == said(pairs)

    earlier = read(FORMATS[name](pairs[:-1] or pairs), f"copy of {name}")
    assert earlier and all(whole[draft.origin] == draft.content for draft in earlier)

    end = int(len(data) * share)
    # Nothing marks the end of a turn in a plain log, so there a cut falls between turns.
    cut = data[:end].rpartition(b"\nUser: ")[0] if name == "chat.txt" else data[:end]
    with suppress(Skipped):
        assert all(whole[draft.origin].startswith(draft.content) for draft in read(cut, name))


def damaged(value, draw):
    """The same JSON with one value, somewhere in it, of another type."""
    if not isinstance(value, dict | list) or not value or draw(st.integers(0, 7)) == 0:
        return draw(st.sampled_from([None, 1e30, -1, True, "", "text", [], [[]], {}, [None], {"type": []}]))
    key = draw(st.sampled_from(list(value) if isinstance(value, dict) else range(len(value))))
    value[key] = damaged(value[key], draw)
    return value


@pytest.mark.parametrize("name", [name for name in FORMATS if name.endswith((".json", ".jsonl"))])
@settings(max_examples=25)
@given(st.data())
def test_a_field_of_another_type_never_crashes_a_reader(name, data):
    written = FORMATS[name](PAIRS[:1])
    rows = [json.loads(row) for row in (written.splitlines() if name.endswith("l") else [written])]
    for _ in range(3):
        rows = [damaged(row, data.draw) if data.draw(st.booleans()) else row for row in rows]
    with suppress(Skipped):
        assert all(isinstance(draft.date, dt.date) for draft in read(jsonl(rows), name))


@pytest.mark.parametrize("name", [name for name in FORMATS if FORMATS[name] not in (chats.cursor, chats.log)])
def test_the_same_words_in_another_conversation_are_other_exchanges(name):
    one, other = ({draft.origin for draft in read(FORMATS[name](PAIRS, chat), name)} for chat in "ab")
    assert len(one | other) == 6


@pytest.mark.skipif(not hasattr(time, "tzset"), reason="needs a time zone that can be set")
def test_each_exchange_has_its_own_local_day(monkeypatch):
    rows = [claude_row("user", "Hi", n, timestamp=f"2024-03-09T{n}:30:00Z") for n in (14, 15)]
    with monkeypatch.context() as patch:
        patch.setenv("TZ", "JST-9")
        time.tzset()
        days = [str(draft.date) for draft in read(jsonl(rows))]
    time.tzset()
    assert days == ["2024-03-09", "2024-03-10"]


def test_claude_code_keeps_only_what_was_said():
    streamed = {"id": "m"}
    command = "<command-name>/{}</command-name><command-args>{}</command-args>"
    queued = {"type": "queued_command", "prompt": "And the docs."}
    rows = [
        claude_row("user", f"{chats.WAKE_UP}\n<ide_selection>NOISE</ide_selection>Fix it.", 1),
        claude_row("assistant", [text_block("On")], 2, message=streamed),
        claude_row("assistant", [text_block("On it.")], 3, message=streamed),
        claude_row("assistant", [text_block("On it."), text_block("Fixed.")], 4, message=streamed),
        claude_row("assistant", [text_block("NOISE")], 5, message={"model": "<synthetic>"}),
        claude_row("user", "NOISE", 6, isSidechain=True),
        claude_row("user", "NOISE", 7, isCompactSummary=True),
        claude_row("user", "[Request interrupted by user]", 8),
        claude_row("user", command.format("model", "small"), 9),
        {"type": "attachment", "uuid": "q", "attachment": queued},
        claude_row("user", command.format("review", "the cart"), 10),
        claude_row("assistant", [text_block("    indented()")], 11),
    ]
    assert contents(jsonl(rows)) == [
        "User: Fix it.\n\nAssistant: On it.\n\nFixed.",
        "User: And the docs.",
        "User: /review the cart\n\nAssistant:\n    indented()",
    ]


def test_a_fork_keeps_its_parents_identities():
    parent = claude_row("user", "Hello", 1)
    fork = claude_row("user", "Hello", 9, "b", forkedFrom={"messageUuid": parent["uuid"]})
    assert read(jsonl([parent]))[0].origin == read(jsonl([fork]))[0].origin

    rollout = chats.codex(PAIRS)
    forked = jsonl([codex_row("session_meta", 9, id="b", forked_from_id="a")]) + rollout
    assert [draft.origin for draft in read(forked)] == [draft.origin for draft in read(rollout)]


def test_codex_drops_editor_context_and_undone_turns():
    prompt = "# Context from my IDE setup:\nNOISE\n## My request for Codex:\nRename it."
    undo = jsonl([codex_row("event_msg", 9, type="thread_rolled_back", num_turns=1)])
    assert contents(chats.codex([(prompt, "Done."), ("NOISE", "NOISE")]) + undo) == said(
        [("Rename it.", "Done.")]
    )


def test_gemini_forgets_a_rewind_but_not_what_compression_dropped():
    summary = [
        gemini_row("user", "<state_snapshot>NOISE</state_snapshot>", 8),
        gemini_row("gemini", "NOISE", 8),
    ]
    changes = [{"$rewindTo": chats.uid("a", "user", 2)}, {"$set": {"messages": summary}}]
    assert contents(chats.gemini(PAIRS) + jsonl(changes)) == said(PAIRS[:2])


def test_gemini_does_not_repeat_the_prompt_for_a_checkpoint_that_a_hook_asked_for():
    request = gemini_row("user", [{"text": "<mempalace-memory>\nFile it.\n</mempalace-memory>"}], 8)
    request["displayContent"] = [{"text": PAIRS[0][0]}]
    assert contents(chats.gemini(PAIRS[:1]) + jsonl([request])) == said(PAIRS[:1])


def test_cursor_and_gemini_find_their_project_from_their_folder(tmp_path):
    project = tmp_path / "my.work" / "shop-api"
    project.mkdir(parents=True)
    encoded = "-".join(project.parts[1:]).replace(".", "-").replace("_", "-")
    assert read(chats.cursor(PAIRS), f"{encoded}/agent-transcripts/a.jsonl")[0].wing == "shop-api"

    transcript = tmp_path / "tmp" / "shop-1" / "chats" / "session.jsonl"
    transcript.parent.mkdir(parents=True)
    transcript.write_bytes(chats.gemini(PAIRS))
    (tmp_path / "projects.json").write_text(json.dumps({"projects": {"/elsewhere/Shop": "shop-1"}}))
    assert next(drafts_in(transcript)).wing == "Shop"


def test_only_the_newest_generation_of_a_dsh_session_is_read(tmp_path):
    for name in ("session.jsonl.zstd", "session.v3.jsonl.zstd"):
        (tmp_path / name).write_bytes(chats.dsh(PAIRS))
    assert len(list(drafts_in(tmp_path / "session.v3.jsonl.zstd"))) == 3
    with pytest.raises(Skipped, match="newer copy"):
        list(drafts_in(tmp_path / "session.jsonl.zstd"))


def test_shards_are_found_in_a_zip_in_a_zip():
    shards = {f"conversations-00{n}.json": chats.chatgpt([pair], str(n)) for n, pair in enumerate(PAIRS)}
    assert contents(zipped({"User Online Activity/chats.zip": zipped(shards)}), "download") == said(PAIRS)


def test_a_list_is_read_across_chunks_and_past_half_an_emoji():
    pairs = [("half \udc00 an emoji", "word " * 30_000 + "end")]
    export = json.dumps([chats.chatgpt_conversation(pairs, str(n)) for n in range(6)])
    assert contents("\ufeff" + export, "conversations.json") == said(pairs) * 6
    with pytest.raises(Skipped, match="cut short"):
        read(export[:-5000], "conversations.json")


def test_chatgpt_copes_without_a_current_node_and_with_a_cycle():
    chat = chats.chatgpt_conversation(
        [("Who?", 'Ask \ue200entity\ue202["people","Ines Ward"]\ue201【3†source】.')]
    )
    chat["mapping"]["root"]["parent"] = "root"
    del chat["current_node"]
    assert contents(json.dumps(chat, indent=1), "one.json") == said([("Who?", "Ask Ines Ward.")])


def test_slack_names_people_and_keeps_threads_together(tmp_path):
    def message(user, text, minute, **extra):
        return {"type": "message", "user": user, "text": text, "ts": ts(minute), **extra}

    def ts(minute):
        return f"{chats.when(minute * 60).timestamp():.6f}"

    day = [
        message("U1", "<@U2> see <https://example.org|the plan> in <#C1|ops>", 0),
        {
            "type": "message",
            "subtype": "bot_message",
            "username": "ci",
            "ts": ts(60),
            "attachments": [{"text": "Green"}],
        },
        message("U2", "a &lt; b", 90, thread_ts=ts(0)),
    ]
    people = [{"id": "U1", "profile": {"real_name": "Ines"}}, {"id": "U2", "name": "tom"}]
    (tmp_path / "slack.zip").write_bytes(
        zipped({"ops/day.json": json.dumps(day), "users.json": json.dumps(people)})
    )
    drafts = drafts_in(tmp_path / "slack.zip")
    assert next(drafts).content == "Ines: @tom see the plan (https://example.org) in #ops\n\ntom: a < b"
    assert next(drafts).content == "ci: Green"


@pytest.mark.parametrize(
    "text",
    [
        "Chat, March 14, 2026\nInes: Hi\nTom: Yes?\nNote: not a name\n\n## 2026-03-15\nInes: Bye\nTom: Bye",
        "---\ndate: 2026-03-14\n---\n**Ines:** Hi\n**Tom:** Yes?\nNote: not a name\n\n15 March 2026\n\n**Ines:** Bye\n**Tom:** Bye",  # noqa: E501
        "[2026-03-14 09:00] Ines: Hi\r\n[09:01] Tom: Yes?\r\nNote: not a name\r\n[2026-03-15 09:00] Ines: Bye\r\nTOM: Bye",  # noqa: E501
        "14/03/26, 9:00 pm - Ines: Hi\n14/03/26, 9:01 pm - Tom: Yes?\nNote: not a name\n15/03/26, 12:05 am - Ines: Bye\nTom: Bye",  # noqa: E501
    ],
)
def test_plain_logs_as_people_keep_them(text):
    assert [(str(draft.date), draft.content) for draft in read(text, "chat.txt")] == [
        ("2026-03-14", "Ines: Hi\n\nTom: Yes?\nNote: not a name"),
        ("2026-03-15", "Ines: Bye\n\nTom: Bye"),
    ]


@pytest.mark.parametrize(
    "text",
    [
        "04/03/2026, 09:15 - Ines: Hi\n14/03/2026, 09:16 - Tom: Yes?",
        "[3/4/26, 9:15:02\u202fAM] Ines: Hi\r\n\u200e[3/14/26, 9:16:02\u202fPM] Tom: Yes?",
    ],
)
def test_one_plain_stamp_shows_how_to_read_the_others_in_a_log(text):
    found = [(str(draft.date), draft.content) for draft in read(text, "chat.txt")]
    assert found == [("2026-03-04", "Ines: Hi"), ("2026-03-14", "Tom: Yes?")]


def test_a_chat_copied_from_chatgpts_page_is_a_log():
    assert contents("You said:\nHow?\nChatGPT said:\nLike so.", "chat.txt") == said([("How?", "Like so.")])


def test_a_label_in_code_is_not_a_speaker():
    reply = "Set this:\n```\nuser: shop\n```\nNote: one\nNote: two"
    assert contents(f"Human: How?\nClaude: {reply}", "chat.md") == said([("How?", reply)])


def test_a_date_that_is_an_answer_is_not_a_heading():
    pairs = [("When?", "It is due on:\n\nMay 4, 2026"), ("And then?", "One more.\n\nJune 4, 2026")]
    drafts = read(chats.log(pairs), "chat.txt")
    assert [draft.content for draft in drafts] == said(pairs)
    assert drafts[0].date == drafts[1].date


def test_the_same_log_on_two_days_is_two_conversations():
    one, other = (read("Ines: Hi\nTom: Yes?", f"2026-03-1{n}.txt")[0] for n in (4, 5))
    assert one.origin != other.origin


@pytest.mark.parametrize(
    ("name", "text", "reason"),
    [
        ("data.json", '[{"role": "user", "words": "hello"}]', "not a known"),
        ("data.jsonl", '{"a": 1}\n{"a": 2}\n', "not a known"),
        ("settings.txt", "name: shop\nversion: 2\n", "not a known"),
        ("notes.md", "Just a note.", "not a known"),
        ("photo.png", "PNG\0\0", "binary"),
        ("export.zip", "PK\x03\x04 and no more", "cannot be unpacked"),
        ("chat.txt", "[03/04/2026 09:00] Ines: Hi\n[03/04/2026 09:01] Tom: Yes?", "date_order"),
    ],
)
def test_what_cannot_be_read_has_a_reason(name, text, reason):
    with pytest.raises(Skipped, match=reason):
        read(text, name)


def test_a_damaged_line_or_an_unknown_role_is_reported_and_a_torn_last_one_is_not(tmp_path):
    path = tmp_path / "chat.jsonl"
    for data, reported in (
        (b'{"torn', False),
        (b"junk\n", True),
        (jsonl([claude_row("guest", "Hi", 9)]), True),
        (jsonl([claude_row("api-request-blob", "More tools are here.", 9)]), False),
    ):
        path.write_bytes(chats.claude_code(PAIRS) + data)
        source = Source(path)
        assert [exchange.text for exchange in exchanges_in(source)] == said(PAIRS)
        assert bool(source.warnings) is reported


def test_an_exchange_too_long_for_a_drawer_is_split_without_loss():
    pairs = [("Paste it.", "門" * 700_000)]
    parts = read(chats.claude_code(pairs))
    assert len({part.origin for part in parts}) == 3
    assert all(len(part.content.encode()) <= MAX_DRAWER_BYTES for part in parts)
    assert ["".join(part.content for part in parts)] == said(pairs)


@pytest.mark.parametrize("name", [name for name in FORMATS if name.endswith((".jsonl", ".zstd"))])
def test_following_a_growing_transcript_ends_where_an_import_does(name, tmp_path):
    path, data = tmp_path / name, FORMATS[name](PAIRS)
    filed, offset = {}, 0
    for size in [*range(0, len(data), 97), len(data)]:
        path.write_bytes(data[:size])
        drafts, offset, _ = read_since(path, offset)
        filed |= {draft.origin: draft.content for draft in drafts}
    assert filed == {draft.origin: draft.content for draft in drafts_in(path)}
    if name.startswith(("claude-code", "codex")):
        assert [draft.content for draft in drafts] == said(PAIRS[-1:])


def test_an_offset_past_a_rewritten_file_starts_again(tmp_path):
    (tmp_path / "a.jsonl").write_bytes(chats.claude_code(PAIRS))
    for stale in (10, 10**6):
        assert len(read_since(tmp_path / "a.jsonl", stale)[0]) == 3


def test_a_reported_reply_completes_its_own_exchange_once(tmp_path):
    path, secret = tmp_path / "a.jsonl", "It is ghp_" + "a1" * 18
    lagging = jsonl([claude_row("user", "Which key?", 1)])
    caught_up = lagging + jsonl([claude_row("assistant", [text_block(secret)], 2)])
    path.write_bytes(caught_up + jsonl([claude_row("user", "Next.", 3)]))
    masked = "It is [masked:github-token]"
    for end, reply in ((len(lagging), masked), (len(caught_up), secret)):
        drafts = read_since(path, end=end, reply=masked).drafts
        assert [draft.content for draft in drafts] == said([("Which key?", reply)])


def test_a_turn_without_a_transcript():
    (draft,) = lone_exchange(
        "hermes", "7", f"{chats.WAKE_UP}Hi", "Yes?", at=chats.START, wing="shop", session="s"
    )
    assert (draft.origin, draft.kind, [draft.content]) == ("hermes:7", "exchange", said([("Hi", "Yes?")]))


@pytest.mark.parametrize("write", [chats.claude_code, chats.codex, chats.cursor, chats.gemini])
def test_lines_may_end_in_a_carriage_return_alone(write):
    assert contents(write(PAIRS).replace(b"\n", b"\r")) == said(PAIRS)
