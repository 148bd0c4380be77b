import datetime as dt
import json
import re
import subprocess
import sys
import tomllib
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from itertools import pairwise
from pathlib import Path

import chats
import pytest
from mcp import Client, StdioServerParameters
from support import Host, Refused

from mempalace import Palace, environment
from mempalace.config import save_settings
from mempalace.errors import NotFoundError, PalaceError, UsageError
from mempalace.events import launching
from mempalace.events.workspace import changed_since, snapshot
from mempalace.records import timestamp
from mempalace.store import events, tasks

GOAL = "Fix the $(touch owned) rounding; bug"


def create(palace, **fields):
    usual = {"project": "Shop API", "from_agent": "ana", "goal": GOAL, "done": "Totals match."}
    return palace.task_create(**usual | fields)["task"]


def state(palace):
    (task,) = palace.task_list()["tasks"]
    return task["status"], task["claimed_by"]


def test_a_task_from_request_to_drawer(palace, ctx):
    task_id = create(palace)["correlation_id"]
    assert [task.goal for task in tasks.open_tasks(ctx.db, ctx.scope, 5)] == [GOAL]
    claimed = palace.task_claim(task_id, agent="bo")["task"]
    assert state(palace) == ("claimed", "bo") and not tasks.open_tasks(ctx.db, ctx.scope, 5)
    assert palace.status()["total_drawers"] == 0

    patch = palace.patch_submit(
        content="+round\n",
        from_agent="bo",
        stream=claimed["stream"],
        correlation_id=task_id,
        body="Half-even.",
    )
    assert state(palace) == ("ready", "bo")
    palace.event_ack(patch["event"]["id"], from_agent="ana", status="applied", body="Merged as 4f2a.")
    (drawer,) = palace.list_drawers(wing="shop-api")["drawers"]
    outcome = palace.get_drawer(drawer["drawer_id"])["content"]
    assert all(
        words in outcome for words in (GOAL, "is applied", "Half-even.", "4f2a", patch["artifact"]["id"])
    )
    with pytest.raises(PalaceError, match="already applied"):
        palace.task_claim(task_id, agent="cy")


def test_each_task_goes_to_one_of_the_racers(palace):
    ids = [create(palace)["correlation_id"] for _ in range(12)]

    def race(agent):
        won = []
        with Palace() as own:  # its own connections, as another process would have
            for task_id in ids:
                try:
                    won.append(own.task_claim(task_id, agent=agent)["task"]["task_id"])
                except PalaceError as error:
                    assert "is claimed by" in error.message
        return won

    with ThreadPoolExecutor(4) as pool:
        assert sorted(one for won in pool.map(race, "abcd") for one in won) == sorted(ids)


def test_a_lease_runs_out_unless_it_is_renewed(palace, monkeypatch):
    def move_clock(seconds):
        now = dt.datetime.now(dt.UTC) + dt.timedelta(seconds=seconds)
        for module in ("mempalace.store.tasks", "mempalace.events.log"):
            monkeypatch.setattr(f"{module}.timestamp", lambda moment=None: timestamp(moment or now))

    request = create(palace)
    task_id = request["correlation_id"]
    assert not palace.task_claim(task_id, agent="bo", lease_seconds=600)["renewed"]
    move_clock(500)
    assert palace.task_claim(task_id, agent="bo", lease_seconds=600)["renewed"]
    move_clock(1000)
    assert state(palace) == ("claimed", "bo")
    move_clock(2000)
    assert state(palace) == ("open", None) and palace.task_list(status="open")["count"] == 1
    palace.task_claim(task_id, agent="cy")
    late = palace.event_ack(request["id"], from_agent="bo", status="failed")
    assert "cy holds the task" in late["hint"] and state(palace) == ("claimed", "cy")


def test_an_ack_as_claimed_is_exclusive_too_and_the_requester_may_call_it_off(palace):
    request = create(palace)
    palace.event_ack(request["id"], from_agent="bo", status="claimed")
    for rival in ("cy", "ana"):
        with pytest.raises(PalaceError, match="claimed by bo"):
            palace.event_ack(request["id"], from_agent=rival, status="claimed")
    palace.event_ack(request["id"], from_agent="ana", status="superseded")
    assert state(palace)[0] == "superseded"


def test_another_wing_cannot_move_a_task(palace):
    task_id = create(palace)["correlation_id"]
    with Palace(wings=["other"]) as limited:
        limited.event_append(
            type="x",
            stream="project/other",
            room="r",
            from_agent="ana",
            correlation_id=task_id,
            status="failed",
        )
        with pytest.raises(NotFoundError):
            limited.task_claim(task_id, agent="bo")
    assert state(palace) == ("open", None)


def test_forgetting_events_takes_their_effect_away(palace, ctx):
    request = create(palace)
    claim = palace.event_ack(request["id"], from_agent="bo", status="claimed")["event"]
    events.erase(ctx.db, [claim["id"]])
    assert state(palace) == ("open", None)
    events.erase(ctx.db, [request["id"]])
    assert palace.task_list()["tasks"] == []


def test_lists_filter_and_say_what_they_leave_out(palace):
    create(palace, to_agent="bo", goal="first")
    create(palace, goal="second")
    create(palace, project="web", to_agent="cy", goal="third")

    def goals(**filters):
        return [task["goal"] for task in palace.task_list(**filters)["tasks"]]

    assert goals(to_agent="bo") == goals(project="shop-api") == ["first", "second"]
    assert goals(limit=1) == ["third"] and "hint" in palace.task_list(limit=1)
    with pytest.raises(UsageError, match="not a commit"):
        create(palace, base_commit="main")


@pytest.fixture
def workspace(tmp_path):
    folder = tmp_path / "work space"
    folder.mkdir()
    git(folder, "init")
    git(folder, "commit", "--allow-empty", "-m", "Start")
    return folder


def git(folder, *arguments):
    command = ["git", "-c", "user.name=Test", "-c", "user.email=test@example.com", *arguments]
    return subprocess.run(command, cwd=folder, check=True, capture_output=True, text=True).stdout.strip()


@pytest.fixture
def launch(palace, cli, workspace):
    """Launch a new task with a runner that saves what it was given and exits with `code`."""

    def launched(code=0, claimed=False, **fields):
        script = (
            f"import json, sys; json.dump([sys.argv[1:], sys.stdin.read()], open('given', 'w')); exit({code})"
        )
        save_settings({"runners": {"probe": [sys.executable, "-c", script, "$HOME"]}})
        fields = {"to_agent": "bo", "base_commit": git(workspace, "rev-parse", "--short", "HEAD")} | fields
        task_id = create(palace, **fields)["correlation_id"]
        if claimed:
            palace.task_claim(task_id, agent="bo")
        return cli("task", "launch", task_id, "--runner", "probe", "--workspace", workspace, "--json")

    return launched


@pytest.mark.parametrize(("code", "status"), [(0, "ready"), (3, "failed")])
def test_launch_runs_without_a_shell_and_records_the_exit(palace, launch, workspace, code, status):
    launched = launch(code)
    assert (launched.code, launched.json["exit_code"], state(palace)) == (bool(code), code, (status, "bo"))
    arguments, prompt = json.loads((workspace / "given").read_text())
    assert arguments == ["$HOME"] and GOAL in prompt and not (workspace / "owned").exists()
    recorded = palace.event_list(type="task.exit")["events"][0]["metadata"]
    assert (recorded["exit_code"], recorded["changed_files"]) == (code, ["given"])


def test_a_run_that_did_nothing_fails_with_the_reason(palace, cli, workspace):
    (workspace / ".git" / "info" / "exclude").write_text("cache\n")
    script = "open('cache', 'w'); print('I was denied every tool.')"
    save_settings({"runners": {"probe": [sys.executable, "-c", script]}})
    task_id = create(palace, to_agent="bo")["correlation_id"]
    launched = cli("task", "launch", task_id, "--runner", "probe", "--workspace", workspace)
    assert (launched.code, state(palace)) == (1, ("failed", "bo"))
    reason = palace.event_list(type="task.exit")["events"][0]["body"]
    assert "changed no file and reported nothing" in reason and "denied every tool" in reason


def test_changes_are_seen_without_git_and_across_a_commit(workspace, tmp_path):
    (plain := tmp_path / "plain").mkdir()
    for folder in (plain, workspace):
        chats.write(folder, {"gone.py": "1", "kept.py": "1", "sub/größer.py": "1"})
        before = snapshot(folder)
        (folder / "gone.py").unlink()
        chats.write(folder, {"sub/größer.py": "12", "new.py": "1"})
        git(workspace, "add", "-A")
        git(workspace, "commit", "--allow-empty", "-m", "Work")
        assert changed_since(before, folder) == ["gone.py", "new.py", "sub/größer.py"]


async def test_a_host_is_served_the_tools_that_its_prompt_names_in_the_tasks_wing(palace, ctx, tmp_path):
    (program := tmp_path / "claude").touch(0o700)
    create(palace)
    palace.add_drawer("Not for the runner.", wing="payroll")
    (task,) = palace.task_list()["tasks"]
    own = replace(ctx, settings=ctx.settings.model_copy(update={"runners": {"mine": [str(program), "-p"]}}))
    runner = launching.prepare(own, "mine", task, tmp_path)
    given = Path(runner.command[runner.command.index("--mcp-config") + 1])
    (server,) = json.loads(given.read_bytes())["mcpServers"].values()
    async with Client(StdioServerParameters(**server, env=environment.variables())) as client:
        host = Host(client)
        named = set(re.findall(r"mempalace_(\w+)", launching.prompt(own, runner, task, "bo")))
        assert "event_ack" in named and named <= (await host.tools()).keys() == set(launching.TOOLS)
        await host.call("event_ack", event_id=task["event_id"], from_agent="bo", status="claimed")
        for tool, arguments in (
            ("forget", {"wing": "shop-api"}),
            ("get_drawer", {"drawer_id": palace.list_drawers()["drawers"][0]["drawer_id"]}),
        ):
            with pytest.raises(Refused, match="There is no"):
                await host.call(tool, **arguments)
    assert state(palace) == ("claimed", "bo")


def test_codex_is_left_with_no_server_but_the_runners(palace, ctx, home, monkeypatch, tmp_path):
    (home / ".codex").mkdir()
    (home / ".codex" / "config.toml").write_text('[mcp_servers."my.mail"]\ncommand = "mail"\n')
    monkeypatch.setattr(launching.shutil, "which", str)
    create(palace)
    command = launching.prepare(ctx, "codex", palace.task_list()["tasks"][0], tmp_path).command
    options = [option for flag, option in pairwise(command) if flag == "-c"]
    (others,) = (option for option in options if option.startswith("mcp_servers="))
    assert tomllib.loads(others) == {"mcp_servers": {"my.mail": {"enabled": False}}}
    assert {"features.plugins=false", "features.apps=false"} <= set(options)


def test_launch_renews_the_lease_until_the_runner_has_reported(palace, cli, workspace, monkeypatch):
    monkeypatch.setattr(launching, "LEASE_SECONDS", 1)
    monkeypatch.setattr(tasks, "_lease", lambda _: dt.timedelta(hours=1))  # renew often, but never lapse
    request = create(palace, to_agent="bo")
    script = f'''import mempalace
with mempalace.Palace() as palace:
    first = palace.event_list(type="task.claim", order="asc")["events"][0]
    assert palace.event_wait(type="task.claim", since_event_id=first["id"])["events"]
    palace.event_ack("{request["id"]}", from_agent="bo", status="failed", body="No such file.")'''
    save_settings({"runners": {"probe": [sys.executable, "-c", script]}})
    launched = cli("task", "launch", request["correlation_id"], "--runner", "probe", "--workspace", workspace)
    assert (launched.code, state(palace)) == (1, ("failed", "bo"))


def test_launch_refuses_before_it_claims_or_runs(palace, launch, workspace):
    assert "starts from abcdef1" in launch(base_commit="abcdef1").json["error"]
    assert "--agent" in launch(to_agent="*").json["hint"]
    (workspace / "stray.txt").touch()
    assert "stray.txt" in launch().json["error"]
    assert palace.task_list(status="open")["count"] == 3
    (workspace / "stray.txt").unlink()
    assert "already at work" in launch(claimed=True).json["error"]
    assert not (workspace / "given").exists()
