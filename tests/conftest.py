import itertools
import json
import os
from contextlib import asynccontextmanager
from functools import lru_cache
from pathlib import Path
from typing import Any

import pytest
from conformance import faults, hints
from hypothesis import settings
from mcp import Client
from support import Host, Outcome

from mempalace import Palace
from mempalace.background import Background
from mempalace.cli.main import main
from mempalace.config import EmbedderSettings
from mempalace.models import runtime
from mempalace.models.converted import Converted
from mempalace.models.model_files import locate
from mempalace.models.pinned import ENTAILMENT
from mempalace.ops.registry import Operation
from mempalace.server.app import build_server
from mempalace.upkeep import chores

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")

# The model is downloaded once, to the real cache, and not into every temporary home.
os.environ.setdefault("HF_HOME", str(Path.home() / ".cache" / "huggingface"))

HOST_VARIABLES = (
    "MEMPALACE_",
    "XDG_",
    "CLAUDE_",
    "CODEX_",
    "GEMINI_",
    "CURSOR_",
    "HERMES_",
    "DSH_",
    "COPILOT_",
    "OPENCODE_",
    "OPENCLAW_",
)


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
    # Or every test that writes would start a process.
    monkeypatch.setenv("MEMPALACE_AUTO_BACKUP", "false")
    return folder


@pytest.fixture(autouse=True)
def typed_results(monkeypatch):
    """Every operation that runs in this process must return what it declares, and no other key."""
    run, found = Operation.__call__, set()

    def checked(operation, ctx, given):
        result = run(operation, ctx, given)
        found.update(faults(result, hints(operation.function).get("return", Any), operation.name))
        return result

    monkeypatch.setattr(Operation, "__call__", checked)
    yield
    # Not during the call, where a server would turn the failure into a reply.
    assert not found


@pytest.fixture(scope="session", autouse=True)
def loaded_once():
    """Each palace that is opened would load its model anew. A test that damages one uses a cache of its own."""
    load, real_cache = runtime.load, os.environ["HF_HOME"]
    shared = lru_cache(maxsize=2)(load)

    def loaded(model, tokenizer, **options):
        return (shared if model.is_relative_to(real_cache) else load)(model, tokenizer, **options)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(runtime, "load", loaded)
        yield


@pytest.fixture(scope="session")
def model():
    """The real models, fetched if this machine lacks them."""
    locate(EmbedderSettings(), download=True)
    if not (entailment := Converted(ENTAILMENT)).is_whole():
        entailment.start().join()


@pytest.fixture
def palace(tmp_path, monkeypatch, model):
    """The Python API, on the palace that `cli`, `connect` and child processes also use.

    Vectors are made only when a test calls `embed`, so that none depends on timing.
    """
    monkeypatch.setenv("MEMPALACE_PALACE_PATH", str(tmp_path / "palace"))
    monkeypatch.setattr(Background, "wake", lambda self, work: None)
    with Palace() as opened:
        yield opened


@pytest.fixture
def ctx(palace):
    """The palace's `Context`, for tests of what lies below the operations."""
    return palace._ctx


@pytest.fixture
def embed(ctx):
    """Make the pending vectors, without the cost of starting Chroma."""
    return lambda: chores.catch_up(ctx)


@pytest.fixture
def cli(palace, capsys):
    """Run a command in this process."""

    def run(*arguments):
        capsys.readouterr()
        try:
            code = main([str(argument) for argument in arguments])
        except SystemExit as stop:
            code = stop.code
        return Outcome(code, *capsys.readouterr())

    return run


@pytest.fixture
def connect(ctx):
    """`async with connect() as host`: the SDK's client, on a server in this process."""

    @asynccontextmanager
    async def connected(caller=ctx, core_only=False):
        server = build_server(lambda request: caller, core_only=core_only)
        async with Client(server, mode="legacy", read_timeout_seconds=60) as client:
            yield Host(client)

    return connected


@pytest.fixture
def other(palace, tmp_path):
    """A second palace."""
    with Palace(tmp_path / "other") as opened:
        yield opened


@pytest.fixture
def records(tmp_path):
    """All that a palace exports, without the first and last lines."""
    numbers = itertools.count()

    def exported(palace):
        path = tmp_path / f"records-{next(numbers)}.jsonl"
        palace.export(path)
        return [json.loads(line) for line in path.read_bytes().split(b"\n")[1:-2]]

    return exported
