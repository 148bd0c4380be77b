import json
import shlex
import stat
import tomllib
from dataclasses import replace

import pytest
import yaml

import mempalace
from mempalace import hosts
from mempalace.config import load_settings
from mempalace.errors import PalaceError
from mempalace.hosts.parts import Hooks, bundled

BIN = "/Users/Zoë O'Example/bin"
LAUNCH = hosts.Launch(
    [f"{BIN}/mempalace-light-mcp"], [f"{BIN}/mempalace-hook"], [f"{BIN}/mempalace"], {}, False
)
NAMES = [
    "claude-code",
    "claude-desktop",
    "codex",
    "copilot",
    "cursor",
    "dsh",
    "gemini",
    "hermes",
    "openclaw",
    "opencode",
    "vscode",
]


def host(name):
    return next(found for found in hosts.known() if found.name == name)


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(text.encode())
    return path


def files(home):
    return {path: path.read_bytes() for path in home.rglob("*") if path.is_file() and path.suffix != ".bak"}


def test_hosts_are_found_by_their_folders(home, monkeypatch):
    monkeypatch.setenv("PATH", "")
    assert [found.name for found in hosts.known()] == NAMES
    assert hosts.installed() == []
    (home / ".cursor").mkdir()
    (home / "moved").mkdir()
    monkeypatch.setenv("CODEX_HOME", str(home / "moved"))
    assert [found.name for found in hosts.installed()] == ["codex", "cursor"]


@pytest.mark.parametrize("name", NAMES)
def test_connecting_twice_changes_nothing_and_uninstalling_leaves_nothing(name, home):
    assert host(name).check(LAUNCH)
    assert not host(name).is_connected()
    assert host(name).apply(LAUNCH) == []
    assert host(name).is_connected()
    assert host(name).plan(LAUNCH) == host(name).check(LAUNCH) == []
    assert "out of date" in host(name).check(replace(LAUNCH, server=["/moved"], hook=["/moved"]))[0]
    host(name).apply(None)
    assert files(home) == {}


def test_other_settings_layout_and_permissions_survive(home):
    theirs = {"hooks": [{"type": "command", "command": "say done"}], "matcher": ""}
    settings = {
        "theme": "Zoë \ud83c",
        "hooks": {"AfterAgent": [theirs]},
        "mcpServers": {"x": {"command": "x"}},
    }
    text = "\ufeff" + json.dumps(settings, indent="\t").replace("\\u00eb", "ë").replace("\n", "\r\n") + "\r\n"
    real = write(home / "dotfiles" / "gemini.json", text)
    real.chmod(0o640)
    link = home / ".gemini" / "settings.json"
    link.parent.mkdir()
    link.symlink_to(real)

    (backup,) = host("gemini").apply(LAUNCH)

    written = json.loads(link.read_bytes())
    first, ours = written["hooks"]["AfterAgent"]
    assert first == theirs
    assert ours["hooks"][0]["timeout"] == 10_000
    assert shlex.split(ours["hooks"][0]["command"]) == [*LAUNCH.hook, "--hook", "stop", "--harness", "gemini"]
    assert list(written["mcpServers"]) == ["x", "mempalace"]
    assert backup.read_bytes() == text.encode()
    assert link.is_symlink()
    assert stat.S_IMODE(real.stat().st_mode) == stat.S_IMODE(backup.stat().st_mode) == 0o640
    host("gemini").apply(None)
    assert real.read_bytes() == text.encode()


@pytest.mark.parametrize(
    ("name", "path", "text"),
    [
        ("cursor", ".cursor/hooks.json", '{"hooks": {'),
        ("cursor", ".cursor/hooks.json", '/* mine\n{"version": 1}'),
        ("cursor", ".cursor/hooks.json", '{"hooks": {"stop": "x"}}'),
        ("cursor", ".cursor/mcp.json", "[]"),
        pytest.param("claude-code", ".claude.json", '{"a": [' + "1, " * 200_000, id="cut off"),
        ("codex", ".codex/config.toml", "model = "),
        ("codex", ".codex/config.toml", "mcp_servers = 3"),
        ("dsh", ".dsh/cordis.patch.yml", "not: a list"),
        ("dsh", ".dsh/cordis.patch.yml", "[{id: a}]"),
    ],
)
def test_a_file_that_cannot_be_parsed_refuses_its_whole_host(name, path, text, home):
    broken = write(home / path, text)
    with pytest.raises(PalaceError, match=broken.name):
        host(name).apply(LAUNCH)
    assert files(home) == {broken: text.encode()}


@pytest.mark.parametrize(
    "text",
    [
        '# mine\nmodel = "o5"  # fast\n\n[mcp_servers.x]\ncommand = "x"\n\n[tui]\ntheme = "dark"\n',
        'model = "o5"\r\n',
        'mcp_servers = { x = { command = "x" } }\n',
    ],
)
def test_codex_keeps_its_toml(text, home):
    config = write(home / ".codex" / "config.toml", text)
    host("codex").apply(replace(LAUNCH, variables={"MEMPALACE_PALACE_PATH": "C:\\palace"}))
    ours = tomllib.loads(config.read_text("utf-8"))["mcp_servers"]["mempalace"]
    assert (ours["command"], ours["env"]) == (LAUNCH.server[0], {"MEMPALACE_PALACE_PATH": "C:\\palace"})
    host("codex").apply(None)
    assert tomllib.loads(config.read_text("utf-8")) == tomllib.loads(text)
    assert config.read_text("utf-8").count("#") == text.count("#")


def test_dsh_keeps_its_javascript_tags(home):
    text = "- id: shell\n  config:\n    cwd: !!js process.cwd()\n"
    patch = write(home / ".dsh" / "cordis.patch.yml", text)
    host("dsh").apply(LAUNCH)
    server, bridge = yaml.safe_load(patch.read_text("utf-8").removeprefix(text))[0]["insert"]
    assert server["config"]["command"] == LAUNCH.server[0]
    assert bridge["config"]["configPath"] == str(home / ".dsh" / "mempalace-hooks.json")
    host("dsh").apply(None)
    assert patch.read_text() == text


def test_an_earlier_registration_is_replaced_but_its_limits_stay(home):
    old = {"command": "python", "args": ["-m", "mempalace.mcp_server", "--read-only", "--wings", "a,b"]}
    state = write(
        home / ".claude.json", json.dumps({"mcpServers": {"mempalace": {**old, "env": {"A": "1"}}}})
    )
    group = {
        "hooks": [{"command": "mempalace hook run --hook stop --harness claude-code"}, {"command": "say"}]
    }
    settings = write(home / ".claude" / "settings.json", json.dumps({"hooks": {"Stop": [group]}}))
    host("claude-code").apply(LAUNCH)
    assert json.loads(state.read_bytes())["mcpServers"]["mempalace"] == {
        "type": "stdio",
        "command": LAUNCH.server[0],
        "args": ["--read-only", "--wings", "a,b"],
        "env": {"A": "1"},
    }
    (group,) = json.loads(settings.read_bytes())["hooks"]["Stop"]
    ours, kept = group["hooks"]
    assert kept == {"command": "say"}
    assert "mempalace-hook" in ours["command"]


def test_folders_that_variables_or_flags_chose_are_passed_on(home, monkeypatch):
    assert hosts.Launch.of(load_settings()).variables == {}
    monkeypatch.setenv("MEMPALACE_CONFIG_DIR", str(home / "config"))
    launch = hosts.Launch.of(load_settings(home / "other"))
    assert launch.hook[-4:] == ["--config-dir", str(home / "config"), "--palace", str(home / "other")]
    assert list(launch.variables.values()) == [str(home / "config"), str(home / "other")]


@pytest.mark.parametrize(
    ("program", "shell", "written"),
    [
        (r"C:\Users\zoe\mempalace-hook.exe", "powershell", "C:/Users/zoe/mempalace-hook.exe"),
        (r"C:\Users\Zoë O'E\mempalace-hook.exe", "powershell", "& 'C:/Users/Zoë O''E/mempalace-hook.exe'"),
        (r"C:\Users\Zoë E\mempalace-hook.exe", "bash", "C:/Users/'Zoë E'/mempalace-hook.exe"),
        (r"C:\Users\O'E $x\mempalace-hook.exe", "bash", """C:/Users/'O'"'"'E $x'/mempalace-hook.exe"""),
    ],
)
def test_windows_commands_are_quoted_for_the_hosts_shell(program, shell, written):
    launch = replace(LAUNCH, hook=[program], windows=True)
    assert launch.hook_command("stop", "codex", shell) == f"{written} --hook stop --harness codex"


def test_the_shipped_hook_files_are_what_init_writes():
    bare = replace(LAUNCH, hook=["mempalace-hook"])
    written = {
        f"{found.name}.json": part.add("", found.name, bare)
        for found in hosts.known()
        for part in found.parts
        if isinstance(part, Hooks)
    }
    assert {path.name: path.read_text() for path in bundled("hooks").glob("*.json")} == written


@pytest.mark.parametrize(
    "name",
    [
        ".claude-plugin/plugin.json",
        ".codex-plugin/plugin.json",
        "integrations/claude-desktop/manifest.json",
        "integrations/hermes/plugin.yaml",
    ],
)
def test_manifests_carry_this_version_and_point_to_files_that_ship(name):
    manifest = yaml.safe_load(bundled(name).read_text())
    assert manifest["version"] == mempalace.__version__
    assert all(bundled(value).exists() for value in manifest.values() if str(value).startswith("./"))


def test_uninstalling_leaves_the_users_team_server_hooks_and_grace(home):
    config = (
        'mcp_optional_startup_grace_ms = 30000\n\n[mcp_servers.mempalace]\nurl = "https://team.example/mcp"\n'
    )
    theirs = [{"command": name} for name in ("~/bin/mempalace-hook-log", "my-mempalace-hook --hook stop")]
    write(home / ".codex" / "config.toml", config)
    write(home / ".codex" / "hooks.json", json.dumps({"hooks": {"Stop": [{"hooks": theirs}]}}))
    before = files(home)
    host("codex").apply(LAUNCH)
    assert host("codex").is_connected()
    host("codex").apply(None)
    assert files(home) == before


def test_a_moved_hook_keeps_its_place_its_timeout_and_its_read_only(home):
    ours = {"type": "command", "command": "/old/mempalace-hook --hook stop --read-only", "timeout": 3}
    groups = [{"hooks": [ours]}, {"hooks": [{"command": "say"}]}]
    hooks = write(home / ".codex" / "hooks.json", json.dumps({"hooks": {"Stop": groups}}))
    host("codex").apply(LAUNCH)
    ours["command"] = LAUNCH.hook_command("stop", "codex", "powershell") + " --read-only"
    assert json.loads(hooks.read_bytes())["hooks"]["Stop"] == groups
