import io
import json
import sys
import tomllib

import pytest

from mempalace.cli.setup import wizard

SEARCH = "mcp__mempalace__mempalace_search"


@pytest.fixture(autouse=True)
def only_the_hosts_steps(monkeypatch):
    monkeypatch.setenv("PATH", "")
    monkeypatch.setattr(wizard, "handshake", lambda *_: 14)
    monkeypatch.setattr(wizard, "_fetch_model", lambda *_: None)


def write(path, settings):
    path.parent.mkdir(exist_ok=True)
    path.write_text(settings if isinstance(settings, str) else json.dumps(settings))
    return path


def files(home):
    found = (path for path in home.rglob("*") if path.is_file() and path.suffix != ".bak")
    return {path: path.read_bytes() for path in found if ".mempalace" not in path.parts}


def test_only_the_flag_or_a_typed_yes_allows_them(cli, home, monkeypatch):
    settings = write(home / ".claude" / "settings.json", {})
    assert "--allow-reading-tools" in cli("init", "--yes").out
    assert SEARCH in cli("init", "--dry-run", "--allow-reading-tools").out
    monkeypatch.setattr(sys, "stdin", io.StringIO("\n"))
    assert "without asking?" in cli("init").out
    assert "permissions" not in json.loads(settings.read_text())

    monkeypatch.setattr(sys, "stdin", io.StringIO("y\n"))
    cli("init")
    allowed = {
        rule.removeprefix("mcp__mempalace__mempalace_")
        for rule in json.loads(settings.read_text())["permissions"]["allow"]
    }
    assert {"search", "wake_up"} <= allowed
    assert not {"add_drawer", "forget", "sync", "mine"} & allowed
    assert "without asking" not in cli("init").out


def test_uninstalling_withdraws_ours_and_leaves_the_users(cli, home):
    claude = write(home / ".claude" / "settings.json", {"permissions": {"allow": ["Bash(ls)", SEARCH]}})
    cursor = write(home / ".cursor" / "permissions.json", '{\n  // None\n  "mcpAllowlist": []\n}\n')
    write(home / ".gemini" / "settings.json", {"theme": "dark"})
    before = files(home)

    report = cli("init", "--yes", "--allow-reading-tools", "--json").json["hosts"]

    tools = report["claude-code"]["allowed"]
    assert len(json.loads(claude.read_text())["permissions"]["allow"]) == len(tools) + 1
    assert '"mempalace:mempalace_search"' in cursor.read_text()
    assert not (home / ".cursor" / "cli-config.json").exists()
    (rule,) = tomllib.loads((home / ".gemini" / "policies" / "mempalace-reading.toml").read_text())["rule"]
    assert rule == {"mcpName": "mempalace", "toolName": tools, "decision": "allow", "priority": 0}
    allowed = files(home)
    cli("init", "--yes")
    cli("init", "--yes", "--allow-reading-tools")
    assert files(home) == allowed
    cli("init", "--uninstall", "--yes")
    assert files(home) == before


@pytest.mark.parametrize("rule", ["mcp__mempalace", "mcp__mempalace__*"])
def test_nothing_is_added_to_a_rule_for_the_whole_server(rule, cli, home):
    settings = write(home / ".claude" / "settings.json", {"permissions": {"allow": [rule]}})
    cli("init", "--yes", "--allow-reading-tools")
    assert json.loads(settings.read_text())["permissions"] == {"allow": [rule]}


def test_codex_is_changed_only_where_it_asks_about_every_tool(cli, home):
    text = '[mcp_servers.mempalace]\ncommand = "old"\ndefault_tools_approval_mode = "prompt"\n'
    config = write(home / ".codex" / "config.toml", text)
    cli("init", "--yes")
    assert '"prompt"' in config.read_text()
    cli("init", "--yes", "--allow-reading-tools")
    assert 'default_tools_approval_mode = "writes"' in config.read_text()
