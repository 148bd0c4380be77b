"""Files that an older reader filed in another way. Each test puts that reader's blindness back for one run."""

import os
from contextlib import contextmanager

import pytest
from chats import write

from mempalace.errors import PalaceError

MAIL = "From: a@example.org\nDate: Sat, 14 Mar 2026 12:00:00\nContent-Transfer-Encoding: base64\n\nUGVhcy4=\n"


@contextmanager
def older_reader():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("mempalace.mining.run._READER", "")
        patch.setattr("mempalace.ingest.exports.export_of", lambda source: None)
        patch.setattr("mempalace.ingest.transcripts.whatsapp.opening_of", lambda line: None)
        patch.setattr("mempalace.ingest.notes.noted_day", lambda *given: None)
        yield


def test_raw_mail_is_replaced_and_a_guessed_day_corrected(palace, shop, filed):
    write(shop, {"a.eml": MAIL, "b.md": "# Beans\n\nCreated: March 15, 2026"})
    with older_reader():
        palace.mine(shop)
    note = next(d.drawer_id for d in filed() if "Beans" in d.content)
    palace.mine(shop)
    mail, beans = filed()
    assert (mail.date, mail.content) == ("2026-03-14", "From: a@example.org\n\nPeas.")
    assert (beans.date, beans.drawer_id) == ("2026-03-15", note)


def test_mail_that_was_forgotten_raw_does_not_come_back(palace, shop, filed):
    write(shop, {"a.eml": MAIL})
    with older_reader():
        palace.mine(shop)
    palace.forget(source_file=os.fspath(shop / "a.eml"), dry_run=False)
    with pytest.raises(PalaceError, match="forgotten"):
        palace.mine(shop)
    assert not filed()


def test_merged_turns_are_replaced_and_those_no_longer_in_the_log_stay(palace, shop, filed):
    said = [(13, "Pia: Zero"), (14, "Pia: One"), (14, "Max: Two"), (15, "Mum ❤️: Three"), (15, "Pia: Four")]
    lines = [f"{day}/03/2026, 09:15 - {words}" for day, words in said]
    write(shop, {"chat.txt": "\n".join(lines)})
    with older_reader():
        palace.sweep(shop)
    assert any("Two\n15/03/2026" in d.content for d in filed())
    write(shop, {"chat.txt": "\n".join(lines[1:])})
    palace.sweep(shop)
    assert [d.content for d in filed()] == ["Pia: Zero", "Pia: One\n\nMax: Two", "Mum ❤️: Three\n\nPia: Four"]
