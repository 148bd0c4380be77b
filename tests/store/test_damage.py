"""No command replaces a good file with a bad one, and damage gives a message with the next step."""

import random
import subprocess
import sys
from contextlib import suppress

import pytest
from furnishing import furnish

from mempalace import Palace
from mempalace.errors import DamagedError, PalaceError

LONG = " ".join(f"Sentence {number} of the long note." for number in range(400))


@pytest.fixture(scope="module")
def made_once():
    return []


@pytest.fixture
def sound(palace, ctx, embed, made_once):
    """The bytes of a palace that no one has open."""
    if not made_once:
        furnish(palace)
        palace.add_drawer(wing="home", content=LONG, tags=["zebra"])
        embed()
        ctx.db.close()
        made_once.append(ctx.db.path.read_bytes())
    ctx.db.folder.mkdir(0o700, exist_ok=True)
    ctx.db.path.write_bytes(made_once[0])
    return made_once[0]


def overwritten(data, start, junk):
    return data[:start] + junk + data[start + len(junk) :]


HARM = {
    "emptied": lambda data: b"",
    "cut short": lambda data: data[: len(data) // 2],
    "a page's head": lambda data: overwritten(data, len(data) - 3 * 4096, b"\xff" * 1500),
    "text into bytes": lambda data: overwritten(data, data.index(b"Sentence 300"), b"\xff" * 20),
    "text into text": lambda data: overwritten(data, data.index(b"Sentence 300"), b"x" * 20),
    "JSON": lambda data: data.replace(b'["zebra"]', b"xxxxxxxxx"),
    "a table's definition": lambda data: data.replace(b"columnsize = 0", b"columnsizex= 0"),
    "a wing's name": lambda data: data.replace(b"homehome", b"homfhome"),
    "its format": lambda data: overwritten(data, 60, bytes(4)),
}


def test_a_damaged_palace_replaces_no_backup_or_export(cli, ctx, sound, tmp_path):
    out = tmp_path / "out"
    commands = [("backup", out / "b"), ("export", out / "e"), ("export", "--markdown", out)]
    assert [cli(*command).code for command in commands] == [0, 0, 0]
    good = {path: path.read_bytes() for path in out.iterdir()}
    for kind, harm in HARM.items():
        ctx.db.path.write_bytes(harm(sound))
        for command in commands:
            outcome = cli(*command)
            assert outcome.code == 1 and "mempalace restore" in outcome.err, kind
        assert {path: path.read_bytes() for path in out.iterdir()} == good, kind
        assert "mempalace restore" in cli("doctor").out, kind
        assert cli("restore", out / "b", "--replace").code == 0, kind


def test_a_damaged_drawer_costs_a_salvage_only_itself(cli, ctx, other, sound, tmp_path):
    ctx.db.path.write_bytes(HARM["JSON"](sound))
    assert "could not be read: drawers" in cli("export", tmp_path / "e", "--salvage").out
    assert cli("export", tmp_path / "e", "--salvage").code == 2
    imported = other.import_from(tmp_path / "e")
    assert imported["total_drawers"] == 5 and imported["records"]["fact"]["added"]


def test_damage_is_named_whatever_it_breaks(palace, ctx, sound):
    ctx.db.path.write_bytes(HARM["JSON"](sound))
    with pytest.raises(DamagedError, match="mempalace doctor"):
        palace.list_drawers()


def test_no_damage_gives_a_traceback(ctx, sound):
    dice = random.Random(1)
    for start in range(0, len(sound), len(sound) // 12):
        junk = dice.choice([dice.randbytes(1500), bytes(1500), b"x" * 1500])
        ctx.db.path.write_bytes(overwritten(sound, start, junk))
        with Palace() as palace:
            calls = [palace.status, palace.wake_up, palace.list_drawers, palace.kg_timeline, palace.audit]
            for call in (*calls, lambda: palace.add_drawer(wing="home", content="The rent is $900.")):
                with suppress(PalaceError):
                    call()


def test_an_empty_export_does_not_replace_a_full_one(cli, palace, tmp_path):
    palace.add_drawer(wing="home", content="The van is blue.")
    palace.export(tmp_path / "e")
    assert "nothing to export" in cli("export", tmp_path / "e", "--wing", "hoem").err
    assert "The van is blue." in (tmp_path / "e").read_text()


@pytest.mark.parametrize("command", ["export", "backup", "import"])
def test_what_a_killed_command_left_goes_with_the_next(cli, palace, ctx, tmp_path, command):
    palace.add_drawer(wing="home", content="The van is blue.")
    out = tmp_path / "out"
    palace.backup(out / "file")
    script = "import os, pathlib, sys; from mempalace import files; files.partial_in(pathlib.Path(sys.argv[1])).mkdir()"
    place = ctx.db.folder if command == "import" else out
    subprocess.run([sys.executable, "-c", script, place], check=True)
    assert list(place.glob(".*.partial"))
    assert cli(command, out / "file").code == 0
    assert not list(place.glob(".*.partial"))
