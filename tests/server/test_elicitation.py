import json
from contextlib import ExitStack, asynccontextmanager
from dataclasses import replace

import httpx2
import mcp.types as types
import pytest
from mcp import Client
from mcp.client.streamable_http import streamable_http_client
from support import DEADLINE, Host, Refused
from team_support import OWNER, serving

from mempalace.remote import Remote
from mempalace.server.app import build_server
from mempalace.upkeep.backups import clearing

YES = types.ElicitResult(action="accept", content={"erase": True})
MODES = ["legacy", "auto"]


def asking(ctx, **more):
    return replace(ctx, settings=ctx.settings.model_copy(update={"confirm_forget": True, **more}))


class Person:
    def __init__(self, answer=YES, meanwhile=lambda: None):
        self.answer, self.meanwhile, self.questions = answer, meanwhile, []

    async def __call__(self, _, question):
        self.questions.append(question.message)
        self.meanwhile()
        return self.answer


@pytest.fixture
def secret(palace):
    return palace.add_drawer(wing="home", content="The code is heron-7741.\x1b[2J")["drawer_id"]


@pytest.fixture
def reach(ctx):
    """A host on a server that wants a person, by one of the ways that there are to it."""

    @asynccontextmanager
    async def connected(way, mode, person):
        with ExitStack() as stack:
            caller = asking(ctx)
            if way != "stdio":
                url = stack.enter_context(serving(ctx if way == "bridge that asks" else caller))
                caller = replace(asking(ctx, token=OWNER, confirm_forget=way == "bridge that asks"), url=url)
            async with httpx2.AsyncClient(headers={"Authorization": f"Bearer {OWNER}"}, verify=False) as http:
                server = build_server(lambda request: caller, core_only=True)
                if way == "http":
                    server = streamable_http_client(f"{url}/mcp", http_client=http)
                async with Client(
                    server, mode=mode, elicitation_callback=person, read_timeout_seconds=DEADLINE
                ) as client:
                    yield Host(client)

    return connected


@pytest.mark.parametrize(
    ("way", "mode"),
    [
        ("stdio", "legacy"),
        ("stdio", "auto"),
        ("http", "auto"),
        ("bridge", "legacy"),
        ("bridge that asks", "auto"),
    ],
)
async def test_it_erases_once_the_person_agrees(palace, reach, secret, monkeypatch, way, mode):
    person, clearings = Person(), []
    monkeypatch.setattr(clearing, "schedule", lambda ctx, at_once: clearings.append(at_once))
    async with reach(way, mode, person) as host:
        await host.call("forget", query="heron-7741")
        assert person.questions == []
        assert (await host.call("forget", query="heron-7741", dry_run=False))["forgotten"] == 1
    [question] = person.questions
    assert "1 drawer" in question and "heron-7741" in question and "\x1b" not in question
    assert (palace.status()["total_drawers"], clearings) == (0, [True])


@pytest.mark.parametrize("mode", MODES)
async def test_anything_but_a_yes_to_what_was_shown_erases_nothing(palace, reach, secret, mode):
    person = Person()
    async with reach("stdio", mode, person) as host:
        for action, content in (
            ("decline", None),
            ("cancel", None),
            ("accept", {}),
            ("accept", {"erase": False}),
        ):
            person.answer = types.ElicitResult(action=action, content=content)
            with pytest.raises(Refused, match="did not agree"):
                await host.call("forget", query="heron-7741", dry_run=False)
        person.answer, person.meanwhile = YES, lambda: palace.add_drawer(wing="work", content="heron-7741")
        with pytest.raises(Refused, match="has changed"):
            await host.call("forget", query="heron-7741", dry_run=False)
        assert (await host.call("forget", query="nothing like it", dry_run=False))["forgotten"] == 0
    assert (len(person.questions), palace.status()["total_drawers"]) == (5, 2)


@pytest.mark.parametrize(
    ("way", "mode", "person"),
    [
        ("stdio", "legacy", None),
        ("stdio", "auto", None),
        ("bridge", "legacy", None),
        ("http", "legacy", Person()),
    ],
)
async def test_where_no_one_can_be_asked_it_says_where_to_go(palace, reach, secret, way, mode, person):
    async with reach(way, mode, person) as host:
        with pytest.raises(Refused, match="mempalace ui"):
            await host.call("forget", query="heron-7741", dry_run=False)
    assert palace.get_drawer(secret)


async def test_a_team_server_whose_preview_has_no_token_is_asked_for_once(palace, reach, secret, monkeypatch):
    call = Remote.call

    def as_in_1_0(*arguments):
        return {key: value for key, value in call(*arguments).items() if key != "token"}

    monkeypatch.setattr(Remote, "call", as_in_1_0)
    async with reach("bridge that asks", "auto", person := Person()) as host:
        assert (await host.call("forget", query="heron-7741", dry_run=False))["forgotten"] == 1
    assert len(person.questions) == 1


def test_an_agents_shell_is_no_way_round(cli, palace, secret, monkeypatch):
    monkeypatch.setenv("MEMPALACE_CONFIRM_FORGET", "true")
    refused = cli("forget", "heron-7741", "--no-dry-run", "--json")
    assert (refused.code, "confirm_forget" in json.loads(refused.out)["error"]) == (1, True)
    monkeypatch.setattr("mempalace.cli.terminal.is_attended", lambda: True)
    assert cli("forget", "heron-7741", "--no-dry-run").out.startswith("Erased 1 drawer.")
