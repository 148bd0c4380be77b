"""Coding sessions, from a host's transcript to what the next session finds."""

import json
import subprocess
import threading

import chats
import pytest
from team_support import OWNER, free_port, serving

from mempalace import Palace
from mempalace.capture import drain as draining
from mempalace.errors import NotFoundError, PalaceError
from mempalace.hook.entry import respond
from mempalace.inbox import Inbox

TESTS_FAIL = ("Bash", {"command": "pytest -k tariff"}, "Exit code 1\nKeyError: 'vat_rate'\n1 failed", True)


@pytest.fixture(autouse=True)
def capture(palace, monkeypatch):
    monkeypatch.setattr(Inbox, "wake_worker", lambda self: None)
    monkeypatch.setattr(draining, "SETTLE_SECONDS", 0)
    monkeypatch.setenv("MEMPALACE_HOOKS_ACTIONS", "true")


class Session:
    def __init__(self, palace, path, cwd, branch="main"):
        self.palace, self.path, self.cwd, self.branch = palace, path, str(cwd), branch

    def write(self, prompt, *steps):
        first = sum(len(one.read_bytes().splitlines()) for one in self.path.parent.glob("*.jsonl"))
        rows = chats.claude_turn(
            prompt, *steps, chat=self.path.stem, first=first, cwd=self.cwd, gitBranch=self.branch
        )
        with self.path.open("ab") as file:
            file.write(chats.jsonl(rows))
        return self

    def turn(self, prompt, *steps):
        self.write(prompt, *steps).fire("stop")
        self.palace.drain_inbox()
        return self

    def fire(self, event, **extra):
        message = {"session_id": self.path.stem, "transcript_path": str(self.path), "cwd": self.cwd, **extra}
        answer = respond(event, "claude-code", json.dumps(message).encode())
        return answer.get("hookSpecificOutput", {}).get("additionalContext", "")

    def edit(self, name):
        return "Edit", {"file_path": f"{self.cwd}/{name}", "new_string": "BULK"}, "Updated"

    @property
    def wing(self):
        return self.palace.sessions(self.path.stem)["sessions"][0]["wing"]

    @property
    def drawer_ids(self):
        return [turn["drawer_id"] for turn in self.palace.sessions(self.path.stem)["turns"]]


@pytest.fixture
def session(palace, tmp_path):
    return lambda name, cwd=chats.CWD, **more: Session(palace, tmp_path / f"{name}.jsonl", cwd, **more)


def git(*arguments):
    subprocess.run(
        ["git", "-c", "user.name=a", "-c", "user.email=a@b", *arguments], check=True, capture_output=True
    )


def repository(folder, remote=None):
    git("init", folder)
    git("-C", folder, "commit", "--allow-empty", "-m", "Start")
    if remote:
        git("-C", folder, "remote", "add", "origin", remote)
    return folder


def texts(found):
    return json.dumps(found["results"] + found.get("versions", []))


def test_a_project_is_its_repository(session, tmp_path):
    acme = repository(tmp_path / "a/api", "git@example.org:acme/api.git")
    globex = repository(tmp_path / "b/api", "https://example.org/globex/api")
    clone = repository(tmp_path / "second", "https://me:pw@example.org/Globex/api.git")
    git("-C", globex, "worktree", "add", "-b", "fix", tmp_path / "tree")
    (acme / "src").mkdir()
    folders = [acme, globex, clone, tmp_path / "tree", acme / "src"]
    wings = [session(f"s{n}", cwd).turn(f"Note {n}", "Noted.").wing for n, cwd in enumerate(folders)]
    assert wings == ["api", "globex-api", "globex-api", "globex-api", "api"]


def test_a_repository_keeps_its_wing_through_a_rename_and_a_removed_worktree(session, palace, tmp_path):
    shop = repository(tmp_path / "shop")
    git("-C", shop, "worktree", "add", "-b", "feat/login", tmp_path / "shop-auth")
    git("-C", shop, "worktree", "remove", tmp_path / "shop-auth")
    gone = session("gone", tmp_path / "shop-auth", branch="feat/login").write("Add a login.", "Added.")
    palace.sweep(str(gone.path))
    assert gone.wing == "shop"
    assert session("after", shop.rename(tmp_path / "store")).turn("Hello", "Hi.").wing == "shop"
    (tmp_path / "store/mempalace.yaml").write_text("wing: Market\n")
    assert session("named", tmp_path / "store").turn("Hello again", "Hi.").wing == "Market"


def test_a_wing_from_before_projects_were_recorded_stays_with_its_repository(session, ctx, tmp_path):
    old, new = (repository(tmp_path / owner / "api") for owner in ("acme", "globex"))
    session("old", old).turn("The host is db.acme.lan.", "Noted.")
    with ctx.db.transaction():
        ctx.db.execute("DELETE FROM projects")
    assert "acme.lan" not in session("new", new).fire("session-start")
    assert [session(name, cwd).turn(name, "Hi.").wing for name, cwd in (("n", new), ("o", old))] == [
        "globex-api",
        "api",
    ]


def test_a_team_server_decides_the_wing_so_that_clones_agree(palace, ctx, tmp_path, monkeypatch):
    port = free_port()
    monkeypatch.setenv("MEMPALACE_URL", f"http://127.0.0.1:{port}")
    monkeypatch.setenv("MEMPALACE_TOKEN", OWNER)
    with serving(ctx, port=port):
        for laptop, owner in enumerate(["acme", "globex", "globex"]):
            monkeypatch.setenv("MEMPALACE_PALACE_PATH", str(tmp_path / f"laptop{laptop}"))
            clone = repository(tmp_path / f"{laptop}/api", f"git@example.org:{owner}/api.git")
            with Palace() as local:
                Session(local, tmp_path / f"s{laptop}.jsonl", clone).turn("Hello", "Hi.")
    assert palace.list_wings()["wings"] == {"api": 1, "globex-api": 2}


def test_a_renamed_wing_takes_all_that_is_in_it_and_its_project(session, palace, tmp_path):
    shop = repository(tmp_path / "shop")
    session("one", shop).turn("Hello", "Hi.")
    note, _ = (
        palace.add_drawer("The rent is $900.", wing=wing, date="2025-01-01") for wing in ("shop", "home")
    )
    palace.kg_add("Shop", "rents", "Unit 4", wing="shop")
    palace.pin(note["drawer_id"], "The rent is $900.", kind="fact")
    palace.create_tunnel(
        source_wing="shop", source_room="2025-01-01", target_wing="home", target_room="2025-01-01"
    )
    palace.token_create("wren", wings=["shop"])
    assert palace.search("rent", wing="shop")["results"]

    renamed = palace.rename_wing("Shop", "store")
    assert [renamed[key] for key in ("drawers", "facts", "tunnels", "tokens")] == [2, 1, 1, ["wren"]]
    assert palace.list_wings()["wings"] == {"store": 2, "home": 1}
    assert palace.search("rent", wing="store")["results"][0]["drawer_id"] == note["drawer_id"]
    assert palace.list_pins(wing="store", by="agent")["total"] == 1
    assert (
        palace.add_drawer("The rent is $900.", wing="store", date="2025-01-01")["drawer_id"]
        == note["drawer_id"]
    )
    assert session("two", shop).turn("Again", "Hi.").wing == "store"

    for wing, to in (("shop", "x"), ("store", "home"), ("store", "store")):
        with pytest.raises(PalaceError):
            palace.rename_wing(wing, to)
    assert palace.rename_wing("store", "HOME", merge=True)["to"] == "home"
    assert palace.list_wings()["wings"] == {"home": 4}


def test_sessions_are_listed_outlined_and_stepped_through(session, palace, cli):
    first = session("first", branch="fix/vat")
    todo = ("TodoWrite", {"todos": [{"content": "Add the reduced rate", "status": "pending"}]}, "")
    steps = [
        "Perhaps the cache is stale.",
        TESTS_FAIL,
        first.edit("rates.py"),
        todo,
        "The table lacked a rate.",
    ]
    first.turn("Why does the tariff test fail?", *steps).turn("thanks", "Welcome!")
    session("second", "/elsewhere/blog").turn("Write a post.", "Written.")

    assert [one["session_id"] for one in palace.sessions()["sessions"]] == ["second", "first"]
    [listed] = palace.sessions(wing="shop")["sessions"]
    assert listed | {"started": 0, "ended": 0} == {
        "session_id": "first",
        "wing": "shop",
        "title": "Why does the tariff test fail?",
        "host": "claude-code",
        "branch": "fix/vat",
        "started": 0,
        "ended": 0,
        "turns": 2,
        "files": ["rates.py"],
        "last_words": "The table lacked a rate.",
        "open": ["Add the reduced rate"],
    }
    one, two = first.drawer_ids
    assert (palace.get_drawer(one)["next"], palace.get_drawer(two)["previous"]) == (two, one)
    assert "previous" not in palace.get_drawer(one)
    assert "Changed: rates.py" in cli("sessions", "fir").out
    with pytest.raises(NotFoundError):
        palace.sessions("first", wing="blog")

    woken = session("third").fire("session-start", source="startup")
    assert all(words in woken for words in ("The table lacked a rate.", "Add the reduced rate", "rates.py"))
    assert not any(words in woken for words in ("cache", "Welcome", "post"))
    assert "rate" not in session("fourth", "/elsewhere/new").fire("session-start", source="startup")


def test_after_a_compaction_a_session_gets_back_its_own_state_alone(session):
    own = session("own")
    own.turn("Port the reports to the new API.", own.edit("sales.py"), "Two of five are ported.")
    own.turn("Fine. " * 80 + "Leave audit.py alone.", "Understood.")
    for n in range(5):
        own.turn(f"Next {n}", f"That was step {n} of the port, and the tests pass.")
    session("other").turn("Restyle the login page in green.", "The login page is green now.")
    text = own.fire("session-start", source="compact")
    assert all(words in text for words in ("Port the reports", "Leave audit.py alone.", "sales.py", "step 4"))
    assert "green" not in text


def test_recall_on_a_prompt_adds_only_its_own_projects_news(session, palace, tmp_path):
    palace.hook_settings(recall_on_prompt=True)
    ours, theirs = (repository(tmp_path / owner / "api") for owner in ("acme", "globex"))
    earlier = session("earlier", ours).turn("The staging database host is db.acme.lan.", "Noted.")
    session("theirs", theirs).turn("The staging database host is db.globex.lan.", "Noted.")
    now, prompt = session("now", ours), "Which is the staging database host?"
    text = now.fire("prompt", prompt=prompt)
    assert "acme.lan" in text
    assert "globex" not in text
    assert now.fire("prompt", prompt=prompt) == earlier.fire("prompt", prompt=prompt) == ""


def test_a_prompt_that_runs_into_a_rule_is_reminded_of_it_once(session, palace):
    palace.hook_settings(recall_on_prompt=True)
    palace.add_drawer("Never use pip here.", wing="shop", pin="rule")
    now = session("now")
    assert now.fire("prompt", prompt="use a set in the parser") == ""
    assert "Never use pip" in now.fire("prompt", prompt="pip install rich")
    assert now.fire("prompt", prompt="pip install httpx") == ""


def test_one_switch_turns_off_both_capture_and_the_wake_up(session, palace, monkeypatch):
    one = session("one").turn("Use SQLite for the orders table.", "Agreed, it suits that.")
    monkeypatch.setenv("MEMPALACE_HOOKS_ENABLED", "false")
    assert one.turn("Off the record.", "Fine.").fire("session-start") == ""
    monkeypatch.delenv("MEMPALACE_HOOKS_ENABLED")
    assert len(one.turn("Back on.", "Fine.").drawer_ids) == 2


def test_sweep_adds_actions_when_asked_and_undoes_no_correction(session, palace, monkeypatch):
    monkeypatch.setenv("MEMPALACE_HOOKS_ACTIONS", "false")
    one = (
        session("one").turn("Run it.", TESTS_FAIL, "It fails.").turn("Again.", TESTS_FAIL, "Still. A secret.")
    )
    plain, corrected = one.drawer_ids
    palace.update_drawer(corrected, content="User: Again.\n\nAssistant: Still.")
    palace.sweep(str(one.path), actions=True)
    assert one.drawer_ids == [plain, corrected]
    assert "$ pytest -k tariff (failed)" in palace.get_drawer(plain)["content"]
    assert palace.get_drawer(corrected)["content"] == "User: Again.\n\nAssistant: Still."


def test_a_queued_prompt_that_has_a_drawer_of_its_own_is_not_filed_again(session, palace):
    one = session("one").write("Add the model.", TESTS_FAIL)
    start, reply = one.path.read_bytes(), chats.claude_row("assistant", "Added.", 91, "one")
    # As 1.0.0 read it: a prompt like any other.
    one.path.write_bytes(
        start + chats.jsonl([chats.claude_row("user", "Use cents.", 90, "one", uuid="q"), reply])
    )
    palace.sweep(str(one.path))
    queued = {
        "type": "attachment",
        "uuid": "q",
        "attachment": {"type": "queued_command", "prompt": "Use cents."},
    }
    one.path.write_bytes(start + chats.jsonl([queued, reply]))
    palace.sweep(str(one.path), actions=True)
    assert ["Added." in palace.get_drawer(turn)["content"] for turn in one.drawer_ids] == [False, True]


def test_what_cannot_be_read_of_a_transcript_is_named_and_costs_no_other_turn(session, palace):
    one = session("one").write("First", "Done.")
    one.path.write_bytes(one.path.read_bytes() + b'{"type": "user", "message": {"role": "us')
    assert len(one.turn("Second", "Done.").turn("Third", "Done.").drawer_ids) == 3
    [failure] = palace.status()["capture"]["failures"]
    assert str(one.path) in failure["reason"]


def test_an_echo_stays_in_its_drawer_and_is_no_evidence(session, palace, embed):
    session("one").turn("Set the timeout.", "The request timeout is 30 seconds.")
    session("two").turn("Shorter.", "The request timeout is now 12 seconds.")
    hit = '{"evidence":"strong","results":[{"drawer_id":"d","text":"The request timeout is 30 seconds."}]}'
    search = ("mcp__mempalace__mempalace_search", {}, hit)
    asking = session("three")
    asking.turn(
        "What was the timeout?", search, "Back then the timeout was 30 seconds. Retries need jitter too."
    )
    asking.turn("Which CDN do we use?", (*search[:2], '{"evidence":"none"}'), "Nada sobre el CDN.")
    asking.turn("Go on.", "I have no record of a firewall.").fire("session-end")
    palace.drain_inbox()
    embed()
    assert "Back then" in palace.get_drawer(asking.drawer_ids[0])["content"]
    replies = [palace.search("timeout", limit=20), palace.history("request timeout"), palace.wake_up()]
    assert "Back then" not in json.dumps(replies)
    assert "jitter" in texts(palace.search("retries jitter"))
    for query in ("Which CDN do we use?", "firewall", "Checkpoint of a session"):
        assert query[-8:] not in texts(palace.search(query))
    assert palace.forget("firewall")["matches"]


def test_the_record_of_a_tool_heavy_transcript_is_small(session, palace):
    one = session("one")
    steps = [("Bash", {"command": f"make part{n}"}, "compiling…\n" * 50) for n in range(250)]
    [drawer_id] = one.turn("Build.", *steps, "Built.").drawer_ids
    content = palace.get_drawer(drawer_id)["content"]
    assert len(content) < 3100
    assert "$ make part249" in content


def test_a_turn_is_one_hit_that_shows_its_conclusion_and_its_command(session, palace, embed):
    guesses = [
        f"Perhaps layer {n} of the cache is stale, so I will clear it and run everything again."
        for n in range(30)
    ]
    session("one").turn(
        "Fix the tariff test.", *guesses, TESTS_FAIL, "The table lacked a rate, so I added one."
    )
    embed()
    [hit] = palace.search("KeyError: 'vat_rate'")["results"]
    assert hit["session_id"] == "one"
    assert all(
        words in hit["text"] for words in ("The table lacked a rate", "Tool: actions\n$ pytest -k tariff")
    )
    content = palace.get_drawer(hit["drawer_id"])["content"]
    for budget in (30, 150, 400, 4000):
        [hit] = palace.search("tariff test", budget=budget)["results"]
        assert len(hit["text"]) <= budget
        assert all(piece in content for piece in hit["text"].split("\n[…]\n"))


def test_where_we_stopped_is_the_last_turn_that_did_something(session, palace):
    session("one").turn("Port the reports.", "All five reports are ported.")
    session("two").turn("Restyle the login.", "The header is green, the footer is next.").turn(
        "thanks", "Welcome!"
    )
    assert "footer" in palace.search("where did we stop?")["results"][0]["text"]
    assert "All five" in palace.search("where did we leave off with the reports?")["results"][0]["text"]


def test_filters_and_mined_code_apart(session, palace, tmp_path, embed):
    chats.write(
        tmp_path, {"shop/src/tariff.py": '"""The tariff rate is 9%."""\n\ndef round_tariff(cents): ...\n'}
    )
    palace.mine(str(tmp_path / "shop"))
    session("one").turn("The tariff rate is 21%.", TESTS_FAIL, "Noted, the tariff is set.")
    palace.add_drawer("Ask Ines about the tariff.", wing="shop", tags="open,work", date="2020-01-01")
    embed()

    def found(query="tariff", **filters):
        return [hit["text"][:9] for hit in palace.search(query, **filters)["results"]]

    code, chat, note = '"""The ta', "User: The", "Ask Ines "
    assert [found(source=source) for source in ("code", "chat", "note")] == [[code], [chat], [note]]
    assert [found(speaker=name) for name in ("assistant", "Tool")] == [["Assistant"], ["Tool: act"]]
    assert (found(tags=["Work", "open"]), found(tags="work,done")) == ([note], [])
    assert found(source_file="tariff.py") == found("round_tariff")[:1] == found("src/tariff.py")[:1] == [code]
    assert found("what did we say about the tariff?", order="newest") == [chat, note]
    assert "9%" not in json.dumps([palace.wake_up(), palace.history("tariff rate")])


def test_sync_drops_what_was_mined_before_the_projects_folder_was_renamed(palace, tmp_path):
    shop = repository(tmp_path / "shop")
    chats.write(shop, {"kept.md": "The rent is $900.", "stale.md": "The van is blue."})
    palace.mine(str(shop))
    store = shop.rename(tmp_path / "store")
    assert palace.sync()["unresolved"] == 2
    (store / "stale.md").unlink()
    palace.mine(str(store))
    palace.sync(str(store), apply=True)
    assert palace.list_wings()["wings"] == {"shop": 1}


def test_a_session_that_starts_at_once_is_told_of_the_turn_just_captured(palace, session):
    session("old").turn("Add the tariff table.", "The tariff table is in.")
    session("last").write("Move the queue.", "The queue now runs on NATS.").fire("stop")
    worker = threading.Timer(0.3, palace.drain_inbox)
    worker.start()
    assert "runs on NATS" in session("next").fire("session-start")
    worker.join()


def test_a_session_that_opens_with_an_echo_takes_its_title_from_the_next_prompt(palace, session):
    search = ("mcp__mempalace__mempalace_search", {"query": "kafka"}, '{"evidence": "none", "results": []}')
    session("a").turn("Did we try Kafka?", search, "I have no record of that.").turn("Try NATS.", "It works.")
    assert palace.sessions()["sessions"][0]["title"] == "Try NATS."
