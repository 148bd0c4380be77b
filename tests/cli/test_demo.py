import json
import re
import tempfile

from mempalace import Palace


def answers(output):
    return [" ".join(answer.split()) for answer in output.split("\n$ ")[1:]]


def check_answers(output):
    day, latest, earlier, history, off_topic = answers(output)
    assert "2026-04-14 A burst pipe" in day
    assert "$11,200" in latest
    assert "$9,000" in earlier
    assert "$12,500" not in latest + earlier
    assert re.search(r"2026-03-04 .*\$9,000.* 2026-04-01 .*\$12,500.* 2026-05-05 .*\$11,200", history)
    assert "no evidence" in off_topic


def test_it_answers_and_leaves_nothing_behind(cli, home, tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    outcome = cli("demo")
    assert (outcome.code, outcome.err) == (0, "")
    check_answers(outcome.out)
    assert len(outcome.out.splitlines()) < 30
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
