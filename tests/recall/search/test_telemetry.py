"""The log of searches is off unless asked for, private, and free of anything that was said."""

import json
import os
import stat

from mempalace import Palace


def test_nothing_is_logged_by_default(palace, ctx):
    palace.search("biopsy")
    assert not list(ctx.settings.palace.glob("telemetry*"))


def test_the_log_has_counts_and_no_text(palace, ctx, monkeypatch):
    palace.add_drawer(wing="health", content="The biopsy was clear.", source_file="clinic.md")
    monkeypatch.setenv("MEMPALACE_TELEMETRY", "true")
    with Palace() as logging:
        logging.search("biopsy")
        logging.search("zxqv")
    path = ctx.settings.palace / "telemetry.jsonl"
    rows = [json.loads(line) for line in path.read_text().splitlines()]
    assert [(row["hits"], row["evidence"]) for row in rows] == [(1, "strong"), (0, "none")]
    assert {key for row in rows for key, value in row.items() if not isinstance(value, int | float)} == {
        "at",
        "evidence",
    }
    assert os.name == "nt" or stat.S_IMODE(path.stat().st_mode) == 0o600
