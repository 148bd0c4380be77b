from dataclasses import replace
from datetime import datetime

import pytest

from mempalace.drawers import filing
from mempalace.ingest.transcripts.live import lone_exchange
from mempalace.ops.registry import operations


@pytest.fixture
def note(palace):
    """File a note on a day of March 2026, and give its id."""

    def filed(day, text, wing="home"):
        return palace.add_drawer(text, wing=wing, date=f"2026-03-{day:02}")["drawer_id"]

    return filed


@pytest.fixture
def turn(ctx):
    """File a turn as a hook does."""

    def captured(day, prompt, reply, wing="home"):
        at = datetime(2026, 3, day, 12).astimezone()
        [draft] = lone_exchange("codex", f"{day}{prompt}", prompt, reply, at=at, wing=wing, session="s")
        return filing.file(ctx, draft).drawer.drawer_id

    return captured


@pytest.fixture
def call(ctx):
    """Call an operation as a person, or as a caller with some wings."""

    def called(name, /, person=False, wings=None, **arguments):
        caller = replace(ctx, is_person=person, scope=ctx.scope.within(wings))
        return operations()[name](caller, arguments)

    return called


@pytest.fixture
def in_force(palace):
    def quotes(kind, **filters):
        return [pin["quote"] for pin in palace.list_pins(kind=kind, in_force=True, **filters)["pins"]]

    return quotes
