import os
import re
import subprocess
import sys
from collections import deque
from typing import Literal, NotRequired, TypedDict, get_args, get_origin, is_typeddict

import pytest
from conformance import faults, hints
from support import ROOT

from mempalace.ops.registry import operations

SCRIPT = """\
import datetime as dt
from pathlib import Path
from mempalace import Palace

text: str = Palace().search("a")["results"][0]["text"]
with Palace(Path("notes")) as palace:
    filed = palace.add_drawer("a", wing="w", date=dt.date.today(), tags=("b",), source_file=Path("c"))
    palace.get_drawers(drawer_ids={filed["drawer_id"]})
    palace.serach("a")  # attr-defined
    palace.search("a", limt=1)  # call-arg
    palace.add_drawer("a")  # call-arg
    palace.search("a")["results"][0]["txet"]  # typeddict-item
    count: int = palace.list_tunnels()[0]["source"]["wing"]  # assignment
"""


class Part(TypedDict):
    kind: Literal["a"]
    share: float | None


class Whole(TypedDict):
    parts: list[Part]
    counts: NotRequired[dict[str, int]]


@pytest.mark.parametrize(
    ("value", "fault"),
    [
        ({"parts": [{"kind": "a", "share": 1}, {"kind": "a", "share": None}], "counts": {"a": 1}}, None),
        ({}, "it lacks parts"),
        ({"parts": ()}, "it.parts is ()"),
        ({"parts": [{"kind": "a", "share": 1, "more": 1}]}, "it.parts[].more is not declared"),
        ({"parts": [{"kind": "b", "share": 1}]}, "it.parts[].kind is 'b'"),
        ({"parts": [{"kind": "a", "share": "1"}]}, "it.parts[].share is '1'"),
        ({"parts": [], "counts": {"a": True}}, "it.counts.a is True"),
    ],
)
def test_the_check_on_every_result_finds_what_does_not_conform(value, fault):
    assert [one.partition(", not ")[0] for one in faults(value, Whole, "it")] == ([fault] if fault else [])


def test_every_operation_declares_a_typed_result():
    def is_typed(result):
        return is_typeddict(get_args(result)[0] if get_origin(result) is list else result)

    assert [name for name, one in operations().items() if not is_typed(hints(one.function)["return"])] == []


def test_mypy_knows_the_methods_and_results_in_a_users_script(tmp_path):
    (tmp_path / "script.py").write_text(SCRIPT)
    # Reading the dependencies' own types would take most of a minute, and no result uses them.
    command = [sys.executable, "-m", "mypy", "--strict", "--no-site-packages", "--follow-imports=silent"]
    environment = os.environ | {"MYPYPATH": str(ROOT)}
    ran = subprocess.run(
        [*command, "script.py"], cwd=tmp_path, env=environment, capture_output=True, text=True
    )
    found = re.findall(r"^script\.py:(\d+): error: .*\[(.+)\]$", ran.stdout, re.MULTILINE)
    lines = enumerate(SCRIPT.splitlines(), 1)
    assert found == [(str(n), line.partition("# ")[2]) for n, line in lines if "# " in line], ran.stdout


def test_any_sequence_stands_for_a_list_as_the_stub_says(palace):
    filed = palace.add_drawer("Plum jam.", wing="shop", tags=deque(["fruit", "jar"]))
    assert palace.get_drawer(filed["drawer_id"])["metadata"]["tags"] == ["fruit", "jar"]
