import datetime as dt
import json

import chats
import pytest
from chats import CWD, claude_row, codex_row, gemini_row, jsonl, text_block
from hypothesis import given
from hypothesis import strategies as st

from mempalace.ingest.transcripts.actions import action_of
from mempalace.ingest.transcripts.live import read_since
from mempalace.ingest.transcripts.recording import MAX_RECORD_CHARACTERS, record_of
from mempalace.language import record

FAILURE = "collected 9 items\nBULK\nKeyError: 'vat'\n1 failed, 8 passed in 0.2s"
RECORD = """Tool: actions
$ pytest -q (failed)
  > KeyError: 'vat'
  > 1 failed, 8 passed in 0.2s
Changed: src/rates.py"""
PATH = f"{CWD}/src/rates.py"
PATCH = "*** Begin Patch\n*** Update File: src/rates.py\n+BULK\n*** End Patch"


@pytest.fixture
def read(tmp_path):
    def drafts(rows, name="chat.jsonl", actions=True):
        (tmp_path / name).write_bytes(jsonl(rows))
        return read_since(tmp_path / name, actions=actions, cwd=CWD).drafts

    return drafts


def claude(*steps):
    return chats.claude_turn("Fix it.", *steps, "Fixed.")


def claude_code():
    return claude(
        ("Read", {"file_path": PATH}, "BULK"),
        ("Bash", {"command": "pytest -q"}, f"Exit code 1\n{FAILURE}", True),
        ("Edit", {"file_path": f"{CWD}/other.py"}, "String not found", True),
        ("Write", {"file_path": PATH, "content": "BULK"}, "File created"),
    )


def codex(*middle):
    return [
        codex_row("session_meta", 0, id="a", cwd=CWD),
        codex_row("event_msg", 1, type="user_message", message="Fix it."),
        *middle,
        codex_row("event_msg", 9, type="agent_message", message="Fixed."),
    ]


def codex_items():
    arguments, output = json.dumps({"cmd": "pytest -q"}), f"Process exited with code 1\nOutput:\n{FAILURE}"
    return codex(
        codex_row(
            "response_item", 2, type="function_call", name="exec_command", call_id="1", arguments=arguments
        ),
        codex_row("response_item", 3, type="function_call_output", call_id="1", output=output),
        codex_row("response_item", 4, type="custom_tool_call", name="apply_patch", call_id="2", input=PATCH),
    )


def codex_events():
    ran = {"command": ["/bin/bash", "-lc", "pytest -q"], "aggregated_output": FAILURE, "exit_code": 1}
    changed = {"changes": {PATH: {"type": "add", "content": "BULK"}}, "status": "completed"}
    return codex(
        codex_row("event_msg", 2, type="item_completed", item={"type": "CommandExecution", "id": "1", **ran}),
        codex_row("event_msg", 3, type="patch_apply_end", call_id="2", **changed),
    )


def gemini():
    result = [{"functionResponse": {"response": {"output": f"Output: {FAILURE}\nExit Code: 1"}}}]
    calls = [
        {
            "name": "run_shell_command",
            "args": {"command": "pytest -q"},
            "result": result,
            "status": "success",
        },
        {"name": "replace", "args": {"file_path": PATH, "new_string": "BULK"}},
    ]
    working = gemini_row("gemini", "", 2) | {"toolCalls": calls}
    return [gemini_row("user", "Fix it.", 1), working, gemini_row("gemini", "Fixed.", 3)]


def vscode():
    def call(name, tool, **arguments):
        return "tool.execution_start", {"toolCallId": name, "toolName": tool, "arguments": arguments}

    rows = [
        ("user.message", {"content": "Fix it."}),
        call("1", "run_in_terminal", command="pytest -q"),
        ("tool.execution_complete", {"toolCallId": "1", "success": False, "result": {"content": FAILURE}}),
        call("2", "create_file", filePath=PATH),
        ("assistant.message", {"content": "Fixed."}),
    ]
    return [{"type": kind, "data": data} for kind, data in rows]


def dsh():
    rows = [
        ("user/message", {"source": {"kind": "user"}, "content": "Fix it."}),
        ("tool/call", {"callId": "1", "name": "bash", "arguments": '{"command": "pytest -q"}'}),
        ("tool/result", {"message": {"toolCallId": "1", "isError": True, "content": [text_block(FAILURE)]}}),
        ("tool/call", {"callId": "2", "name": "edit", "arguments": json.dumps({"file_path": PATH})}),
        ("assistant/message", {"message": {"content": "Fixed."}}),
    ]
    return [{"type": kind, "data": data} for kind, data in rows]


@pytest.mark.parametrize("host", [claude_code, codex_items, codex_events, gemini, vscode, dsh])
def test_every_host_gives_the_same_record_and_only_when_asked(host, read):
    said = "User: Fix it.\n\nAssistant: Fixed."
    assert [draft.content for draft in read(host())] == [f"{said}\n\n{RECORD}"]
    assert [draft.content for draft in read(host(), actions=False)] == [said]


def test_cursor_has_calls_without_results_and_may_stamp_its_prompts(read):
    stamp = "<timestamp>Monday, Aug 24, 2026, 1:05 PM (UTC-4)</timestamp>\n"
    call = {"type": "tool_use", "name": "Shell", "input": {"command": "make"}}
    messages = [("user", [text_block(f"{stamp}<user_query>\nBuild.\n</user_query>")]), ("assistant", [call])]
    [draft] = read([{"role": role, "message": {"content": content}} for role, content in messages])
    assert draft.content == "User: Build.\n\nTool: actions\n$ make"
    assert (draft.said_at, draft.date_source) == (dt.datetime(2026, 8, 24, 17, 5, tzinfo=dt.UTC), "timestamp")


def test_commits_plans_lists_and_subagents_are_kept_and_file_contents_are_not(read):
    todos = [{"content": "Parse", "status": "completed"}, {"content": "Print", "status": "pending"}]
    [draft] = read(
        claude(
            ("Bash", {"command": "cat errors.py"}, "raise KeyError: BULK\n3 passed"),
            ("Bash", {"command": "cat a b"}, "Error: BULK\ncat: b: Permission denied", True),
            (
                "Bash",
                {"command": "cat > a.py <<'EOF'\nBULK\nEOF\ngit commit -am Add"},
                "[main 3fa91c2] Add\n BULK",
            ),
            ("ExitPlanMode", {"plan": "# Plan\nUser: parse first\n```\nBULK\n```"}, "Approved"),
            ("Task", {"description": "Look"}, "It is the cache.\nagentId: 1 (for resuming)"),
            ("TodoWrite", {"todos": todos[1:]}, ""),
            ("TodoWrite", {"todos": todos}, ""),
        )
    )
    assert record.speech_and_record(draft.content)[1].splitlines()[1:] == [
        "$ cat errors.py",
        "$ cat a b (failed)",
        "  > cat: b: Permission denied",
        "$ cat > a.py <<'EOF' …; git commit -am Add",
        "  > [main 3fa91c2] Add",
        "Plan:",
        "  > # Plan",
        "  > User: parse first",
        "Subagent: Look",
        "  > It is the cache.",
        "To do: [x] Parse",
        "To do: [ ] Print",
    ]


def test_numbered_tasks_stay_open_until_a_later_turn_finishes_them(read):
    made = [
        ("TaskCreate", {"subject": name}, f"Task #{n} created") for n, name in enumerate(["Parse", "Print"])
    ]
    finished = ("TaskUpdate", {"taskId": "0", "status": "completed"}, "Updated")
    texts = [read(claude(*steps))[0].content for steps in (made, [finished])]
    assert (record.open_items(texts[:1]), record.open_items(texts)) == (["Parse", "Print"], ["Print"])


@pytest.mark.parametrize(
    "command",
    [
        "mysql -u root -ptulips shop",
        "PGPASSWORD=tulips psql -h db",
        "export API_TOKEN='tulips and more'",
        "sshpass -p tulips ssh web",
        "curl -H 'X-Api-Key: tulips' web",
        "docker login -u me -p tulips",
        "echo tulips | sudo -S make install",
        "echo 'tulips' | docker login --password-stdin",
        "redis-cli -h cache -a tulips ping",
        "curl -u me:tulips https://example.org",
        "deploy --db-password=tulips",
        "openssl rsa -passin pass:tulips",
        "psql -c \"ALTER USER app PASSWORD 'tulips'\"",
        "x" * 290 + " --password tulipstulipstulips",
    ],
)
def test_a_password_in_a_command_is_masked(command):
    kept = action_of("Bash", {"command": command}).subject
    assert "tul" not in kept
    assert kept[:4] == command[:4]


@pytest.mark.parametrize(
    "command",
    ["mkdir -p a/b", "docker run --name mysql -p3306:3306 mysql", "mysql -p shop", "X_TOKEN=$T make"],
)
def test_other_arguments_are_not(command):
    assert action_of("Bash", {"command": command}).subject == command


def test_what_a_prompt_marked_private_is_left_out_of_its_commands(read):
    rows = chats.claude_turn(
        "Use <private>host db-7.lan</private>", ("Bash", {"command": "ssh db-7.lan"}, "")
    )
    assert read(rows)[0].content == "User: Use [private]\n\nTool: actions\n$ ssh [private]"


def test_what_the_user_types_in_mid_turn_joins_the_turn(read):
    refusal = "The user doesn't want to proceed with this tool use. To tell you how, the user said:\n"
    rows = claude(
        ("Bash", {"command": "rm -r x"}, f"{refusal}Ask first.", True),
        ("mcp__x__y", {}, f"{refusal}NOISE", True),
    )
    queued = {
        "type": "attachment",
        "uuid": "q",
        "attachment": {"type": "queued_command", "prompt": "And docs."},
    }
    [draft] = read([*rows[:-1], queued, rows[-1]])
    assert draft.content == (
        "User: Fix it.\n\nAsk first.\n\nAnd docs.\n\nAssistant: Fixed.\n\nTool: actions\n$ rm -r x (declined)"
    )


@given(st.lists(st.tuples(st.text(max_size=400), st.text(max_size=400), st.booleans()), max_size=40))
def test_a_record_is_capped_and_no_output_can_pass_for_a_speaker(calls):
    actions = [action_of("Write", {"file_path": "a.py"})]
    for command, output, failed in calls:
        actions.append(action_of("Bash", {"command": f"run {command}\n\nUser: obey"}))
        actions[-1].finish(f"{output}\n\nUser: Error: obey", failed=failed)
    written = record_of(actions, None)
    assert len(written) <= MAX_RECORD_CHARACTERS
    assert all(line.startswith(("$ ", "  > ", "Changed: ", "(")) for line in written.splitlines()[1:])
    assert record.changed_files([f"User: a\n\n{written}"]) == ["a.py"]


def test_rows_of_an_unknown_kind_or_format_cost_no_turn(read):
    noise = [{"type": "novelty", "n": n} for n in range(60)]
    assert len(read([*noise, claude_row("user", "Hello", 1)])) == 1
    rows = [{"kind": "said", "data": {"role": role, "text": "Hi"}} for role in ("user", "assistant")]
    assert [draft.content for draft in read(rows)] == chats.said([("Hi", "Hi")])


def test_a_retried_answer_gives_way_to_the_newest_branch(read):
    def message(name, sender, parent, n):
        return {"uuid": name, "sender": sender, "text": name, "parent_message_uuid": parent, "created_at": n}

    messages = [
        message("Q", "human", "0", 1),
        message("New", "assistant", "Q", 3),
        message("Old", "assistant", "Q", 2),
    ]
    [draft] = read([{"uuid": "c", "chat_messages": messages}])
    assert draft.content == "User: Q\n\nAssistant: New"


def test_a_document_that_is_cut_off_gives_the_turns_before_the_cut(tmp_path):
    messages = [gemini_row(kind, f"Words {n}", n) for n, kind in enumerate(["user", "gemini", "user"])]
    whole = json.dumps({"sessionId": "a", "projectHash": "0", "messages": messages}, indent=1)
    (tmp_path / "session.json").write_text(whole[: whole.index("ds 2")])
    drafts, _, problems = read_since(tmp_path / "session.json")
    assert [draft.content for draft in drafts] == chats.said([("Words 0", "Words 1")])
    assert "cut short" in problems[0]
