"""Whether real hosts list the tools, file a note, capture a turn, and wake the next session with it.

    npm install --prefix HOSTS @anthropic-ai/claude-code @openai/codex @github/copilot opencode-ai openclaw
    python benchmarks/real_hosts.py HOSTS/node_modules/.bin [--host codex] [--keep DIR]

Each host runs in a temporary home, with its telemetry and update checks off, against a scripted model on
loopback. OpenClaw needs Node 24. Another host is one more subclass of `Host`.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import uuid
from pathlib import Path

from scripted_model import Call, ScriptedModel

from mempalace.markup import SIGNATURE

COMMAND = "python3 check_prices.py --strict"
ERROR = "KeyError: 'vat_rate'"
FILE = "rates.py"
CONCLUSION = "The rate table had no entry for VAT, so I added one."
NOTE = "Invoices go out on the third of each month."
ECHO = "Back then the rate table had no entry for VAT."
FIND_TOOLS = Call("tool_search", {"query": "search memory with mempalace"})


class Host:
    name = ""
    beside: tuple[str, ...] = ()
    """Hosts whose hooks it would run too, and which are therefore connected as well."""
    discovery: tuple[Call, ...] = ()
    """What the model must do before it is shown a server's tools."""
    waits_for_servers = True
    """If not, a busy machine has the tools only by a later request."""

    def __init__(self, programs: Path, home: Path, model: ScriptedModel) -> None:
        self.programs, self.home, self.model, self.project = programs, home, model, home / "shop"
        self.variables = {
            "HOME": str(home),
            "PATH": os.pathsep.join([str(Path(sys.executable).parent), str(programs), os.environ["PATH"]]),
            "HF_HOME": os.environ.get("HF_HOME", str(Path.home() / ".cache" / "huggingface")),
            "MEMPALACE_AUTO_BACKUP": "false",
        }

    def run(self, *command: str) -> str:
        done = subprocess.run(
            command,
            cwd=self.project,
            env=self.variables,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            timeout=600,
        )
        if done.returncode:
            sys.exit(f"{command[0]} failed:\n{done.stdout[-2000:]}{done.stderr[-2000:]}")
        return done.stdout

    def save(self, name: str, text: str) -> None:
        (self.home / name).parent.mkdir(parents=True, exist_ok=True)
        (self.home / name).write_text(text)

    def session(self, prompt: str, *script: str | Call) -> list[str]:
        """Run one session to its end. Gives each request that the model got, as JSON."""
        self.model.script, self.model.requests = list(script), []
        self.run(*self.command(prompt))
        self.run("mempalace", "hook", "drain")
        return [json.dumps(request) for request in self.model.requests]

    def lists(self, tool: str, request: str) -> bool:
        return f'"name": "{self.memory(tool).tool}"' in request

    def configure(self) -> None:
        raise NotImplementedError

    def command(self, prompt: str) -> list[str]:
        raise NotImplementedError

    def shell(self, command: str) -> Call:
        raise NotImplementedError

    def write(self, name: str, line: str) -> Call:
        raise NotImplementedError

    def memory(self, tool: str, **arguments: str) -> Call:
        raise NotImplementedError


class ClaudeCode(Host):
    name = "claude-code"
    waits_for_servers = False

    def configure(self) -> None:
        off = ("CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", "DISABLE_TELEMETRY", "DISABLE_AUTOUPDATER")
        self.variables |= dict.fromkeys(off, "1")
        self.variables |= {"ANTHROPIC_BASE_URL": self.model.url, "ANTHROPIC_API_KEY": "none"}

    def command(self, prompt: str) -> list[str]:
        return ["claude", "-p", prompt, "--allowedTools", "Bash(python3 *),Write,mcp__mempalace"]

    def shell(self, command: str) -> Call:
        return Call("Bash", {"command": command})

    def write(self, name: str, line: str) -> Call:
        return Call("Write", {"file_path": str(self.project / name), "content": f"{line}\n"})

    def memory(self, tool: str, **arguments: str) -> Call:
        return Call(f"mcp__mempalace__mempalace_{tool}", arguments)


class Codex(Host):
    name = "codex"
    discovery = (FIND_TOOLS,)
    _OFF = (
        "apps plugins remote_plugin daemon_auto_start daemon_updates in_app_updates api_key_model_discovery"
    )

    def configure(self) -> None:
        lines = [
            'model = "gpt-5.5"',
            'model_provider = "scripted"',
            "check_for_update_on_startup = false",
            "[analytics]\nenabled = false",
            "[feedback]\nenabled = false",
            "[features]",
            *(f"{feature} = false" for feature in self._OFF.split()),
            f'[model_providers.scripted]\nname = "scripted"\nbase_url = "{self.model.url}/v1"',
        ]
        self.save(".codex/config.toml", "\n".join(lines) + "\n")

    def command(self, prompt: str) -> list[str]:
        # The only hooks here are those that `init` has just written, and nobody is there to trust them.
        options = ["--dangerously-bypass-hook-trust", "--sandbox", "workspace-write"]
        return ["codex", "exec", *options, prompt]

    def shell(self, command: str) -> Call:
        return Call("exec_command", {"cmd": command})

    def write(self, name: str, line: str) -> Call:
        return Call("apply_patch", f"*** Begin Patch\n*** Add File: {name}\n+{line}\n*** End Patch")

    def memory(self, tool: str, **arguments: str) -> Call:
        return Call(f"mempalace_{tool}", arguments, namespace="mcp__mempalace")


class Copilot(Host):
    name = "copilot"
    beside = ("vscode", "claude-code")

    def configure(self) -> None:
        self.variables |= {"COPILOT_OFFLINE": "true", "COPILOT_AUTO_UPDATE": "false"}
        self.variables |= {"COPILOT_PROVIDER_BASE_URL": f"{self.model.url}/v1", "COPILOT_MODEL": "scripted"}

    def command(self, prompt: str) -> list[str]:
        return ["copilot", "-p", prompt, "--allow-tool", "shell(python3)", "write", "mempalace"]

    def shell(self, command: str) -> Call:
        return Call("bash", {"command": command, "description": "Run it"})

    def write(self, name: str, line: str) -> Call:
        return Call("create", {"path": str(self.project / name), "file_text": f"{line}\n"})

    def memory(self, tool: str, **arguments: str) -> Call:
        return Call(f"mempalace-mempalace_{tool}", arguments)


class OpenCode(Host):
    name = "opencode"

    def configure(self) -> None:
        off = ("AUTOUPDATE", "MODELS_FETCH", "LSP_DOWNLOAD", "DEFAULT_PLUGINS")
        self.variables |= {f"OPENCODE_DISABLE_{feature}": "1" for feature in off}
        # It would fetch its types for plugins at each start.
        self.variables |= {"npm_config_offline": "true"}
        provider = {"options": {"baseURL": f"{self.model.url}/v1"}, "models": {"scripted": {}}}
        settings = {"model": "local/scripted", "share": "disabled", "provider": {"local": provider}}
        self.save(".config/opencode/opencode.jsonc", json.dumps(settings))

    def command(self, prompt: str) -> list[str]:
        return ["opencode", "run", prompt]

    def shell(self, command: str) -> Call:
        return Call("bash", {"command": command, "description": "Run it"})

    def write(self, name: str, line: str) -> Call:
        return Call("write", {"filePath": str(self.project / name), "content": f"{line}\n"})

    def memory(self, tool: str, **arguments: str) -> Call:
        return Call(f"mempalace_mempalace_{tool}", arguments)


class OpenClaw(Host):
    name = "openclaw"
    discovery = (FIND_TOOLS,)

    def configure(self) -> None:
        self.variables |= dict.fromkeys(("DO_NOT_TRACK", "OPENCLAW_NO_AUTO_UPDATE", "OPENCLAW_OFFLINE"), "1")
        provider = {"baseUrl": f"{self.model.url}/v1", "apiKey": "none", "api": "openai-completions"}
        models = [{"id": "scripted", "name": "scripted"}]
        settings = {
            "update": {"checkOnStart": False},
            "telemetry": {"enabled": False},
            "memory": {"search": {"enabled": False}},
            "models": {
                "catalogRefresh": {"enabled": False},
                "providers": {"local": {**provider, "models": models}},
            },
            "agents": {"defaults": {"model": "local/scripted", "workspace": str(self.project)}},
        }
        self.save(".openclaw/openclaw.json", json.dumps(settings))

    def command(self, prompt: str) -> list[str]:
        return ["openclaw", "agent", "--local", "--session-id", str(uuid.uuid4()), "--message", prompt]

    def shell(self, command: str) -> Call:
        return Call("exec", {"command": command})

    def write(self, name: str, line: str) -> Call:
        return Call("write", {"path": str(self.project / name), "content": f"{line}\n"})

    def memory(self, tool: str, **arguments: str) -> Call:
        return Call("tool_call", {"id": f"mempalace__mempalace_{tool}", "args": arguments})

    def lists(self, tool: str, request: str) -> bool:
        return f"mempalace__mempalace_{tool}" in request


def check(host: Host) -> dict[str, bool]:
    host.project.mkdir(parents=True)
    program = "import os\nrates = __import__('rates').RATES if os.path.exists('rates.py') else {}\nrates['vat_rate']\n"
    (host.project / "check_prices.py").write_text(program)
    host.configure()
    host.run("git", "init", "-q")
    host.run("mempalace", "init", "--yes", *(f"--host={name}" for name in (host.name, *host.beside)))
    work = [host.shell(COMMAND), host.write(FILE, "RATES = {'vat_rate': 21}"), host.shell(COMMAND)]
    note = host.memory("add_drawer", wing="shop", content=NOTE)
    requests = host.session("The price check is failing. Fix it.", *host.discovery, *work, note, CONCLUSION)
    offered = requests[len(host.discovery) if host.waits_for_servers else -1]
    drawers = json.loads(host.run("mempalace", "drawer", "list", "--json"))["drawers"]
    filed = [
        json.loads(host.run("mempalace", "drawer", "get", one["drawer_id"], "--json")) for one in drawers
    ]
    captors = [one["metadata"]["added_by"] for one in filed if CONCLUSION in one["content"]]

    asked = host.memory("search", query="what fixed the price check?")
    woken, *_, answered = host.session("What fixed the price check?", asked, ECHO)
    found = answered[answered.rindex("what fixed the price check?") :]
    return {
        "tools listed": host.lists("search", offered),
        "skill listed": "mempalace-recall" in offered,
        "note filed": NOTE in [drawer["content"] for drawer in filed],
        "turn captured once": captors == [host.name],
        "woken once": woken.count(SIGNATURE) == 1,
        "woken with the last session": CONCLUSION in woken,
        "command found": COMMAND in found,
        "error found": ERROR in found,
        "changed file found": FILE in found,
        "echo left out": ECHO not in host.run("mempalace", "search", ECHO[10:], "--json"),
    }


def main() -> int:
    hosts = {host.name: host for host in Host.__subclasses__()}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("programs", type=Path, help="the folder that holds the hosts' programs")
    parser.add_argument("--host", action="append", choices=hosts)
    parser.add_argument("--keep", type=Path, help="make the homes in this new folder, and leave them")
    options, model = parser.parse_args(), ScriptedModel()
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        folder = (options.keep or Path(scratch)).resolve()
        results = {
            name: check(hosts[name](options.programs.resolve(), folder / name, model))
            for name in options.host or hosts
        }
    print(json.dumps(results, indent=2))
    return int(not all(all(checks.values()) for checks in results.values()))


if __name__ == "__main__":
    sys.exit(main())
