"""The lines that Windows hosts get, run in the real shells."""

import json
import shutil
import subprocess
import sys

import pytest
from support import DEADLINE

from mempalace.hosts import Launch
from mempalace.hosts.trials import in_powershell

FOLDERS = ["Zoë", "Zoë Example", "O'Brien & Søn (x86)", "it’s ''$HOME`; #1", "山田 “太郎” {a},@b"]


@pytest.mark.skipif(sys.platform == "win32", reason="its programs are shell scripts")
@pytest.mark.parametrize(("spelt_for", "shell"), [("bash", "bash"), ("bash", "pwsh"), ("powershell", "pwsh")])
def test_a_hook_in_an_awkward_folder_gets_its_arguments(spelt_for, shell, tmp_path):
    if not shutil.which(shell):
        pytest.skip(f"needs {shell}")
    lines, expected = [], []
    for name in FOLDERS:
        program = tmp_path / name / "mempalace-hook"
        program.parent.mkdir()
        program.write_text('#!/bin/sh\nprintf "%s|" "$@"; cat; echo\n')
        program.chmod(0o700)
        launch = Launch([], [str(program), "--palace", str(program.parent)], [], {}, windows=True)
        lines.append(launch.hook_command("stop", "any", spelt_for))
        expected.append(f"--palace|{program.parent}|--hook|stop|--harness|any|")
    script, message = "\n".join(lines), json.dumps({"prompt": "Zoë"})
    words = in_powershell(script) if shell == "pwsh" else [shell, "-c", script]
    done = subprocess.run(words, input=message.encode(), capture_output=True, timeout=DEADLINE, check=True)
    assert done.stdout.decode().splitlines() == [expected[0] + message, *expected[1:]]
