import datetime as dt
import io
import json
import subprocess
import sys

import pytest

from mempalace import Palace
from mempalace.cli.setup import wizard
from mempalace.config import DEFAULT_MODEL
from mempalace.errors import PalaceError
from mempalace.language.languages import Languages
from mempalace.models.pinned import MULTILINGUAL_EMBEDDER
from mempalace.recall.waking.wording import whole_sentences
from mempalace.upkeep import chores

NOTES = {
    "2026-01-05": "Die Miete für die Wohnung in der Gartenstraße beträgt 900 Euro im Monat.",
    "2026-01-20": "Wir haben gestern die Rechnungen des Klempners bezahlt, und das war nicht billig.",
    "2026-02-10": "Der Vermieter verlangt ab dem 1. März 950 Euro, weil die Heizung neu ist.",
}


def fill(palace):
    for date, text in NOTES.items():
        palace.add_drawer(wing="home", date=date, content=text)


@pytest.fixture
def german(palace, monkeypatch):
    """With no vectors, and so without the cost of its model."""
    with monkeypatch.context() as setting:
        setting.setenv("MEMPALACE_LANGUAGE", "de")
        with Palace() as maker:
            fill(maker)
    return palace


def test_every_process_follows_the_record_and_not_its_own_setting(german, monkeypatch):
    monkeypatch.setenv("MEMPALACE_LANGUAGE", "fr")
    with Palace(read_only=True) as reader:
        status = reader.status()
        assert (status["languages"], status["vectors"]["model"]) == (["de"], MULTILINGUAL_EMBEDDER.repository)
        assert "reindex --language fr" in status["language_hint"]
        yesterday = str(dt.date.today() - dt.timedelta(1))
        assert reader.search(query="Was ist gestern passiert?")["dates"][0][0] == yesterday


def test_a_named_embedder_stays(german, monkeypatch):
    monkeypatch.setenv("MEMPALACE_EMBEDDER_MODEL", DEFAULT_MODEL)
    with Palace() as opened:
        assert opened.status()["vectors"]["model"] == DEFAULT_MODEL
        assert "the English model" in opened.status()["language_hint"]


def test_a_wrong_code_is_named(palace, monkeypatch):
    monkeypatch.setenv("MEMPALACE_LANGUAGE", "de,klingon")
    with pytest.raises(PalaceError, match="'klingon' is not a language's code"):
        Palace().status()


def test_keywords_find_other_forms_of_a_word(german):
    found = german.search(query="Wie hoch war die Rechnung?")
    assert found["results"][0]["text"] == NOTES["2026-01-20"]
    assert german.search(query="Wie hoch war die Welle?")["evidence"] == "none"
    assert found["results"][0]["speaks_of"] == {"gestern": "2026-01-19"}


def test_english_rules_assert_nothing_of_other_text(german):
    for date, amount in (("2026-03-01", 40), ("2026-03-09", 55)):
        german.add_drawer(wing="home", date=date, content=f"Budget für die Garage: now {amount} €")
    assert not any("revised" in hit for hit in german.search(query="Budget Garage")["results"])
    history = german.history(topic="Budget für die Garage")
    assert [one["values"] for one in history["versions"]] == [[], []]
    assert "only in English" in history["hint"]
    assert german.verify(text=NOTES["2026-02-10"])["ok"]


def test_mining_reads_a_date_in_a_name(german, tmp_path):
    (tmp_path / "notes").mkdir()
    (tmp_path / "notes" / "14. März 2025.md").write_text("Der Zaun ist gestrichen.", encoding="utf-8")
    german.mine(source=str(tmp_path / "notes"))
    assert german.search(query="Zaun")["results"][0]["date"] == "2025-03-14"


def test_changing_language_goes_on_where_it_stopped_while_search_works(palace, ctx, cli, embed, monkeypatch):
    fill(palace)
    embed()
    assert palace.status()["language_hint"].endswith("reindex --language de,en`.")
    assert "Much of the text is in German" in " ".join(cli("doctor").out.split())

    def stop(*arguments, **options):
        raise KeyboardInterrupt

    with monkeypatch.context() as stopping:
        stopping.setattr(chores, "catch_up", stop)
        assert cli("reindex", "--language", "de,en").code != 0
    status = palace.status()
    assert (status["languages"], status["vectors"]["pending"]) == (["de", "en"], 3)
    assert "language_hint" not in status
    assert palace.search(query="Rechnung")["results"][0]["text"] == NOTES["2026-01-20"]

    embed()
    [first, *_] = palace.search(query="How much is the rent of the flat?")["results"]
    assert first["text"] == NOTES["2026-01-05"]
    assert NOTES["2026-02-10"] in [one["text"] for one in first["later"]]
    assert palace.search(query="Wer hat die Fußballweltmeisterschaft gewonnen?")["evidence"] == "none"


@pytest.fixture
def init(cli, monkeypatch):
    monkeypatch.setenv("PATH", "")
    monkeypatch.setenv("LC_ALL", "fr_FR.UTF-8")
    monkeypatch.setattr(wizard, "handshake", lambda *_: 14)
    monkeypatch.setattr(wizard, "_fetch_model", lambda ctx, talk: None)
    return lambda *arguments: cli("init", *arguments)


def test_init_with_yes_proposes_languages_and_takes_only_those_given(init, palace, tmp_path):
    (tmp_path / "notes").mkdir()
    (tmp_path / "notes" / "miete.md").write_text(NOTES["2026-01-05"], encoding="utf-8")
    report = json.loads(init(tmp_path / "notes", "--yes", "--json").out)
    assert (report["languages"], report["proposed_languages"]) == (["en"], ["de", "fr", "en"])
    assert init("--yes", "--language", "pt-BR").code == 0
    assert palace.status()["languages"] == ["pt"]


def test_init_asks_until_it_has_languages(init, palace, monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.StringIO("\nfrench\n" + "\n" * 9))
    assert "'french' is not a language's code" in init().err
    assert palace.status()["languages"] == ["fr", "en"]


def test_an_english_palace_loads_no_library_for_other_languages(palace):
    program = """if True:
        import sys, mempalace
        with mempalace.Palace() as palace:
            palace.add_drawer(wing="home", content="The rent is $900 from March 1.")
            palace.search(query="What was the rent yesterday?")
            palace.status()
        sys.exit(" ".join({"babel", "stopwordsiso"} & set(sys.modules)) or 0)"""
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, check=False)
    assert (done.returncode, done.stderr) == (0, "")


def test_an_ordinal_ends_no_sentence_that_is_shown_or_forgotten(german):
    visit, rest = "Der Zahnarzt ist am 14. März in der Praxis am Markt.", "Das Auto ist wieder da."
    filed = german.add_drawer(wing="home", date="2026-03-01", content=f"{visit} {rest}")
    [day] = german.read_day(date="2026-03-01", query="Zahnarzt")["days"]
    assert visit in day["drawers"][0]["text"]
    assert whole_sentences(f"{rest} {visit}", 55, Languages(("de",))) == rest
    german.forget(query="Zahnarzt", unit="sentence", dry_run=False)
    assert german.get_drawer(drawer_id=filed["drawer_id"])["content"] == rest


def test_an_ordinal_ends_no_sentence_that_a_pin_replaces(german):
    said = "Der Klempner kommt am 14. März in die Wohnung."
    list_of_things = f"{said}\n- Milch holen\n- Brot kaufen"
    first = german.add_drawer(list_of_things, wing="home", date="2026-03-01")["drawer_id"]
    moved = "Der Klempner kommt erst später."
    second = german.add_drawer(moved, wing="home", date="2026-03-02")["drawer_id"]
    assert german.pin(drawer_id=second, quote=moved, kind="fact", replaces=first)["replaces"]["quote"] == said
