"""Starting the server and the hooks as a host would, to prove that what it was given works."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass, field
from pathlib import Path
from typing import TextIO, cast

from mempalace import environment
from mempalace.errors import PalaceError
from mempalace.hosts.launch import Shell

_SECONDS = 60
_REMEDY = "If mempalace was moved or is damaged, install it again and run `mempalace init`."


@dataclass(frozen=True)
class Command:
    """What a host runs."""

    words: list[str]
    """With its shell, if it has one."""
    event: str = ""
    """The host's name for a hook's event. The server has none."""
    variables: dict[str, str] = field(default_factory=dict)
    inherits: bool = True
    """Whether the host passes on all its variables, or only a few such as HOME and PATH."""
    seconds: float = _SECONDS
    """How long the host waits."""


@dataclass(frozen=True)
class Answer:
    tools: int = 0
    context: int = 0
    """The characters that a hook would put before the model."""
    is_late: bool = False


def try_out(command: Command, *, is_desktop_app: bool) -> Answer:
    """Read-only, so that nothing is filed. A desktop app has none of this terminal's variables."""
    from mcp.client.stdio import get_default_environment

    inherited = (
        environment.variables() if command.inherits and not is_desktop_app else get_default_environment()
    )
    if is_desktop_app and sys.platform != "win32":
        inherited["PATH"] = os.defpath
    variables = inherited | command.variables | {"MEMPALACE_READ_ONLY": "1"}
    started = time.monotonic()
    if command.event:
        return Answer(context=_fire(command, variables), is_late=time.monotonic() - started > command.seconds)
    return Answer(tools=handshake(command.words, variables))


def handshake(words: list[str], variables: dict[str, str]) -> int:
    """Gives the number of tools, once the server has also answered a call to `status`."""
    import anyio
    from mcp import Client, StdioServerParameters, stdio_client

    server = StdioServerParameters(command=words[0], args=words[1:], env=variables, cwd=Path.home())
    with tempfile.TemporaryFile("w+", encoding="utf-8", errors="replace") as log:

        async def greet() -> tuple[int, str]:
            with anyio.fail_after(_SECONDS):
                async with Client(stdio_client(server, cast(TextIO, log)), mode="legacy") as client:
                    tools = (await client.list_tools()).tools
                    status = await client.call_tool("mempalace_status", {})
            return len(tools), getattr(status.content[0], "text", "") if status.is_error else ""

        try:
            count, problem = anyio.run(greet)
        except Exception as error:  # The SDK wraps whatever ended the process in exception groups.
            log.seek(0)
            problem = _last_line(log.read()) or _cause(error)
    if problem:
        raise PalaceError(f"The server {words[0]} did not answer: {problem.rstrip('.')}.", _REMEDY)
    return count


def in_shell(line: str, windows_shell: Shell, posix_shell: str = "/bin/sh") -> list[str]:
    if sys.platform != "win32":
        return [posix_shell, "-c", line]
    if windows_shell == "bash" and (bash := _git_bash()):
        return [bash, "-c", line]
    return in_powershell(line)


def in_powershell(line: str) -> list[str]:
    return [shutil.which("pwsh") or "powershell", "-NoProfile", "-NonInteractive", "-Command", line]


def _git_bash() -> str | None:
    """The `bash` on the PATH may be WSL's, which hosts pass over."""
    git = shutil.which("git")
    beside_git = [folder / "bin" / "bash.exe" for folder in Path(git).parents[1:3]] if git else []
    return environment.variable("CLAUDE_CODE_GIT_BASH_PATH") or next(
        map(str, filter(Path.is_file, beside_git)), None
    )


def _fire(command: Command, variables: dict[str, str]) -> int:
    message = {"hook_event_name": command.event, "session_id": "doctor", "source": "startup"}
    try:
        done = subprocess.run(
            command.words,
            input=json.dumps(message).encode(),
            env=variables,
            cwd=Path.home(),
            capture_output=True,
            timeout=_SECONDS,
        )
    except (OSError, ValueError, subprocess.TimeoutExpired) as error:
        fault = f"did not run: {_cause(error)}"
    else:
        out, complaint = (stream.decode(errors="replace").strip() for stream in (done.stdout, done.stderr))
        if done.returncode:
            fault = f"exited with {done.returncode}: {_last_line(complaint or out) or 'it said nothing'}"
        elif _last_line(complaint).startswith("mempalace: "):
            fault = f"failed: {_last_line(complaint).removeprefix('mempalace: ')}"
        elif (context := _context_in(out)) is None:
            fault = f"printed {out[:200]!r}, which is not a JSON object"
        else:
            return context
    raise PalaceError(f"The {command.event} hook {fault.rstrip('.')}.", _REMEDY)


def _context_in(printed: str) -> int | None:
    try:
        answer = json.loads(printed)
        answer = answer.get("hookSpecificOutput", answer)
        return len(answer.get("additionalContext") or answer.get("additional_context") or "")
    except (ValueError, AttributeError):
        return None


def _last_line(text: str) -> str:
    return text.strip().rpartition("\n")[2].strip()[:300]


def _cause(error: BaseException) -> str:
    while isinstance(error, BaseExceptionGroup):
        error = error.exceptions[0]
    is_late = isinstance(error, TimeoutError | subprocess.TimeoutExpired)
    return f"nothing came in {_SECONDS} seconds" if is_late else str(error) or repr(error)
