"""The command lines that hosts are given. They are absolute, since a desktop app has a bare PATH."""

import re
import shlex
import sys
import sysconfig
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, Self

from mempalace import environment
from mempalace.config import Settings

Shell = Literal["bash", "powershell"]
"""On Windows. A host that wants bash uses PowerShell where Git Bash is missing."""


@dataclass(frozen=True)
class Launch:
    server: list[str]
    hook: list[str]
    cli: list[str]
    variables: dict[str, str]
    """What the server and the command line need, where folders are not the default ones."""
    windows: bool = sys.platform == "win32"

    @classmethod
    def of(cls, settings: Settings) -> Self:
        """A host does not inherit this shell's variables, so what they chose is spelt out."""
        hook = _program("mempalace-hook", "mempalace.hook")
        variables = {}
        if environment.config_dir() != Path.home() / ".mempalace":
            variables["MEMPALACE_CONFIG_DIR"] = str(environment.config_dir())
            hook += ["--config-dir", str(environment.config_dir())]
        if settings.palace != environment.palace_path(environment.read_config().get("palace_path")):
            variables["MEMPALACE_PALACE_PATH"] = str(settings.palace)
            hook += ["--palace", str(settings.palace)]
        server = _program("mempalace-light-mcp", "mempalace.mcp_server", "--tools", "core")
        return cls(server, hook, _program("mempalace", "mempalace"), variables)

    def hook_command(self, event: str, harness: str, windows_shell: Shell) -> str:
        words = [*self.hook, "--hook", event, "--harness", harness]
        if not self.windows:
            return shlex.join(words)
        # With forward slashes and nothing to quote, bash, cmd and PowerShell read a line alike.
        words = [word.replace("\\", "/") for word in words]
        if windows_shell == "bash":
            return " ".join(map(_for_either_shell, words))
        quoted = [word if re.fullmatch(r"[\w:/.-]+", word) else _powershell_string(word) for word in words]
        # PowerShell prints a quoted path, unless `&` tells it to run one.
        return " ".join(quoted if quoted[0] == words[0] else ["&", *quoted])


def _for_either_shell(word: str) -> str:
    """`C:/Users/'Zoë E'/hook.exe`. PowerShell runs a path that starts bare, and bash joins the pieces too."""

    def quoted(name: str) -> str:
        # The two share no escape, so each kind of quote holds the other.
        pieces = re.findall("(['‘’‚‛]+)|([^'‘’‚‛]+)", name)
        return "".join(f'"{apostrophes}"' if apostrophes else f"'{rest}'" for apostrophes, rest in pieces)

    return "/".join(name if re.fullmatch(r"[\w:.-]*", name) else quoted(name) for name in word.split("/"))


def _powershell_string(word: str) -> str:
    return "'" + re.sub("['‘’‚‛]", r"\g<0>\g<0>", word) + "'"


def _program(script: str, module: str, *arguments: str) -> list[str]:
    path = Path(sysconfig.get_path("scripts")) / (script + (".exe" if sys.platform == "win32" else ""))
    # -P keeps the project that a host runs in off the import path.
    return [str(path)] if path.is_file() else [sys.executable, "-P", "-m", module, *arguments]
