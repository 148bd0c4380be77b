import datetime as dt
import json
import re
import shutil
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import anyio
import httpx2
import pytest
from support import DEADLINE, Refused
from team_support import OWNER, over_http, serving

from mempalace.errors import PalaceError, UsageError
from mempalace.ops.registry import operations
from mempalace.records import Draft
from mempalace.remote import MAX_REQUEST_BYTES, Remote

PING = {"jsonrpc": "2.0", "id": 1, "method": "ping"}
HEADERS = {"Authorization": f"Bearer {OWNER}", "Accept": "application/json, text/event-stream"}
NOTE = {"type": "note", "stream": "project/shop", "room": "chat", "from_agent": "ana"}


@pytest.fixture
def url(ctx):
    with serving(ctx, hosts=["memory.example"]) as served:
        yield served


@pytest.fixture(scope="module")
def http():
    with httpx2.Client(timeout=DEADLINE, verify=False) as client:  # plain HTTP: skip loading certificates
        yield client


@pytest.mark.parametrize("mode", ["legacy", "auto"])
async def test_the_sdk_client_files_and_reads(url, mode):
    async with over_http(url, mode=mode) as host:
        filed = await host.call("add_drawer", wing="shop", content="会議は木曜日 → Привет 🌱")
        assert (await host.call("get_drawer", drawer_id=filed["drawer_id"]))[
            "content"
        ] == "会議は木曜日 → Привет 🌱"
        assert "palace" not in await host.call("status")


def test_every_route_but_health_needs_a_token(url, http):
    assert http.get(f"{url}/healthz").json()["status"] == "ok"
    for route in ("mcp", "drafts", "sync/page"):
        for credential in (None, "Bearer", "Bearer wrong", f"Basic {OWNER}"):
            headers = {"Authorization": credential} if credential else {}
            assert http.post(f"{url}/{route}", json=PING, headers=headers).status_code == 401


def test_other_sites_are_kept_out(url, http):
    def status(**headers):
        return http.post(f"{url}/mcp", json=PING, headers=HEADERS | headers).status_code

    assert [status(), status(Host="localhost:1"), status(Host="Memory.Example"), status(Origin=url)] == [
        200
    ] * 4
    assert [status(Host=host) for host in ("other.example", "127.0.0.1.other.example", "[")] == [421] * 3
    assert [status(Origin=origin) for origin in ("null", "https://other.example", "http://localhost:1")] == [
        403
    ] * 3


def test_a_token_is_stored_hashed_and_ends_when_revoked(url, palace, cli, ctx):
    secret = cli("token", "create", "ana", "--json").json["token"]
    Remote(url, secret).call("add_drawer", {"wing": "shop", "content": "Hello."})
    assert palace.list_writes()["writes"][0]["actor"] == "token:ana"
    assert not any(secret.encode() in file.read_bytes() for file in ctx.settings.palace.glob("palace.*"))
    assert secret not in cli("token", "list").out
    assert cli("token", "create", "ana").code == 2
    assert [cli("token", "revoke", "ana").code, cli("token", "revoke", "ana").code] == [0, 1]
    with pytest.raises(PalaceError, match="revoked"):
        Remote(url, secret).call("status", {})


def test_a_wait_hears_nothing_that_came_after_its_token_was_revoked(url, palace, ctx, monkeypatch):
    def meanwhile(seconds):
        palace.token_revoke("ana")
        palace.token_create("ana")
        palace.event_append(**NOTE)

    caller = Remote(url, palace.token_create("ana")["token"])
    monkeypatch.setattr(ctx.resources.closing, "wait", meanwhile)
    with pytest.raises(PalaceError, match="has been revoked"):
        caller.call("event_wait", {})


@pytest.mark.parametrize("words", ["--read-only token create x", "token create x --read-only"])
def test_no_token_is_made_in_a_read_only_palace(cli, palace, words):
    refused = cli(*words.split())
    assert (refused.code, palace.token_list()["tokens"]) == (1, [])
    assert "--access read" in refused.err


async def test_a_read_only_token_changes_nothing(url, cli):
    secret = cli("token", "create", "reader", "--access", "read", "--json").json["token"]
    writers = {name for name, one in operations().items() if one.writes is True and one.tool}
    async with over_http(url, secret) as host:
        assert not writers & (await host.tools()).keys()
        for name in writers:
            with pytest.raises(Refused, match=r"read-only|remote callers"):
                await host.call(name)
    for route in ("drafts", "sync/take_events", "sync/take_artifact"):
        with pytest.raises(PalaceError, match="read-only"):
            Remote(url, secret).post(route, {})


async def test_no_caller_reaches_the_servers_files_or_settings(url, tmp_path, palace):
    (tmp_path / "notes").mkdir()
    (tmp_path / "notes" / "private.md").write_text("Only for this machine.")
    async with over_http(url) as host:
        assert (
            not {"mine", "sync", "import", "export", "hook_settings", "token_create"}
            & (await host.tools()).keys()
        )
        with pytest.raises(Refused, match="remote callers"):
            await host.call("mine", source=str(tmp_path / "notes"))
    assert palace.status()["total_drawers"] == 0


def test_the_largest_artifact_fits_and_a_larger_request_does_not(url, http):
    content = "é" * 2**21
    call = {
        "name": "mempalace_artifact_put",
        "arguments": {"kind": "log", "content": content, "created_by": "a"},
    }
    body = json.dumps(PING | {"method": "tools/call", "params": call})
    headers = HEADERS | {"Content-Type": "application/json"}
    assert not http.post(f"{url}/mcp", content=body, headers=headers).json()["result"]["isError"]
    for route in ("mcp", "drafts"):
        assert (
            http.post(f"{url}/{route}", content=b" " * (MAX_REQUEST_BYTES + 1), headers=headers).status_code
            == 413
        )


def test_a_flood_is_refused_and_spares_other_tokens(ctx, palace, http):
    other = palace.token_create("other")["token"]
    with serving(ctx, rate=1) as url, ThreadPoolExecutor(12) as pool:
        replies = list(pool.map(lambda _: http.post(f"{url}/mcp", json=PING, headers=HEADERS), range(12)))
        assert {reply.status_code for reply in replies} == {200, 429}
        assert Remote(url, other).call("list_wings", {}) == {"wings": {}}


async def test_a_wait_blocks_no_other_call(url):
    async with over_http(url) as host, anyio.create_task_group() as group:
        woken = []

        async def wait():
            woken.append(await host.call("event_wait", stream="project/shop"))

        for _ in range(45):  # more than a default thread pool holds
            group.start_soon(wait)
        await host.call("status")
        assert not woken
        await host.call("event_append", **NOTE)
    assert [result["count"] for result in woken] == [1] * 45


def test_a_laptops_turns_arrive_once(url, palace):
    said_at = dt.datetime(2026, 3, 2, 9, tzinfo=dt.UTC)
    turn = Draft(
        "shop", "> Deploy?\nDone.", dt.date(2026, 3, 2), kind="exchange", said_at=said_at, origin="t:1"
    )
    laptop = Remote(url, palace.token_create("laptop", wings=["shop"])["token"])
    first, again = laptop.file_all([turn]), laptop.file_all([turn])
    assert [first[0]["outcome"], again[0]["outcome"]] == ["added", "already_exists"]
    assert palace.list_rooms()["rooms"] == {"2026-03-02": 1}
    for hopeless in (Draft("vault", "Not its wing."), Draft("shop", " ")):
        with pytest.raises(UsageError):
            laptop.file_all([hopeless])


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ([], "needs a token"),
        (["--token", "t" * 20, "--host", "0.0.0.0"], "in the clear"),
        (["--token", "short", "--host", "0.0.0.0", "--allow-insecure"], "short enough"),
        (["--token", "t", "--tls-cert", "absent.pem"], "absent.pem"),
    ],
)
def test_an_unsafe_start_is_refused(cli, monkeypatch, flags, cause):
    monkeypatch.setattr("mempalace.server.listening.listen", lambda *_: pytest.fail("it went on to listen"))
    refused = cli("serve", *flags)
    assert refused.code and cause in refused.err


@pytest.mark.skipif(
    not shutil.which("openssl") or sys.platform == "win32", reason="needs openssl and SIGTERM"
)
def test_the_real_program_serves_tls_and_stops_during_a_wait(palace, tmp_path, monkeypatch):
    certificate, key = tmp_path / "cert.pem", tmp_path / "key.pem"
    request = "openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=test -addext subjectAltName=IP:127.0.0.1"
    subprocess.run([*request.split(), "-out", certificate, "-keyout", key], check=True, capture_output=True)
    monkeypatch.setenv("MEMPALACE_MCP_HTTP_TOKEN", OWNER)
    flags = ["--transport", "http", "--port", "0", "--tls-cert", certificate, "--tls-key", key]
    command = [sys.executable, "-m", "mempalace.mcp_server", *flags]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server, ThreadPoolExecutor() as pool:
        try:
            remote = Remote(re.search(r"https://\S+", server.stderr.readline())[0], OWNER, DEADLINE)
            with pytest.raises(PalaceError, match="certificate"):
                remote.call("status", {})
            monkeypatch.setenv("SSL_CERT_FILE", str(certificate))
            endless = pool.submit(remote.call, "event_wait", {"type": "never", "timeout_ms": 300_000})
            woken = pool.submit(remote.call, "event_wait", {"type": "note"})
            assert remote.call("event_wait", {"timeout_ms": 500})["timed_out"]
            palace.event_append(**NOTE)  # from another process
            assert woken.result(DEADLINE)["count"] == 1
            server.send_signal(signal.SIGTERM)
            assert server.wait(30) == 0
            assert endless.result(DEADLINE)["timed_out"]
        finally:
            server.kill()
