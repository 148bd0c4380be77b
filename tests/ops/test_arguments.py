import datetime as dt
import inspect
import json
import keyword
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import Refused

from mempalace import Palace, PalaceError
from mempalace.errors import UsageError
from mempalace.ops.registry import operations


def read(operation, **given):
    return operations()[operation].arguments.read(given)


@pytest.mark.parametrize(
    ("sent", "meant"), [("2", 2), (2.0, 2), (" 2 ", 2), (None, 5), (" ", 5), (0, 1), (10**30, 100)]
)
def test_a_count_is_read_as_models_send_it(sent, meant):
    assert read("search", query="x", limit=sent)["limit"] == meant


@pytest.mark.parametrize(
    ("name", "sent", "meant"),
    [
        ("tags", '["a", "b"]', ["a", "b"]),
        ("tags", "a", ["a"]),
        ("tags", 2026, ["2026"]),
        ("tags", ("a", "half \ud83c"), ["a", "half \ufffd"]),
        ("tags", '["\\ud83c"]', ["\ufffd"]),
        ("content", '["a"]', '["a"]'),
        ("room", 2026, "2026"),
        ("room", "", None),
        ("date", dt.date(2026, 3, 2), "2026-03-02"),
        ("source_file", Path("a.md"), "a.md"),
    ],
)
def test_other_values_are_read_as_meant(name, sent, meant):
    assert read("add_drawer", **{"wing": "w", "content": "x", name: sent})[name] == meant


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"query": " "}, "query is missing or blank"),
        ({"query": "x" * 10_001}, "10000 characters"),
        ({"query": ("a", "b")}, "query is wrong"),
        ({"query": "x", "limit": 2.5}, "limit is wrong"),
        ({"query": "x", "explain": "maybe"}, "explain is wrong"),
        ({"query": "x", "wings": "a"}, "'wings'. Did you mean wing?"),
    ],
)
def test_a_wrong_argument_is_refused_by_name(given, message):
    with pytest.raises(UsageError, match=message):
        read("search", **given)


def test_endless_nesting_is_refused():
    with pytest.raises(UsageError, match="nested"):
        read("get_drawers", drawer_ids="[" * 200_000)


VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(st.characters(), max_size=5),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.just("\ud800"), inner),
    max_leaves=3,
)


@settings(max_examples=25)
@given(VALUES)
def test_any_value_for_any_argument_is_storable_or_refused(value):
    for name, operation in operations().items():
        plain = dict.fromkeys(operation.arguments.required, "x")
        for argument in operation.arguments.properties:
            try:
                taken = read(name, **plain | {argument: value})
            except UsageError as error:
                taken = error.report()
            assert json.dumps(taken, ensure_ascii=False).encode()


async def test_a_result_is_compact_json_and_a_failure_names_the_next_step(connect):
    async with connect() as host:
        result = await host.client.call_tool("mempalace_list_wings", {"wait_for_previous": True})
        assert [block.text for block in result.content] == ['{"wings":{}}']
        with pytest.raises(Refused) as refusal:
            await host.call("get_drawer", drawer_id="nothing")
    failure = json.loads(str(refusal.value))
    assert failure["success"] is False and "'nothing'" in failure["error"] and "Search" in failure["hint"]


def test_every_operation_is_a_documented_method(palace):
    for name, operation in operations().items():
        method = getattr(palace, name)
        assert not keyword.iskeyword(name) and name in dir(palace) and method.__doc__
        assert inspect.signature(method).parameters.keys() == operation.arguments.properties.keys()
    assert not hasattr(palace, "serch")


def test_python_takes_by_position_what_the_command_line_does(palace, tmp_path):
    palace.add_drawer("The van is blue.", wing="shop")
    palace.export(file=tmp_path / "all.jsonl")
    with Palace(tmp_path / "copy") as copy:
        copy.import_from(tmp_path / "all.jsonl")
        assert copy.list_wings()["wings"] == {"shop": 1}
    with pytest.raises(PalaceError, match="by position"):
        palace.add_drawer("shop", "The van is red.")
