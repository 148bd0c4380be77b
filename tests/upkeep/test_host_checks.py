"""`doctor` runs what the hosts would run."""

import json
import sys
from dataclasses import replace

import pytest

from mempalace import hosts
from mempalace.config import load_settings
from mempalace.errors import PalaceError
from mempalace.hosts import macos, trials
from mempalace.upkeep import host_checks

posix = pytest.mark.skipif(sys.platform == "win32", reason="its commands are for a POSIX shell")


def host(name):
    return next(found for found in hosts.known() if found.name == name)


def fired(line, *, is_desktop_app=False):
    return trials.try_out(trials.Command(["/bin/sh", "-c", line], "Stop"), is_desktop_app=is_desktop_app)


def test_the_server_and_the_hooks_answer_and_nothing_is_filed(palace, ctx, monkeypatch):
    monkeypatch.setenv("PATH", "")
    palace.add_drawer(wing="home", content="The spaniel had his rabies booster.")
    host("cursor").apply(hosts.Launch.of(ctx.settings))
    before = palace.status()

    found = dict(host_checks.checks(ctx))["Cursor"]()

    assert found.status == "ok", found.message
    assert "reading tools. 4 hooks answered, with a wake-up of" in found.message
    assert palace.status() == before and not (ctx.db.folder / "inbox").exists()


@posix
def test_a_registration_that_looks_right_but_does_not_run_is_a_problem(ctx, tmp_path, monkeypatch):
    for name in ("mempalace-light-mcp", "mempalace-hook"):
        (tmp_path / name).write_text("#!/bin/sh\necho 'No module named mempalace' >&2; exit 1\n")
        (tmp_path / name).chmod(0o700)
    launch = hosts.Launch([str(tmp_path / "mempalace-light-mcp")], [str(tmp_path / "mempalace-hook")], [], {})
    monkeypatch.setattr(hosts.Launch, "of", lambda settings: launch)
    host("codex").apply(launch)

    found = dict(host_checks.checks(ctx))["Codex"]()

    assert found.status == "problem"
    assert "did not answer: No module named mempalace." in found.message
    assert "SessionStart hook exited with 1: No module named mempalace." in found.message


@posix
@pytest.mark.parametrize(
    ("line", "fault"),
    [
        ("/gone/mempalace-hook", "exited with 127"),
        ("echo Welcome; echo {}", "printed 'Welcome"),
        ("true", "printed ''"),
        ("echo 'mempalace: Cannot read config.json.' >&2; echo {}", "failed: Cannot read config.json"),
    ],
)
def test_what_a_hook_gave_back_is_reported(line, fault):
    with pytest.raises(PalaceError, match=fault):
        fired(line)


@posix
def test_a_desktop_app_has_none_of_the_terminals_variables(monkeypatch):
    monkeypatch.setenv("ONLY_HERE", "abc")
    line = """echo '{"additional_context": "'$ONLY_HERE'"}'"""
    assert (fired(line).context, fired(line, is_desktop_app=True).context) == (3, 0)


@posix
def test_each_command_is_taken_from_the_hosts_files(home, monkeypatch):
    monkeypatch.setenv("THEIRS", "secret")
    launch = replace(hosts.Launch.of(load_settings()), server=["serve"], hook=["mempalace-hook"])
    for name in ("claude-code", "dsh", "gemini", "hermes"):
        host(name).apply(launch)
    entry = {"command": "serve", "args": ["${NONE:-x}"], "env": {"TOKEN": "${THEIRS}"}}
    (home / ".claude.json").write_text(json.dumps({"mcpServers": {"mempalace": entry}}))
    handlers = [{"command": "say done"}, {"command": "mempalace-hook", "args": ["--hook", "stop"]}]
    (home / ".claude" / "settings.json").write_text(json.dumps({"hooks": {"Stop": [{"hooks": handlers}]}}))

    server, hook = host("claude-code").commands()

    assert (server.words, server.variables) == (["serve", "x"], {"TOKEN": "secret"})
    assert hook.words == ["mempalace-hook", "--hook", "stop"]
    last = host("gemini").commands()[-1]
    assert (last.words[0], last.event, last.seconds) == ("bash", "SessionEnd", 10)
    assert host("dsh").commands()[0].words == ["serve"]
    assert host("hermes").commands()[-1].words == ["mempalace-hook", "--hook", "stop", "--harness", "hermes"]


@posix
def test_macos_warns_of_the_folders_that_it_guards(ctx, cli, home, monkeypatch):
    monkeypatch.setattr(sys, "prefix", str(home / "documents" / "venv"))
    monkeypatch.setattr(sys, "platform", "linux")
    assert macos.guarded(home) is None
    monkeypatch.setattr(sys, "platform", "darwin")
    assert "installation is in ~/Documents" in dict(host_checks.checks(ctx))["location"]().message
    assert "installation is in ~/Documents" in cli("init", "--dry-run").err
    monkeypatch.setattr(sys, "prefix", str(home / "Documents-old" / "venv"))
    assert macos.guarded(home) is None
    (home / "link").symlink_to(home / "Library" / "Mobile Documents" / "palace")
    assert "palace is in ~/Library/Mobile Documents" in macos.guarded(home / "link")


def test_comments_are_a_problem_only_for_a_host_that_cannot_read_them(ctx, home, monkeypatch):
    monkeypatch.setattr(trials, "try_out", lambda *_, **__: trials.Answer())
    for name, folder in (("claude-code", ".claude"), ("gemini", ".gemini")):
        (home / folder).mkdir()
        (home / folder / "settings.json").write_text("{\n  // Mine\n}\n")
        host(name).apply(hosts.Launch.of(ctx.settings))
    checks = dict(host_checks.checks(ctx))
    assert (checks["Claude Code"]().status, checks["Gemini CLI"]().status) == ("problem", "ok")
    assert "settings.json until it is plain JSON" in checks["Claude Code"]().message


def test_a_hook_that_fails_without_a_sound_is_heard():
    silent = trials.Command([sys.executable, "-m", "mempalace.hook", "--hook", "stpo"], "Stop")
    with pytest.raises(PalaceError, match="no hook event 'stpo'"):
        trials.try_out(silent, is_desktop_app=False)
