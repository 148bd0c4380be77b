"""Where settings come from: the only reader of `config.json` and of environment variables.

Hooks use this on every turn, so it needs the standard library alone. `config.py` validates the result.
"""

import json
import os
import sys
from pathlib import Path

from mempalace import files
from mempalace.errors import PalaceError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_PREFIX = "MEMPALACE_"
_SECTIONS = ("embedder", "llm", "hooks")
# MemPalace 3.x spellings.
_ALIASES = {"mcp_read_only": "read_only", "mcp_http_token": "token", "palace": "palace_path"}


def variable(name: str) -> str | None:
    return os.environ.get(name) or None


def variables() -> dict[str, str]:
    """A copy of the environment, to adjust for a child process."""
    return dict(os.environ)


def forbid_runtime_telemetry() -> None:
    """ONNX Runtime keeps a device id and queues reports from its import on, unless this is set before it."""
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"


def locale_language() -> str:
    """The code of the user's own language, such as "de". It is "c" where no locale is set."""
    import locale

    named = variable("LC_ALL") or variable("LC_MESSAGES") or variable("LANG")
    if not named and sys.platform == "win32":
        import ctypes

        named = locale.windows_locale.get(ctypes.windll.kernel32.GetUserDefaultUILanguage())
    return (named or "C").split(".")[0].split("_")[0].lower()


def config_dir() -> Path:
    # Not XDG: Codex hides those variables from servers, which would then open a different palace.
    return files.expanded(variable("MEMPALACE_CONFIG_DIR") or "~/.mempalace").absolute()


def config_path() -> Path:
    return config_dir() / "config.json"


def identity_path() -> Path:
    return config_dir() / "identity.txt"


def read_config() -> "dict[str, Any]":
    """`config.json` as written, or nothing if there is none."""
    path = config_path()
    try:
        written = json.loads(files.read_bytes(path).strip() or b"{}")
    except FileNotFoundError:
        return {}
    except (OSError, ValueError, RecursionError) as error:
        raise PalaceError(f"Cannot read {path}: {error}.", "Correct the file, or move it away.") from None
    if not isinstance(written, dict):
        raise PalaceError(f"{path} does not hold a JSON object.", "See config.example.json for its shape.")
    return written


def raw_settings() -> "dict[str, Any]":
    """`config.json` overlaid with variables: `MEMPALACE_HOOKS_AUTO_SAVE` sets `hooks.auto_save`."""
    settings = read_config()
    # Sorted, so that MEMPALACE_PALACE_PATH wins over its alias MEMPALACE_PALACE.
    for name, value in sorted(os.environ.items()):
        if not name.startswith(_PREFIX) or not value:
            continue
        key = name.removeprefix(_PREFIX).lower()
        section, _, inner = key.partition("_")
        if section in _SECTIONS and isinstance(settings.get(section, {}), dict):
            settings.setdefault(section, {})[inner] = _read_variable(key, value)
        else:
            settings[_ALIASES.get(key, key)] = _read_variable(key, value)
    return settings


def _read_variable(key: str, value: str) -> object:
    if key in ("palace", "palace_path", "backup_path"):
        return str(files.expanded(value).absolute())  # from where it was typed, like --palace
    if key in ("hooks_exclude", "runners"):
        try:
            return (
                json.loads(value) if value.lstrip()[:1] in ("[", "{") else [*map(str.strip, value.split(","))]
            )
        except (ValueError, RecursionError) as error:
            raise PalaceError(f"{_PREFIX}{key.upper()} is not JSON: {error}.", "Correct it.") from None
    return value


def palace_path(configured: str | Path | None) -> Path:
    """A relative path in `config.json` starts at that file's folder, since hosts start servers anywhere."""
    return config_dir() / files.expanded(configured or "palace")


def is_on(value: object) -> bool:
    """A switch as a file or a variable spells it."""
    return str(value).lower() in ("1", "true", "yes", "on", "t", "y")
