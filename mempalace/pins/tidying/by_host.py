"""Tidying by an installed host, run headless on the user's own plan, with no tool but `tidy` and no capture."""

import json
import shutil
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from mempalace import environment
from mempalace.context import Context
from mempalace.errors import PalaceError
from mempalace.files import write_atomically
from mempalace.hosts import headless
from mempalace.instructions import TIDYING
from mempalace.pins.tidying.errand import Errand
from mempalace.records import Json

_ROLE = "You tidy a memory, with the one tool that is there for it."
_TOKENS_A_LAUNCH = 40_000
_PATIENCE_SECONDS = 900
# Codex has no one switch for its own tools, and none at all for `apply_patch`, which the sandbox refuses.
_CODEX_FEATURES = """shell_tool unified_exec view_image image_generation browser_use computer_use apps plugins hooks
    multi_agent goals memories sleep_tool tool_suggest"""


def _claude(folder: Path) -> list[str]:
    return [
        *("--print", "--no-session-persistence", "--disable-slash-commands", "--system-prompt", _ROLE),
        *headless.claude_settings(folder, {"disableAllHooks": True, "autoMemoryEnabled": False}),
        *("--tools", ""),
    ]


def _codex(folder: Path) -> list[str]:
    settings: Json = {f"features.{name}": False for name in _CODEX_FEATURES.split()}
    settings |= {"web_search": "disabled", "notify": [], "tool_output_token_limit": 30_000}
    (folder / "role.txt").write_text(_ROLE, "utf-8")
    settings |= {"approval_policy": "never", "model_instructions_file": str(folder / "role.txt")}
    sandbox = ["--skip-git-repo-check", "--sandbox", "read-only"]
    return ["exec", "-", "--ephemeral", *sandbox, *headless.codex_settings(settings)]


HOSTS = {"claude": _claude, "codex": _codex}
"""By program. Each gives its arguments."""


def run(ctx: Context, host: str, errand: Errand, on_step: Callable[[], None]) -> str:
    """Until the errand is over, or a launch gets nothing done. Gives the host's last words."""
    if not (program := shutil.which(host)):
        raise PalaceError(f"The program {host} was not found.", "Install it, or choose another with --using.")
    # An empty folder, so that no project's instructions, hooks or servers are loaded.
    with tempfile.TemporaryDirectory(prefix="mempalace-tidy-", ignore_cleanup_errors=True) as scratch:
        folder = Path(scratch)
        headless.save_caller(folder, ctx.settings, ctx.url, ctx.scope.wings)
        server = headless.with_server(host, folder, "tidier")
        command = [str(Path(program).absolute()), *HOSTS[host](folder), *server]
        while True:
            batches, errand.pause_at, errand.idle_calls = errand.batches, errand.tokens + _TOKENS_A_LAUNCH, 0
            save(folder, errand)
            _launch(ctx, command, folder, errand, on_step)
            if errand.is_over or errand.batches == batches:
                return headless.said(folder).read_text("utf-8", errors="replace")


def save(folder: Path, errand: Errand) -> None:
    write_atomically(folder / "errand.json", json.dumps(vars(errand)))


def load(folder: Path) -> Errand:
    return Errand(**json.loads((folder / "errand.json").read_bytes()))


def _launch(
    ctx: Context, command: list[str], folder: Path, errand: Errand, on_step: Callable[[], None]
) -> None:
    (empty := folder / "work").mkdir(exist_ok=True)
    variables = environment.variables() | headless.WITHOUT_CAPTURE
    with headless.running(command, TIDYING, folder, empty, variables) as child:
        deadline = time.monotonic() + _PATIENCE_SECONDS
        for _ in headless.watch(child):
            now = load(folder)
            if now.batches > errand.batches:
                deadline = time.monotonic() + _PATIENCE_SECONDS
            vars(errand).update(vars(now))
            on_step()
            if not ctx.resources.background.has_time(deadline):
                return
