"""OAuth, request by request, as it arrives from a proxy: over plain HTTP, from one address, with Host rewritten."""

import base64
import hashlib
import re
import subprocess
import sys
import time
from contextlib import closing, contextmanager
from types import SimpleNamespace

import httpx2
import pytest
from support import DEADLINE
from team_support import OWNER, serving

from mempalace.config import load_settings
from mempalace.context import Context
from mempalace.errors import PalaceError, UsageError
from mempalace.masking import mask
from mempalace.remote import Remote
from mempalace.server import guesses
from mempalace.server.oauth import consent, tickets
from mempalace.server.oauth.address import Address
from mempalace.store import grants

PUBLIC = "https://memory.example"
CALLBACK = "https://app.example/callback"
VERIFIER = "v" * 43
CHALLENGE = base64.urlsafe_b64encode(hashlib.sha256(VERIFIER.encode()).digest()).decode().rstrip("=")


class App:
    """A client, and the browser of the person who connects it."""

    def __init__(self, http):
        self.http = http
        registered = self.register()
        self.info = registered.json() if registered.is_success else None

    def register(self, **changes):
        wanted = {"client_name": "My App", "redirect_uris": [CALLBACK], "token_endpoint_auth_method": "none"}
        return self.http.post("/register", json=wanted | changes)

    def page(self, form=None, origin=PUBLIC, **changes):
        query = {"client_id": self.info["client_id"], "response_type": "code", "code_challenge": CHALLENGE}
        query |= {"redirect_uri": CALLBACK, "state": "a&b", "resource": f"{PUBLIC}/mcp", **changes}
        if form is None:
            return self.http.get("/authorize", params=query)
        return self.http.post("/authorize", params=query, data=form, headers={"Origin": origin})

    def ticket(self, token=OWNER, **changes):
        return re.search(r'name="ticket" value="(.*?)"', self.page({"token": token}, **changes).text)[1]

    def code(self, token=OWNER, wing="shop", access="write", **changes):
        back = self.page({"ticket": self.ticket(token, **changes), "wing": wing, "access": access}, **changes)
        answer = httpx2.URL(back.headers["location"]).params
        assert (back.status_code, answer["state"], answer["iss"]) == (303, "a&b", PUBLIC)
        return answer["code"]

    def post(self, path, **form):
        return self.http.post(path, data={"client_id": self.info["client_id"], **form})

    def exchange(self, code, **changes):
        form = {"grant_type": "authorization_code", "code_verifier": VERIFIER, "redirect_uri": CALLBACK}
        return self.post("/token", code=code, **form | changes)

    def connect(self, *arguments, **choices):
        return self.exchange(self.code(*arguments, **choices)).json()

    def refresh(self, pair, **more):
        return self.post("/token", grant_type="refresh_token", refresh_token=pair["refresh_token"], **more)

    def ping(self, secret, path="/mcp", **headers):
        headers |= {
            "Authorization": f"Bearer {secret}".strip(),
            "Accept": "application/json, text/event-stream",
        }
        return self.http.post(path, json={"jsonrpc": "2.0", "id": 1, "method": "ping"}, headers=headers)

    def works(self, pair):
        return {200: True, 401: False}[self.ping(pair["access_token"]).status_code]

    def call(self, pair, tool, **arguments):
        return Remote(str(self.http.base_url), pair["access_token"]).call(tool, arguments)


@contextmanager
def proxied(ctx, oauth=PUBLIC, **options):
    with (
        serving(ctx, oauth=oauth, **options) as url,
        httpx2.Client(base_url=url, timeout=DEADLINE, verify=False) as http,  # skip loading certificates
    ):
        yield App(http)


@pytest.fixture
def app(ctx, palace):
    palace.add_drawer(wing="shop", content="The till closes at six.")
    palace.add_drawer(wing="clinic", content="The scan is on Friday.")
    with proxied(ctx) as connected:
        yield connected


def error_of(reply):
    return reply.status_code, reply.json()["error"]


def listed(palace):
    return {token["name"]: (token["wings"], token["read_only"]) for token in palace.token_list()["tokens"]}


def later(monkeypatch, seconds):
    now = time.time
    monkeypatch.setattr(time, "time", lambda: now() + seconds)


def test_discovery_names_the_public_address_whatever_the_request_says(app):
    pointer = f'resource_metadata="{PUBLIC}/.well-known/oauth-protected-resource/mcp"'
    assert app.ping("").headers["www-authenticate"] == f"Bearer {pointer}"
    assert app.ping("wrong").headers["www-authenticate"] == f'Bearer error="invalid_token", {pointer}'
    resource = app.http.get("/.well-known/oauth-protected-resource/mcp").json()
    assert (resource["resource"], resource["authorization_servers"]) == (f"{PUBLIC}/mcp", [PUBLIC])
    forwarded = {"X-Forwarded-Host": "other.example"}
    server = app.http.get("/.well-known/oauth-authorization-server", headers=forwarded).json()
    assert (server["issuer"], server["token_endpoint"]) == (PUBLIC, f"{PUBLIC}/token")
    assert server["code_challenge_methods_supported"] == ["S256"]
    assert "client_id_metadata_document_supported" not in server
    for headers in ({"Host": "memory.example"}, {"Origin": PUBLIC}, {"Origin": "https://claude.ai"}):
        assert app.ping(OWNER, **headers).status_code == 200
    assert app.ping(OWNER, Host="other.example").status_code == 421
    assert app.ping(OWNER, Origin="https://app.example").status_code == 403


def test_registering_stores_nothing_and_refuses_unsafe_addresses(app, ctx):
    before = ctx.resources.reader.value("PRAGMA data_version"), ctx.db.value("PRAGMA page_count")
    assert len({app.register(client_name="x" * 5000).json()["client_id"] for _ in range(20)}) == 20
    assert (ctx.resources.reader.value("PRAGMA data_version"), ctx.db.value("PRAGMA page_count")) == before
    unsafe = ["javascript:alert(1)", "http://app.example/", "https://claude.ai@app.example/", f"{CALLBACK}#"]
    for address in [*unsafe, CALLBACK + "x" * 2000]:
        assert error_of(app.register(redirect_uris=[CALLBACK, address])) == (400, "invalid_redirect_uri")
    assert app.register(client_name="x" * 70_000).status_code == 413
    forged = base64.urlsafe_b64encode(
        b'{"name":"","to":["javascript:alert(1)"],"key":null,"salt":""}'
    ).decode()
    assert app.page(client_id=forged, redirect_uri="javascript:alert(1)").status_code == 400


def test_a_bad_request_is_shown_and_never_redirected(app):
    faults = {
        "redirect_uri": ["https://other.example/callback", f"{CALLBACK}/more", f"{CALLBACK}?to=x"],
        "resource": ["https://other.example/mcp", f"{PUBLIC}:8443/mcp", f"{PUBLIC}/other", "memory"],
        "client_id": ["", "é", "https://app.example/client.json"],
        "code_challenge": ["", "short"],
        "code_challenge_method": ["plain"],
        "response_type": ["token"],
    }
    for name, values in faults.items():
        for value in values:
            for form in (None, {"token": OWNER}, {"refuse": ""}):
                assert app.page(form, **{name: value}).status_code == 400, (name, value)
    for resource in (PUBLIC, "HTTPS://Memory.Example:443/mcp/", f"{PUBLIC}/mcp?tools=core", ""):
        assert app.page(resource=resource).status_code == 200
    assert "error=access_denied" in app.page({"refuse": ""}).headers["location"]
    app.info = app.register(redirect_uris=["http://localhost:1/back"]).json()
    assert app.page(redirect_uri="http://localhost:2/back").status_code == 200
    assert app.page(redirect_uri="http://localhost:2/other").status_code == 400


def test_consent_cannot_be_forged(app, monkeypatch):
    for form in (None, {"token": "wrong"}, {"token": ""}, {"ticket": "made-up", "every": "on"}):
        page = app.page(form)
        assert "location" not in page.headers
        assert not re.search("shop|clinic", page.text)
    assert OWNER not in app.page({"token": f" {OWNER}\n"}).text
    for origin, status in (("https://app.example", 403), ("null", 403), ("https://claude.ai", 400)):
        assert app.page({"ticket": app.ticket(), "every": "on"}, origin).status_code == status
    assert app.page({"ticket": app.ticket(state="another"), "every": "on"}).status_code == 400
    for unclear in ({}, {"every": "on", "wing": "shop"}, {"wing": "x" * 200}):
        assert app.page({"ticket": app.ticket(), **unclear}).status_code == 400
    form = {"ticket": app.ticket(), "every": "on"}
    assert [app.page(form).status_code, app.page(form).status_code] == [303, 400]
    form["ticket"] = app.ticket()
    later(monkeypatch, tickets.SECONDS)
    assert app.page(form).status_code == 400


def test_a_code_serves_once_for_its_own_client_verifier_address_and_server(app, palace, monkeypatch):
    code = app.code()
    assert error_of(app.exchange(code, code_verifier="w" * 43)) == (400, "invalid_grant")
    assert error_of(app.exchange(code)) == (400, "invalid_grant")
    assert error_of(app.exchange(app.code(), redirect_uri=f"{CALLBACK}2")) == (400, "invalid_request")
    assert error_of(app.exchange(app.code(), resource="https://other.example/mcp")) == (400, "invalid_target")
    assert error_of(App(app.http).exchange(app.code())) == (400, "invalid_grant")
    assert listed(palace) == {}

    code = app.code()
    pair = app.exchange(code).json()
    assert app.works(pair)
    assert error_of(app.exchange(code)) == (400, "invalid_grant")
    assert not app.works(pair)

    code = app.code()
    later(monkeypatch, tickets.SECONDS)
    assert error_of(app.exchange(code)) == (400, "invalid_grant")


def test_a_client_with_a_secret_must_give_it(app):
    app.info = app.register(token_endpoint_auth_method="client_secret_basic").json()
    code, secret = app.code(), app.info["client_secret"]
    assert secret not in str(base64.urlsafe_b64decode(app.info["client_id"] + "=="))
    assert [app.exchange(code).status_code, app.exchange(code, client_secret="wrong").status_code] == [
        401,
        401,
    ]
    pair = app.exchange(code, client_secret=secret).json()
    form = {"grant_type": "refresh_token", "refresh_token": pair["refresh_token"]}
    assert app.works(app.http.post("/token", data=form, auth=(app.info["client_id"], secret)).json())


def test_tokens_expire_and_rotate_and_a_replay_ends_them(app, palace, monkeypatch):
    first, idle = app.connect(scope="offline_access"), app.connect()
    later(monkeypatch, grants.ACCESS_SECONDS)
    assert not app.works(first)
    assert error_of(App(app.http).refresh(first)) == (400, "invalid_grant")
    second = app.refresh(first, scope="offline_access").json()
    third = app.refresh(second).json()
    assert [app.works(second), app.works(third)] == [False, True]
    assert app.ping(third["refresh_token"]).status_code == 401
    assert error_of(app.refresh(first)) == (400, "invalid_grant")
    assert (app.works(third), app.refresh(third).status_code) == (False, 400)

    later(monkeypatch, grants.REFRESH_SECONDS)
    assert error_of(app.refresh(idle)) == (400, "invalid_grant")
    app.connect(wing="clinic")
    assert listed(palace) == {"my-app": (["clinic"], False)}


def test_a_grant_is_a_token_that_either_side_can_end(app, palace, cli, ctx):
    pair = app.connect()
    assert "read and write shop (for app.example, approved by --token)" in " ".join(
        cli("token", "list").out.split()
    )
    app.call(pair, "add_drawer", wing="shop", content="Hello.")
    assert palace.list_writes()["writes"][0]["actor"] == "token:my-app"
    assert app.ping(pair["access_token"], "/sync/page").status_code == 401
    stored = b"".join(file.read_bytes() for file in ctx.settings.palace.glob("palace.*"))
    for secret in (pair["access_token"], pair["refresh_token"]):
        assert not any(part.encode() in stored for part in (secret[4:40], secret[-36:]))
        assert secret[-20:] not in str(mask(secret))
    palace.rename_wing("shop", "store")
    assert list(app.call(pair, "list_wings")["wings"]) == ["store"]
    assert cli("token", "revoke", "my-app").code == 0
    assert (app.works(pair), error_of(app.refresh(pair))) == (False, (400, "invalid_grant"))

    for kind in ("access_token", "refresh_token"):
        pair = app.connect()
        App(app.http).post("/revoke", token=pair[kind])
        assert app.works(pair)
        assert app.post("/revoke", token=pair[kind]).status_code == 200
        assert (app.works(pair), app.refresh(pair).status_code, listed(palace)) == (False, 400, {})


def test_a_token_passes_on_no_more_than_it_has_and_takes_it_along(app, palace):
    ana = palace.token_create("ana", wings=["shop", "garden"], access="read")["token"]
    page = app.page({"token": ana}).text
    assert re.findall(r'name="(?:wing|every|access)" value="(\w+)"', page) == ["shop", "garden", "read"]
    for choice in ({"wing": "clinic"}, {"every": "on"}):
        assert "location" not in app.page({"ticket": app.ticket(ana), **choice}).headers
    pair, unused, signed_in = app.connect(ana, access="write"), app.code(ana), app.ticket(ana)
    assert listed(palace)["my-app"] == (["shop"], True)
    with pytest.raises(PalaceError, match="read-only"):
        app.call(pair, "add_drawer", wing="shop", content="Hello.")
    assert "ticket" not in app.page({"token": pair["access_token"]}).text
    assert palace.token_revoke("ana")["also_revoked"] == ["my-app"]
    assert (app.works(pair), error_of(app.exchange(unused))) == (False, (400, "invalid_grant"))
    assert not re.search("shop|ticket", app.page({"ticket": signed_in}).text)


def test_an_app_cannot_pass_for_a_person(app, palace):
    def pinned_by(secret, wing):
        caller = Remote(str(app.http.base_url), secret, is_person=True)
        [drawer] = palace.list_drawers(wing=wing)["drawers"]
        pin = {"drawer_id": drawer["drawer_id"], "quote": drawer["content_preview"], "kind": "fact"}
        return caller.call("pin", pin)["by"]

    assert [pinned_by(app.connect()["access_token"], "shop"), pinned_by(OWNER, "clinic")] == [
        "agent",
        "person",
    ]


def test_a_token_approves_only_so_many(app, palace, monkeypatch):
    monkeypatch.setattr(consent, "_MOST_GRANTS", 1)
    app.connect()
    assert app.page({"token": OWNER}).status_code == 409
    assert app.works(app.connect(palace.token_create("ana")["token"]))
    later(monkeypatch, grants.REFRESH_SECONDS + 1)
    assert app.works(app.connect())


def test_grants_outlive_a_restart_and_a_restore_and_open_no_other_server(app, ctx, palace, tmp_path):
    kept, ended = app.connect(), app.connect()
    palace.backup(tmp_path / "backup")
    palace.token_revoke("my-app-2")
    kept = app.refresh(kept).json()
    palace.restore(tmp_path / "backup", replace=True)
    with proxied(ctx, "https://other.example") as elsewhere, proxied(ctx, None) as off, proxied(ctx) as again:
        elsewhere.info = again.info = app.info
        assert [one.works(kept) for one in (elsewhere, off, again)] == [False, False, True]
        assert [elsewhere.refresh(kept).status_code, again.refresh(kept).status_code] == [400, 200]
        assert not again.works(ended)


def test_a_read_only_server_grants_reading(palace):
    palace.add_drawer(wing="shop", content="The till closes at six.")
    with closing(Context.open(load_settings(read_only=True), "http", ["shop"])) as ctx, proxied(ctx) as app:
        assert not re.search('value="write"|name="every"', app.page({"token": OWNER}).text)
        assert app.works(app.refresh(app.connect(access="write")).json())
    assert listed(palace) == {"my-app": (["shop"], True)}


def test_guessing_is_limited_for_all_at_once_and_locks_no_stored_token_out(app, palace, monkeypatch):
    ana, stale, ended = palace.token_create("ana")["token"], app.connect(), app.connect()
    palace.token_revoke("my-app-2")
    later(monkeypatch, grants.ACCESS_SECONDS)
    assert {app.ping("the same").status_code for _ in range(guesses.MOST + 1)} == {401}
    statuses = [app.page({"token": f"guess {number}"}).status_code for number in range(guesses.MOST)]
    assert statuses == [400] * (guesses.MOST - 1) + [429]
    refused = app.ping("another", **{"X-Forwarded-For": "127.0.0.2"})
    assert (refused.status_code, refused.headers["retry-after"]) == (429, "60")
    # It is short, so the right guess must look like a wrong one.
    assert [app.ping(OWNER).status_code, app.page({"token": OWNER}).status_code] == [429, 429]
    statuses = [app.exchange(f"guess {number}").status_code for number in range(guesses.MOST + 1)]
    assert statuses == [400] * guesses.MOST + [429]

    assert [app.ping("").status_code, app.ping(ana).status_code] == [401, 200]
    assert not app.works(ended)  # only a 401 makes an app sign in again
    assert [app.works(stale), app.works(app.refresh(stale).json()), app.works(app.connect(ana))] == [0, 1, 1]
    monkeypatch.setattr(guesses, "time", SimpleNamespace(monotonic=lambda: time.monotonic() + 60))
    assert app.ping(OWNER).status_code == 200


@pytest.mark.parametrize(("oauth", "token", "last"), [(PUBLIC, "k" * 32, 429), (None, OWNER, 401)])
def test_guessing_does_not_pause_a_long_token_or_a_server_without_oauth(ctx, oauth, token, last):
    with proxied(ctx, oauth, token=token) as app:
        assert [app.ping(number).status_code for number in range(guesses.MOST + 1)][-1] == last
        assert app.ping(token).status_code == 200


def test_it_is_off_and_not_loaded_unless_configured(ctx):
    with proxied(ctx, None) as app:
        assert app.register().status_code == 404
        assert app.ping("").headers["www-authenticate"] == "Bearer"
    script = "import sys, mempalace.server.stdio, mempalace.server.http; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout
    assert "mempalace.server.http" in loaded
    assert "mempalace.server.oauth" not in loaded


def test_the_server_opens_only_with_a_sound_address_and_token(app, cli):
    assert Address.read("https://Memory.Example:443/mcp/") == (PUBLIC, "memory.example")
    assert Address.read("http://[::1]:8765").origin == "http://[::1]:8765"
    for address in ("memory.example", "memory.example:8765", "http://memory.example", f"{PUBLIC}/palace"):
        with pytest.raises(UsageError, match="https://"):
            Address.read(address)
    app.connect()
    assert "needs a token" in cli("serve", "--oauth-url", PUBLIC).err
    assert "short enough to guess" in cli("serve", "--oauth-url", PUBLIC, "--token", "short").err
