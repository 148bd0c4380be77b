"""What is particular to the settings of Copilot CLI, OpenCode and OpenClaw."""

from dataclasses import replace

import chats

from mempalace import hosts
from mempalace.hosts import json_text

LAUNCH = hosts.Launch(["/Zoë/mcp"], ["/Zoë/mempalace-hook", "--palace", "C:\\p"], ["/Zoë/cli"], {}, False)


def host(name):
    return next(found for found in hosts.known() if found.name == name)


def test_vs_codes_hooks_are_no_sign_of_copilot(monkeypatch):
    monkeypatch.setenv("PATH", "")
    host("vscode").apply(LAUNCH)
    assert not host("copilot").is_installed()
    host("copilot").apply(LAUNCH)
    assert host("copilot").is_installed()


def test_opencode_keeps_its_server_in_the_file_that_has_it_with_its_limits(home):
    folder = home / ".config" / "opencode"
    ours = '{"mcp": {"mempalace": {"type": "local", "command": ["old", "--read-only"]}}} // mine\n'
    chats.write(folder, {"opencode.json": ours, "opencode.jsonc": "{}"})
    host("opencode").apply(replace(LAUNCH, variables={"MEMPALACE_PALACE_PATH": "/p"}))
    written = (folder / "opencode.json").read_text("utf-8")
    assert written.endswith("// mine\n")
    assert json_text.loads(written)["mcp"]["mempalace"] == {
        "type": "local",
        "command": ["/Zoë/mcp", "--read-only"],
        "environment": {"MEMPALACE_PALACE_PATH": "/p"},
    }
    assert (folder / "opencode.jsonc").read_text() == "{}"
    server, *hooks = host("opencode").commands()
    assert (server.words, server.variables) == (["/Zoë/mcp", "--read-only"], {"MEMPALACE_PALACE_PATH": "/p"})
    assert hooks[-1].words == [*LAUNCH.hook, "--hook", "stop", "--harness", "opencode"]


def test_openclaw_keeps_its_json5_and_what_the_user_switched_off(home):
    text = "// mine\n{\n  mcp: { servers: { x: { command: 'x' } } },\n  plugins: { allow: ['x'], },\n}\n"
    settings = home / ".openclaw" / "openclaw.json"
    chats.write(settings.parent, {settings.name: text})
    host("openclaw").apply(LAUNCH)
    written = json_text.loads(settings.read_text("utf-8"))
    assert list(written["mcp"]["servers"]) == ["x", "mempalace"]
    entry = {"enabled": True, "hooks": {"allowConversationAccess": True}}
    assert written["plugins"] == {"allow": ["x"], "entries": {"mempalace": entry}}
    assert host("openclaw").commands()[0].words == LAUNCH.server
    settings.write_bytes(settings.read_bytes().replace(b"true", b"false"))
    assert host("openclaw").plan(LAUNCH) == []
    host("openclaw").apply(None)
    assert settings.read_text("utf-8") == text
