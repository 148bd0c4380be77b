import pytest

from mempalace.drawers import filing
from mempalace.records import Draft
from mempalace.store import sessions


@pytest.mark.parametrize("wing", [None, "home"])
def test_looking_for_the_last_session_reads_no_notes(ctx, wing):
    def steps():
        counted = []
        with ctx.db.connection() as connection:
            sessions.latest(ctx.db, ctx.narrowed(wing), 1)
            connection.set_progress_handler(lambda: counted.append(1), 1)
            assert sessions.latest(ctx.db, ctx.narrowed(wing), 1) == []
            connection.set_progress_handler(None, 1)
        return len(counted)

    filing.file_all(ctx, [Draft("home", "The first note.")])
    among_few = steps()
    filing.file_all(ctx, [Draft("home", f"Note {number}.") for number in range(20)])
    assert steps() == among_few
