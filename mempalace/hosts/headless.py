"""Running a host with nobody there to answer it: giving it a server of ours, and stopping it."""

import json
import subprocess
import sys
import tomllib
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path

from mempalace.config import Settings
from mempalace.errors import PalaceError
from mempalace.files import write_atomically
from mempalace.hosts.base import home_folder
from mempalace.records import Json

HOSTS = ("claude", "codex")
"""By program."""
WITHOUT_CAPTURE = {"MEMPALACE_HOOKS_ENABLED": "false", "MEMPALACE_HOOKS_AUTO_SAVE": "false"}
"""Variables. The prompt is not the user's words, so it must not be filed as such."""
_POLL_SECONDS, _GRACE_SECONDS = 0.3, 10


def save_caller(folder: Path, settings: Settings, url: str | None, wings: Iterable[str] | None) -> None:
    """In a file, since a host may hide variables from its servers, and a command line is public."""
    given = settings.model_dump(exclude={"llm"}) | {"palace_path": str(settings.palace), "url": url}
    caller = {"settings": given, "wings": None if wings is None else sorted(wings)}
    write_atomically(folder / "caller.json", json.dumps(caller))


def load_caller(folder: Path) -> tuple[Settings, list[str] | None]:
    caller = json.loads((folder / "caller.json").read_bytes())
    return Settings(**caller["settings"]), caller["wings"]


def with_server(host: str, folder: Path, name: str, *, alone: bool = True) -> list[str]:
    """Options that give a host the module `mempalace.server.NAME`, started on `folder`, and allow its tools."""
    server = {"command": sys.executable, "args": ["-P", "-m", f"mempalace.server.{name}", str(folder)]}
    if host == "claude":
        (servers := folder / "servers.json").write_text(json.dumps({"mcpServers": {name: server}}), "utf-8")
        strict = ["--strict-mcp-config"] if alone else []
        return [*strict, "--mcp-config", str(servers), "--allowedTools", f"mcp__{name}"]
    own: Json = {"required": True, "startup_timeout_sec": 60, "tool_timeout_sec": 300}
    own |= {"default_tools_approval_mode": "approve", "omit_tools_from": ["deferred"]}
    # The user's own settings stay, since they say whose model this is.
    others = [f"{json.dumps(one, ensure_ascii=False)} = {{enabled = false}}" for one in _codex_servers()]
    off = ["-c", f"mcp_servers={{{', '.join(others)}}}"] if alone else []
    settings = {f"mcp_servers.{name}.{key}": value for key, value in (server | own).items()}
    return [*off, *codex_settings(settings)]


def claude_settings(folder: Path, settings: Json) -> list[str]:
    (path := folder / "settings.json").write_text(json.dumps(settings), "utf-8")
    return ["--settings", str(path)]


def codex_settings(settings: Json) -> list[str]:
    options = [f"{key}={json.dumps(value, ensure_ascii=False)}" for key, value in settings.items()]
    return [word for option in options for word in ("-c", option)]


@contextmanager
def running(
    command: list[str], prompt: str, folder: Path, workspace: Path, variables: Mapping[str, str]
) -> Iterator["subprocess.Popen[bytes]"]:
    """It reads the prompt from standard input, writes to `said(folder)`, and is stopped when the block ends."""
    # Files, since a pipe fills up while nobody reads it.
    (given := folder / "prompt.txt").write_bytes(prompt.encode())
    with given.open("rb") as words, said(folder).open("wb") as output:
        child = subprocess.Popen(
            command, cwd=workspace, env=variables, stdin=words, stdout=output, stderr=output
        )
    try:
        yield child
    finally:
        child.terminate()
        try:
            child.wait(_GRACE_SECONDS)
        except subprocess.TimeoutExpired:
            child.kill()
            child.wait()


def watch(child: "subprocess.Popen[bytes]") -> Iterator[None]:
    """Yields a few times a second while it runs, and once more when it has ended."""
    while child.returncode is None:
        with suppress(subprocess.TimeoutExpired):
            child.wait(_POLL_SECONDS)
        yield


def said(folder: Path) -> Path:
    return folder / "said.txt"


def _codex_servers() -> list[str]:
    path = home_folder("CODEX_HOME", ".codex") / "config.toml"
    try:
        return list(tomllib.loads(path.read_text("utf-8-sig")).get("mcp_servers", {}))
    except FileNotFoundError:
        return []
    except (OSError, ValueError) as error:
        raise PalaceError(f"Cannot read {path}: {error}.", "Correct it: Codex cannot start either.") from None
