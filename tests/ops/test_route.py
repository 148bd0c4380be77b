"""Every front end takes the one route, and gets the same from a team server as from a local palace."""

import json
import re
import subprocess
import sys
from contextlib import contextmanager

import httpx2
import pytest
from support import DEADLINE
from surface import Watched, tour
from team_support import OWNER, free_port

from mempalace import Palace, PalaceError, environment
from mempalace.errors import NotFoundError, UsageError
from mempalace.hook.entry import respond
from mempalace.ops.registry import operations
from mempalace.ui.app import _run as in_the_viewer


@contextmanager
def served(folder):
    """The URL of a real `mempalace serve`."""
    command = [
        sys.executable,
        "-m",
        "mempalace",
        "serve",
        "--port",
        "0",
        "--token",
        OWNER,
        "--palace",
        folder,
    ]
    variables = environment.variables() | {"MEMPALACE_CONFIG_DIR": str(folder)}
    with subprocess.Popen(command, env=variables, stderr=subprocess.PIPE, text=True) as server:
        try:
            yield re.search(r"http://\S+", server.stderr.readline())[0]
        finally:
            server.terminate()


@pytest.fixture(scope="module")
def team(tmp_path_factory, model):
    with served(tmp_path_factory.mktemp("team")) as url:
        yield url


@pytest.fixture
def joined(team, ctx, monkeypatch):
    """The settings name the team server, and nothing reaches the local palace."""
    monkeypatch.setenv("MEMPALACE_URL", team)
    monkeypatch.setenv("MEMPALACE_TOKEN", OWNER)
    yield
    assert not ctx.db.path.exists()


@pytest.fixture(params=["local", "team"])
def either(request, palace, wing):
    """The configured palace, limited to a wing of this test's own."""
    if request.param == "team":
        request.getfixturevalue("joined")
    with Palace(wings=[wing]) as opened:
        opened.add_drawer("The rent is $900.", wing=wing, date="2025-01-05")
        yield opened


@pytest.fixture
def wing(tmp_path):
    return tmp_path.name


def test_every_operation_that_is_served_gives_the_same_keys(joined, tmp_path, monkeypatch):
    with served(tmp_path / "fresh") as url:
        monkeypatch.setenv("MEMPALACE_URL", url)
        with Palace(tmp_path / "own") as own, Palace() as shared:
            here, there = Watched(own), Watched(shared)
            tour(here)
            tour(there)

    assert here.lines == there.lines
    remote = {name for name, one in operations().items() if not (one.local or one.runs_here)}
    assert {name for name in remote if f"result {name}" not in there.lines} == set()


def test_python_values_arrive_as_they_do_locally(either, wing):
    filed = either.add_drawer("Half \ud83c of a pair.", wing=wing, tags={"odd"})
    drawer = either.get_drawer(filed["drawer_id"])
    assert (drawer["content"], drawer["metadata"]["tags"]) == ("Half \ufffd of a pair.", ["odd"])


def test_errors_keep_their_class_and_exit_code(either, cli):
    with pytest.raises(UsageError, match="garbage"):
        either.search("rent", since="garbage")
    with pytest.raises(NotFoundError):
        either.get_drawer("none")
    with pytest.raises(NotFoundError):
        either.kg_name("Nobody", remove=True)
    assert cli("search", "rent", "--since", "garbage").code == 2
    assert cli("drawer", "get", "none").code == 1
    assert cli("--read-only", "kg", "name", "Ada").code == 1


def test_a_limit_to_no_wing_shows_nothing(either):
    with Palace(wings=[]) as blind:
        assert blind.list_wings() == blind.calendar() == {"wings": {}}


def test_ask_the_viewer_and_hooks_read_the_same_memories(either, wing, cli, tmp_path):
    assert "The rent is $900." in cli("ask", "What is the rent?", "--wing", wing).out
    assert in_the_viewer(either._ctx, "calendar", {}) == {"wings": {wing: {"2025-01-05": 1}}}
    woken = respond("session-start", "claude-code", json.dumps({"cwd": str(tmp_path)}).encode())
    assert "The rent is $900." in woken["hookSpecificOutput"]["additionalContext"]


def test_a_named_palace_is_local(joined, cli, tmp_path):
    assert cli("--palace", tmp_path / "own", "add", "For me alone.", "--wing", "private").code == 0
    with Palace(tmp_path / "own") as own, Palace() as shared:
        assert own.list_wings()["wings"] == {"private": 1}
        assert "private" not in shared.list_wings()["wings"]


def test_what_cannot_run_through_a_server_says_so(joined, team, cli, tmp_path):
    for command in (("mine", tmp_path), ("export", tmp_path / "all.jsonl"), ("audit",), ("reindex",)):
        outcome = cli(*command)
        assert outcome.code == 1 and "cannot run through the team server" in outcome.err
    assert cli("hook", "pause").code == 0
    url, headers = team.replace("mcp", "operations/export"), {"Authorization": f"Bearer {OWNER}"}
    assert httpx2.post(url, json={}, headers=headers, timeout=DEADLINE).status_code == 404


def test_a_server_that_is_away_is_never_replaced_by_the_local_palace(joined, monkeypatch):
    monkeypatch.setenv("MEMPALACE_URL", f"http://127.0.0.1:{free_port()}")
    with Palace() as away, pytest.raises(PalaceError, match="Nothing was sent"):
        away.add_drawer("Hello.", wing="shop")
