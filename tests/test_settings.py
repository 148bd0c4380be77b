import json
import shutil
import sys

import pytest
from support import ROOT

from mempalace.config import Settings, load_settings, save_settings
from mempalace.errors import PalaceError
from mempalace.language.languages import Languages
from mempalace.models.model_files import chosen

EXAMPLE = ROOT / "config.example.json"


@pytest.fixture
def config(home):
    (home / ".mempalace").mkdir()
    return home / ".mempalace" / "config.json"


def test_the_example_has_every_setting_at_its_default():
    assert json.loads(EXAMPLE.read_bytes()) == Settings().model_dump(exclude={"embedder": {"model"}})


def test_a_copy_of_the_example_lets_the_languages_choose_the_model(config):
    shutil.copy(EXAMPLE, config)
    assert "multilingual" in chosen(load_settings().embedder, Languages(("de",))).model


def test_a_copy_of_the_example_works(config, cli, monkeypatch):
    shutil.copy(EXAMPLE, config)
    monkeypatch.delenv("MEMPALACE_PALACE_PATH")
    assert load_settings().model_dump() == Settings(auto_backup=False).model_dump()
    assert cli("add", "The van is blue.", "--wing", "shop").code == 0
    assert cli("status", "--json").json["palace"] == str(config.parent / "palace")


def test_flags_override_variables_which_override_the_file(config, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    config.write_text(json.dumps({"palace_path": "filed", "hooks": {"auto_save": False, "exclude": ["a"]}}))
    assert (load_settings().palace, load_settings().hooks.auto_save) == (config.parent / "filed", False)
    monkeypatch.setenv("MEMPALACE_HOOKS_AUTO_SAVE", "true")
    assert (load_settings().hooks.auto_save, load_settings().hooks.exclude) == (True, ["a"])
    for variable in ("MEMPALACE_PALACE", "MEMPALACE_PALACE_PATH"):
        monkeypatch.setenv(variable, variable.lower())
        assert load_settings().palace == tmp_path / variable.lower()
    assert load_settings("flagged").palace == tmp_path / "flagged"
    monkeypatch.setenv("MEMPALACE_BACKUP_PATH", "copies")
    assert load_settings().backup_path == str(tmp_path / "copies")


@pytest.mark.skipif(sys.platform == "win32", reason="there, any user's name has a home folder")
@pytest.mark.parametrize("path", ["~no-such-user/x", "x\0"])
def test_a_path_that_cannot_be_one_is_refused_by_name(config, cli, monkeypatch, path):
    outcomes = [cli("status", "--palace", path), cli("logstream", "watch", "--state-file", path)]
    outcomes.append(cli("artifact", "put", "--kind", "log", "--created-by", "bo", "--file", path))
    monkeypatch.delenv("MEMPALACE_PALACE_PATH")
    for name in ("palace_path", "backup_path"):
        config.write_text(json.dumps({name: path}))
        outcomes.append(cli("restore"))
    assert [one.code > 0 and "not a usable path" in one.err for one in outcomes] == [True] * 5


@pytest.mark.parametrize("exclude", ["a, b c", '["a", "b c"]'])
def test_lists_and_tables_have_variables_too(monkeypatch, exclude):
    monkeypatch.setenv("MEMPALACE_HOOKS_EXCLUDE", exclude)
    monkeypatch.setenv("MEMPALACE_RUNNERS", '{"list": ["ls", "-l"]}')
    assert (load_settings().hooks.exclude, load_settings().runners) == (["a", "b c"], {"list": ["ls", "-l"]})


def test_only_its_own_variable_moves_the_config_folder(home, monkeypatch):
    monkeypatch.setenv("XDG_CONFIG_HOME", str(home / "xdg"))
    assert load_settings().palace == home / ".mempalace" / "palace"
    monkeypatch.setenv("MEMPALACE_CONFIG_DIR", "~/moved")
    assert load_settings().palace == home / "moved" / "palace"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_other_keys_are_let_be_however_the_file_was_saved(config, encoding):
    written = {"collection_name": "Zoë", "hooks": {"daemon": True}, "date_order": "day-first"}
    config.write_text(json.dumps(written, ensure_ascii=False) + "\r\n", encoding=encoding)
    assert load_settings().date_order == "day-first"
    save_settings({"hooks": {"auto_save": False}})
    assert json.loads(config.read_bytes()) == written | {"hooks": {"daemon": True, "auto_save": False}}


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("{,", "Cannot read"),
        pytest.param("[" * 100_000, "Cannot read", id="deep"),
        ("[]", "JSON object"),
        ('{"embedder": {"pooling": "max"}}', "embedder.pooling"),
    ],
)
def test_a_faulty_file_is_named_with_its_cause(config, text, cause):
    config.write_text(text)
    with pytest.raises(PalaceError, match=cause) as refusal:
        load_settings()
    assert str(config) in str(refusal.value)


def test_a_misspelt_read_only_switch_does_not_mean_writable(monkeypatch):
    monkeypatch.setenv("MEMPALACE_MCP_READ_ONLY", "ture")
    with pytest.raises(PalaceError, match="read_only"):
        load_settings()
