"""Arguments that name a file."""

import sys

import pytest

from mempalace.errors import PalaceError


@pytest.mark.skipif(sys.platform == "win32", reason="there, any user's name has a home folder")
@pytest.mark.parametrize("typed", ["~no-such-user/notes", "notes/\0"])
def test_a_path_that_cannot_be_one_is_refused_by_name(palace, typed):
    palace.add_drawer(wing="home", content="The boiler was serviced.")
    calls = (palace.mine, palace.sync, palace.export, palace.backup, palace.import_from, palace.evaluate)
    for call in (*calls, palace.exclude_project, lambda plan: palace.kg_normalize(plan=plan)):
        with pytest.raises(PalaceError, match="not a usable path"):
            call(typed)


@pytest.mark.skipif(sys.platform == "win32", reason="there, any user's name has a home folder")
def test_a_wing_that_begins_with_a_tilde_can_be_excluded(palace):
    assert palace.exclude_project("~attic")["settings"]["exclude"] == ["~attic"]
    assert palace.exclude_project("~attic", remove=True)["settings"]["exclude"] == []


@pytest.mark.skipif(sys.platform == "win32", reason="there, such a file is merely not found")
def test_a_path_that_the_system_refuses_is_named(palace, tmp_path):
    for call in (palace.mine, palace.evaluate, lambda plan: palace.kg_suggest(plan=plan)):
        with pytest.raises(PalaceError, match=r"xxx|no file or folder"):
            call(str(tmp_path / ("x" * 300)))
