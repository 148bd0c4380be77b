"""Hosts' settings keep their comments, order and layout."""

import random
import re
import tomllib
from pathlib import Path

import pytest

from mempalace.hosts import Launch, json_text
from mempalace.hosts.parts import Hooks, Server

LAUNCH = Launch(["/bin/mempalace-light-mcp"], ["/bin/mempalace-hook"], [], {}, False)
JSON = [Server(Path("settings.json")), Hooks(Path("settings.json"), {"Stop": "stop"})]
TOML = Server(Path("config.toml"), "mcp_servers")


def added(text, parts=JSON):
    for part in parts:
        text = part.add(text, "any", LAUNCH)
    return text


def removed(text, parts=JSON):
    for part in parts:
        text = part.remove(text)
    return text


def test_an_entry_is_written_in_the_files_own_style():
    text = '// top\n{\n\t"mcpServers": {\n\t\t"x": {"url": "http://x"} // mine\n\t\t// "y": {}\n\t}\n}'
    assert added(text, JSON[:1]) == (
        '// top\n{\n\t"mcpServers": {\n\t\t"x": {"url": "http://x"}, // mine\n\t\t"mempalace": {\n'
        '\t\t\t"command": "/bin/mempalace-light-mcp",\n\t\t\t"args": []\n\t\t}\n\t\t// "y": {}\n\t}\n}'
    )


@pytest.mark.parametrize(
    "text",
    [
        '{\n  // Why\n  "a": [1,2,   3], /* and */\n\n  "b": 1.50e3 // last\n}\n// end\n',
        '{\r\n    "mcpServers": {\r\n        "x": {"args": ["/* no */", "//"],},\r\n    },\r\n}\r\n',
        "{\n  a: 'it\\'s }', hex: 0xFF, n: NaN,\n  mcpServers: { x: { n: +.5 } },\n}\n",
        '{\n  "mcpServers": { // none yet\n    // "old": {}\n  }\n}\n',
        '{\n  "hooks": {\n    "Stop": [\n      // {"command": "say"}\n    ]\n  }\n}\n',
        '{"hooks":{"Stop":[{"hooks":[/* mine */{"command":"say"}]}]},"a":"\\u00e9"}',
        '{ "mcpServers": {"x": {}}, "mcpServers": {"y": {}} }',
        "{\n  // nothing yet\n}\n",
    ],
)
def test_json_comes_back_byte_for_byte(text):
    connected = added(text)
    settings = json_text.loads(connected)
    assert settings["mcpServers"]["mempalace"]["command"] == LAUNCH.server[0]
    assert "mempalace-hook" in settings["hooks"]["Stop"][-1]["hooks"][0]["command"]
    assert added(connected) == connected
    assert removed(connected) == text


def test_any_edit_of_any_layout_gives_the_right_value_and_keeps_the_comments():
    chance = random.Random(1)

    def value(depth):
        kind = chance.randrange(4 if depth else 2)
        if kind < 2:
            return chance.choice([2, None, "//", "a,}", "'"])
        items = [value(depth - 1) for _ in range(chance.randrange(4))]
        return items if kind == 2 else dict(zip(chance.sample("abcd", 3), items, strict=False))

    def blank(comments):
        mark = f"#{chance.getrandbits(40)}#"
        return chance.choice(["", " ", "\n  ", *[f" // {mark}\n", f"/* {mark} */"] * comments])

    def spelt(one, comments):
        if not isinstance(one, dict | list):
            return "null" if one is None else repr(one)
        pairs = [(f"{key}: ", item) for key, item in one.items()] if isinstance(one, dict) else None
        members = [
            blank(comments) + label + spelt(item, False) + blank(comments)
            for label, item in pairs or [("", item) for item in one]
        ]
        inside = ",".join(members) + chance.choice(["", "," * bool(members)]) + blank(comments)
        return f"{{{inside}}}" if isinstance(one, dict) else f"[{inside}]"

    for _ in range(400):
        before, after = value(2), value(2)
        if type(before) is type(after):
            text = f"{{top: {spelt(before, True)}}}"
            written = json_text.edited(text, lambda settings, to=after: settings.update(top=to), "")
            assert json_text.loads(written) == {"top": after}, text
            assert re.findall(r"#\d+#", written) == re.findall(r"#\d+#", text), text


@pytest.mark.parametrize(
    "text",
    [
        '#:schema x\nmodel = "o5"  # fast\n\n[mcp_servers.x]\ncommand = "x"\n\n# Looks\n[tui]  # dark\na = 1\n',
        '[mcp_servers.x]\ncommand = "x"\n# Looks\n[tui]\n\n# [mcp_servers.old]\n# command = "old"\n',
        'notes = """\n\n# not a comment\n[not a table]\n"""\nlists = [\n  # one\n  [1]\n]\n',
        "# Only a comment\r\n",
        "\n[tui]\na = 1\n\n\n",
        "[tui]\na = 1",
    ],
)
def test_toml_comes_back_byte_for_byte(text):
    connected = added(text, [TOML])
    assert tomllib.loads(connected)["mcp_servers"]["mempalace"]["command"] == LAUNCH.server[0]
    assert ("# Looks\n[tui]" in connected) == ("Looks" in text)
    assert removed(connected, [TOML]) == text


@pytest.mark.parametrize("later", ["\n# Work\n[profiles.work]\na = 1\n", "\n# [mcp_servers.off]\n"])
def test_what_was_written_below_our_table_outlasts_it(later):
    assert removed(added('model = "o5"\n', [TOML]) + later, [TOML]) == 'model = "o5"\n' + later
