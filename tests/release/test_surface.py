"""A program written against a release keeps working: whatever one offered is still offered."""

from surface import RECORDS, offered


def test_nothing_that_a_release_offered_has_gone(tmp_path, model):
    records = sorted(RECORDS.glob("surface-*.txt"))
    promised = {line for record in records for line in record.read_text("utf-8").splitlines()}

    assert len(promised) > 2000
    assert sorted(promised - offered(tmp_path)) == []
