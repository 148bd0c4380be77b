import os
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")

# The model is downloaded once, to the real cache, and not into every temporary home.
os.environ.setdefault("HF_HOME", str(Path.home() / ".cache" / "huggingface"))

HOST_VARIABLES = ("MEMPALACE_", "XDG_", "CLAUDE_", "CODEX_", "GEMINI_", "CURSOR_", "HERMES_", "DSH_")


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """A temporary home, for this process and its children."""
    folder = tmp_path / "home"
    folder.mkdir()
    for name in [name for name in os.environ if name.startswith(HOST_VARIABLES)]:
        monkeypatch.delenv(name)
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(folder))
    for name in ("APPDATA", "LOCALAPPDATA"):
        monkeypatch.setenv(name, str(folder / name))
    return folder
