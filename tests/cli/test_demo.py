import json
import re
import tempfile

from mempalace import Palace


def answers(output):
    return [" ".join(answer.split("\n# ")[0].split()) for answer in output.split("\n$ ")[1:]]


def check_answers(output):
    """Those that need no model."""
    dated, changed, claims, off_topic, *_ = answers(output)
    assert re.search(r"2026-03-04 .* is \$9,000.* Revised: .*\$12,500.*\$11,200", dated)
    assert re.search(r"Marguerite does our bookkeeping.* Said later.* Tobias took over", changed)
    assert re.search(r"outdated The oven budget is \$9,000.*\$11,200.* unsupported Wren", claims)
    assert off_topic.endswith("No evidence.")


def test_it_answers_and_leaves_nothing_behind(cli, home, tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    outcome = cli("demo")
    assert (outcome.code, outcome.err) == (0, "")
    check_answers(outcome.out)
    *_, wake_up, agenda = answers(outcome.out)
    assert re.search(r"Standing rules .* Always give me recipes in grams", wake_up)
    assert re.search(r"Coming up .* vet appointment .* Open .* order more flour", agenda)
    assert len(outcome.out.splitlines()) < 60
    assert list(tmp_path.iterdir()) == [home]
    assert not (home / ".mempalace").exists()


def test_without_the_model_it_says_so_and_a_kept_palace_has_everything(cli, home, tmp_path):
    (home / ".mempalace").mkdir()
    (home / ".mempalace" / "config.json").write_text(
        json.dumps({"embedder": {"model": str(tmp_path / "none")}})
    )
    outcome = cli("demo", "--keep", tmp_path / "kept")
    assert outcome.code == 0
    assert "keywords" in outcome.err
    check_answers(outcome.out)
    with Palace(tmp_path / "kept") as kept:
        for topic, values in {
            "opening day": ["May 9", "May 23"],
            "flour supplier": ["Harrow Mill", "Tidewater Grain"],
        }.items():
            assert [version["values"][0] for version in kept.history(topic)["versions"]] == values
        assert all(fact["source_drawer_id"] for fact in kept.kg_timeline()["timeline"])
        assert kept.list_tunnels() and kept.list_hallways()["hallways"] and kept.task_list()["tasks"]


def test_it_never_files_into_a_folder_in_use(cli, palace, ctx):
    palace.add_drawer(wing="home", content="Mine.")
    outcome = cli("demo", "--keep", ctx.settings.palace)
    assert outcome.code == 2
    assert "new or empty folder" in outcome.err
    assert palace.status()["total_drawers"] == 1
