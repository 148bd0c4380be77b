"""Tidying by an installed host, run headless on the user's own plan, with no tool but `tidy` and no capture."""

import json
import shutil
import subprocess
import sys
import tempfile
import time
import tomllib
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from mempalace import environment
from mempalace.context import Context
from mempalace.errors import PalaceError
from mempalace.files import write_atomically
from mempalace.hosts.base import home_folder
from mempalace.instructions import TIDYING
from mempalace.pins.tidying.errand import TOOL, Errand

_SERVER = "tidier"
_ROLE = "You tidy a memory, with the one tool that is there for it."
_TOKENS_A_LAUNCH = 40_000
_PATIENCE_SECONDS, _POLL_SECONDS, _GRACE_SECONDS = 900, 0.3, 5
# Codex has no one switch for its own tools, and none at all for `apply_patch`, which the sandbox refuses.
_CODEX_FEATURES = """shell_tool unified_exec view_image image_generation browser_use computer_use apps plugins hooks
    multi_agent goals memories sleep_tool tool_suggest"""


def _claude(folder: Path, server: list[str]) -> list[str]:
    servers, settings = folder / "servers.json", folder / "settings.json"
    servers.write_text(
        json.dumps({"mcpServers": {_SERVER: {"command": server[0], "args": server[1:]}}}), "utf-8"
    )
    settings.write_text(json.dumps({"disableAllHooks": True, "autoMemoryEnabled": False}), "utf-8")
    return [
        *("--print", "--no-session-persistence", "--disable-slash-commands", "--settings", str(settings)),
        *("--system-prompt", _ROLE),
        *("--strict-mcp-config", "--mcp-config", str(servers)),
        *("--allowedTools", f"mcp__{_SERVER}__{TOOL}", "--tools", ""),
    ]


def _codex(folder: Path, server: list[str]) -> list[str]:
    own = {"command": server[0], "args": server[1:], "required": True, "startup_timeout_sec": 60}
    own |= {
        "tool_timeout_sec": 300,
        "default_tools_approval_mode": "approve",
        "omit_tools_from": ["deferred"],
    }
    settings = {f"mcp_servers.{_SERVER}.{key}": value for key, value in own.items()}
    settings |= {f"features.{name}": False for name in _CODEX_FEATURES.split()}
    settings |= {"web_search": "disabled", "notify": [], "tool_output_token_limit": 30_000}
    (folder / "role.txt").write_text(_ROLE, "utf-8")
    settings |= {"approval_policy": "never", "model_instructions_file": str(folder / "role.txt")}
    options = [f"{key}={json.dumps(value, ensure_ascii=False)}" for key, value in settings.items()]
    # The user's own settings stay, since they say whose model this is. Their other servers do not.
    others = ", ".join(
        f"{json.dumps(name, ensure_ascii=False)} = {{enabled = false}}" for name in _codex_servers()
    )
    return [
        *("exec", "--ephemeral", "--skip-git-repo-check", "--sandbox", "read-only"),
        *(word for option in [f"mcp_servers={{{others}}}", *options] for word in ("-c", option)),
        "-",
    ]


HOSTS = {"claude": _claude, "codex": _codex}
"""By program. Each gives its arguments, and reads the prompt from standard input."""


def run(ctx: Context, host: str, errand: Errand, on_step: Callable[[], None]) -> str:
    """Until the errand is over, or a launch gets nothing done. Gives the host's last words."""
    if not (program := shutil.which(host)):
        raise PalaceError(f"The program {host} was not found.", "Install it, or choose another with --using.")
    # An empty folder, so that no project's instructions, hooks or servers are loaded.
    with tempfile.TemporaryDirectory(prefix="mempalace-tidy-", ignore_cleanup_errors=True) as scratch:
        folder = Path(scratch)
        # In a file, since a host may hide variables from its servers, and a command line is public.
        wings = None if ctx.scope.wings is None else sorted(ctx.scope.wings)
        settings = ctx.settings.model_dump(exclude={"llm"}) | {
            "palace_path": str(ctx.settings.palace),
            "url": ctx.url,
        }
        write_atomically(folder / "caller.json", json.dumps({"settings": settings, "wings": wings}))
        (folder / "prompt.txt").write_text(TIDYING, "utf-8")
        server = [sys.executable, "-P", "-m", "mempalace.server.tidier", scratch]
        command = [str(Path(program).absolute()), *HOSTS[host](folder, server)]
        while True:
            batches, errand.pause_at, errand.idle_calls = errand.batches, errand.tokens + _TOKENS_A_LAUNCH, 0
            save(folder, errand)
            _launch(ctx, command, folder, errand, on_step)
            if errand.is_over or errand.batches == batches:
                return (folder / "said.txt").read_text("utf-8", errors="replace")


def save(folder: Path, errand: Errand) -> None:
    write_atomically(folder / "errand.json", json.dumps(vars(errand)))


def load(folder: Path) -> Errand:
    return Errand(**json.loads((folder / "errand.json").read_bytes()))


def _launch(
    ctx: Context, command: list[str], folder: Path, errand: Errand, on_step: Callable[[], None]
) -> None:
    (empty := folder / "work").mkdir(exist_ok=True)
    variables = environment.variables() | {
        "MEMPALACE_HOOKS_ENABLED": "false",
        "MEMPALACE_HOOKS_AUTO_SAVE": "false",
    }
    with (folder / "prompt.txt").open("rb") as prompt, (folder / "said.txt").open("wb") as said:
        child = subprocess.Popen(command, cwd=empty, env=variables, stdin=prompt, stdout=said, stderr=said)
    try:
        deadline = time.monotonic() + _PATIENCE_SECONDS
        while child.returncode is None and ctx.resources.background.has_time(deadline):
            with suppress(subprocess.TimeoutExpired):
                child.wait(_POLL_SECONDS)
            now = load(folder)
            if now.batches > errand.batches:
                deadline = time.monotonic() + _PATIENCE_SECONDS
            vars(errand).update(vars(now))
            on_step()
    finally:
        child.terminate()
        try:
            child.wait(_GRACE_SECONDS)
        except subprocess.TimeoutExpired:
            child.kill()


def _codex_servers() -> list[str]:
    path = home_folder("CODEX_HOME", ".codex") / "config.toml"
    try:
        return list(tomllib.loads(path.read_text("utf-8-sig")).get("mcp_servers", {}))
    except FileNotFoundError:
        return []
    except (OSError, ValueError) as error:
        raise PalaceError(f"Cannot read {path}: {error}.", "Correct it, or tidy by another way.") from None
