import json
import re
import signal
import socket
import subprocess
import sys
from functools import partial
from pathlib import Path

import httpx2
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import DEADLINE
from team_support import OWNER, serving

import mempalace.ui
from mempalace.inbox import Inbox
from mempalace.language.terms import terms
from mempalace.ops.registry import operations
from mempalace.store.scope import Scope
from mempalace.ui.app import OFFERED
from mempalace.ui.marks import marked

STATIC = Path(mempalace.ui.__file__).with_name("static")
RELEASED = """calendar find_tunnels forget get_drawer get_drawers history kg_timeline list_drawers list_hallways
    list_tunnels search status task_list update_drawer"""


def client(address):
    base, token = address.split("#token=")
    headers = {"Authorization": f"Bearer {token}"}
    return httpx2.Client(base_url=base, headers=headers, timeout=DEADLINE, trust_env=False, verify=False)


@pytest.fixture
def drawer_id(palace):
    return palace.add_drawer(wing="home", content="The door code is 4471.", date="2026-03-02")["drawer_id"]


def test_only_its_own_page_with_the_token_is_answered(serve, palace, drawer_id):
    edit = {"drawer_id": drawer_id, "content": "Changed."}
    with client(serve()) as page:
        token, port = page.headers["authorization"], page.base_url.port
        for headers, status in (
            ({"Authorization": ""}, 401),
            ({"Authorization": token[:-1]}, 401),
            ({"Authorization": b"Bearer \xe9"}, 401),
            ({"Authorization": "", "Cookie": f"token={token.split()[1]}"}, 401),
            ({"Host": f"notes.example:{port}"}, 421),
            ({"Origin": "https://notes.example"}, 403),
            ({"Origin": f"http://127.0.0.1:{port + 1}"}, 403),
            ({"Origin": "null"}, 403),
        ):
            reply = page.post("api/update_drawer", json=edit, headers=headers)
            assert (reply.status_code, reply.json()["success"]) == (status, False), headers
            assert "default-src 'none'" in reply.headers["content-security-policy"]
        assert page.get("api/update_drawer", params=edit).is_client_error
        assert "revisions" not in palace.get_drawer(drawer_id)
        assert page.post(
            "api/update_drawer", json=edit, headers={"Origin": f"http://127.0.0.1:{port}"}
        ).is_success
    assert palace.list_writes()["writes"][0]["actor"] == "viewer"


def test_it_offers_what_the_pages_call_and_nothing_local(serve, drawer_id):
    scripts = "".join(path.read_text("utf-8") for path in STATIC.rglob("*.js"))
    assert set(re.findall(r'\bcall\("(\w+)"', scripts)) == OFFERED
    assert OFFERED.issuperset(RELEASED.split())
    assert not [name for name in OFFERED if name != "this_machine" and operations()[name].local]
    with client(serve()) as page:
        for name in ("delete_drawers", "mine", "nonsense"):
            assert page.post(f"api/{name}", json={"drawer_id": drawer_id}).status_code == 404
        assert page.get("%2e%2e/app.py").status_code == 404


def test_bad_requests_are_explained(serve):
    with client(serve()) as page:
        for body, words in (
            (b"{", "not a JSON object"),
            (b"[]", "not a JSON object"),
            (b"[" * 100_000, "not a JSON object"),
            (b" " * 8_000_001, "too large"),
            (b'{"qeury": "x"}', "Unknown argument"),
        ):
            reply = page.post("api/search", content=body)
            assert reply.status_code == 400
            assert words in reply.json()["error"]


@pytest.fixture
def changes(palace, drawer_id):
    """For each route that writes, a call that would change the wing "home"."""
    todo = palace.add_drawer("Oil the gate.", wing="home", room="yard", pin="todo")
    tunnel = palace.create_tunnel("home", "yard", "home", "2026-03-02")
    run = palace.tidy(batch=palace.tidy()["batch"])["run"]
    calls = {
        "add_drawer": {"wing": "home", "content": "New."},
        "update_drawer": {"drawer_id": drawer_id, "content": "The door code has changed."},
        "pin": {"drawer_id": drawer_id, "quote": "The door code", "kind": "fact"},
        "mark_unrelated": {"drawer_id": drawer_id, "other_drawer_id": todo["drawer_id"]},
        **dict.fromkeys(("confirm_pin", "finish_todo", "unpin"), {"pin_id": todo["pin_id"]}),  # noqa: RUF024
        "undo_tidy": {"run": run},
        "delete_tunnel": {"tunnel_id": tunnel["id"]},
        "delete_drawer": {"drawer_id": todo["drawer_id"]},
        "forget": {"drawer_ids": [drawer_id], "dry_run": False},
    }
    assert calls.keys() == {name for name, one in operations().items() if one.writes and name in OFFERED}
    return calls


@pytest.fixture(params=["local", "team"])
def view(request, serve, ctx):
    """Start a viewer, on the palace itself or through a team server."""
    if request.param == "local":
        yield serve
        return
    with serving(ctx) as url:
        yield partial(serve, url=f"{url}/mcp", settings=ctx.settings.model_copy(update={"token": OWNER}))


def test_read_only_and_other_wings_refuse_every_change(view, palace, changes, records):
    before = records(palace), palace.list_tidy_runs()
    with client(view(read_only=True)) as reader, client(view(scope=Scope().within(["work"]))) as outsider:
        for name, arguments in changes.items():
            assert "read-only" in reader.post(f"api/{name}", json=arguments).json()["error"], name
            outsider.post(f"api/{name}", json=arguments)
    assert (records(palace), palace.list_tidy_runs()) == before
    with client(view()) as owner:
        for name, arguments in changes.items():
            assert owner.post(f"api/{name}", json=arguments).is_success, name


def test_no_route_shows_another_wing(view, ctx, drawer_id, changes):
    Inbox(ctx.settings.palace).note_failure("codex", "The gate is shut.")
    asked = {
        "search": {"query": "code"},
        "history": {"topic": "code"},
        "get_drawer": {"drawer_id": drawer_id},
        "get_drawers": {"drawer_ids": [drawer_id]},
    }

    def seen(address):
        with client(address) as page:
            replies = {
                name: page.post(f"api/{name}", json=asked.get(name, {})) for name in OFFERED - {*changes}
            }
        assert {name for name, reply in replies.items() if not reply.is_success} <= {"get_drawer"}
        telling = r'4471|gate|"home"|"drawer_ids":\["|tidy_[0-9a-f]|"backups"'
        return {name for name, reply in replies.items() if re.search(telling, reply.text)}

    assert seen(view(scope=Scope().within(["work"]))) == set()
    assert seen(view()) >= {"agenda", "list_drawer_ids", "list_pins", "list_tidy_runs", "this_machine"}


def test_the_command_serves_only_its_wings_until_it_is_stopped(palace, drawer_id):
    for room in ("plans", "money"):
        palace.add_drawer(wing="Work", room=room, content="The desk moves.", date="2026-03-03")
    command = [sys.executable, "-m", "mempalace", "ui", "--no-browser", "--read-only", "--wings", "work"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as viewer:
        try:
            with client(viewer.stdout.readline().split()[-1]) as page:
                assert page.base_url.host == "127.0.0.1"
                assert page.post("api/calendar", json={}).json() == {"wings": {"Work": {"2026-03-03": 2}}}
                assert page.post("api/get_drawer", json={"drawer_id": drawer_id}).status_code == 404
                assert "home" not in json.dumps(page.post("api/status", json={}).json()["wings"])
            viewer.send_signal(signal.SIGTERM)
            assert viewer.wait(DEADLINE) == 0 or sys.platform == "win32"
        finally:
            viewer.kill()


def test_a_port_in_use_and_a_misspelt_wing_are_explained(cli, drawer_id):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        outcome = cli("ui", "--no-browser", "--port", taken.getsockname()[1], "--wings", "hoem")
    assert outcome.code == 1
    assert "--port" in outcome.err
    assert "Did you mean 'home'?" in outcome.err


@pytest.mark.parametrize(
    ("text", "query", "matches"),
    [
        ("She bought the ovens, and an oven glove.", "buy oven", ["bought", "ovens", "oven"]),
        ("🌱 The Café budget’s now $12,500.", "cafe budget 12500", ["Café budget", "12,500"]),
        ("下周三更换仓库的门锁", "门锁", ["门锁"]),
        ("Nothing here.", "oven", []),
    ],
)
def test_matches_are_marked_as_search_reads_them(text, query, matches):
    assert marked(text, terms(query))[1::2] == matches


_TEXT = st.text("oven Café12,.-_门锁。🌱\n")


@given(_TEXT, _TEXT)
def test_marking_keeps_the_text(text, more):
    assert "".join(marked(text + more, terms(text))) == text + more
