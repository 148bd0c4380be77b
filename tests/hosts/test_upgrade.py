"""`init` over what 1.0.0 installed."""

import shutil
import subprocess
import sys
import tomllib

import pytest
from support import DEADLINE, ROOT

from mempalace import hosts
from mempalace.config import load_settings

RELEASE = "00883d6"
CONNECT = """
from mempalace import __file__, config, hosts
for host in hosts.known():
    host.apply(hosts.Launch.of(config.load_settings()))
print(__file__, *(host.name for host in hosts.known()), sep="\\n")
"""
CONFIG = '# Mine\n\nmodel = "o5"\n'
TRUST = '\n[hooks.state."hooks.json:stop:0:0"]\ntrusted_hash = "sha256:1"\n'


def files(home):
    return {path: path.read_bytes() for path in home.rglob("*") if path.is_file() and path.suffix != ".bak"}


def test_it_is_brought_up_to_date_and_codex_need_not_trust_its_hooks_again(home, tmp_path):
    git = ["git", "-C", ROOT, "archive", "-o", tmp_path / "release.tar", RELEASE]
    git += ["mempalace", "skills", "integrations"]
    if not shutil.which("git") or subprocess.run(git, capture_output=True, check=False).returncode:
        pytest.skip("needs the project's history")
    shutil.unpack_archive(tmp_path / "release.tar", tmp_path / "release", filter="data")
    config, hooks = home / ".codex" / "config.toml", home / ".codex" / "hooks.json"
    config.parent.mkdir()
    config.write_bytes(CONFIG.encode())
    source, *names = subprocess.check_output(
        [sys.executable, "-c", CONNECT], cwd=tmp_path / "release", text=True, timeout=DEADLINE
    ).splitlines()
    assert "release" in source
    config.write_bytes(config.read_bytes() + TRUST.encode())
    trusted, launch = hooks.read_bytes(), hosts.Launch.of(load_settings())
    old = [host for host in hosts.known() if host.name in names]
    assert all(host.is_connected() for host in old) and any(host.check(launch) for host in old)

    for host in old:
        host.apply(launch)

    assert hooks.read_bytes() == trusted
    settings = tomllib.loads(config.read_text("utf-8"))
    assert settings["mcp_optional_startup_grace_ms"] == 30_000
    assert "required" not in settings["mcp_servers"]["mempalace"]
    upgraded = files(home)
    for host in old:
        host.apply(None)
    assert files(home) == {config: (CONFIG + TRUST).encode()}
    for host in old:
        host.apply(launch)
    assert {**files(home), config: b""} == {**upgraded, config: b""}
