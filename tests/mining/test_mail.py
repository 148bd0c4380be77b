import datetime as dt
from email.message import EmailMessage
from email.utils import format_datetime

import pytest
from chats import write, zipped

from mempalace.ingest.exports.mail import mbox
from mempalace.ingest.exports.mail.quoting import without_thread

HEAD = "From: Zoë Finch <zoe@example.org>\nTo: tom@example.org\nSubject: "


def message(body, subject="Lease", day=14, **content):
    mail = EmailMessage()
    mail["From"], mail["To"], mail["Subject"] = "Zoë Finch <zoe@example.org>", "tom@example.org", subject
    mail["Date"] = format_datetime(dt.datetime(2026, 3, day, 12).astimezone())
    mail["Message-ID"] = f"<{day}@example.org>"
    mail.set_content(body, **content)
    return mail


def mailbox(*messages):
    return b"".join(b"From 1@xxx Sat Mar 14 12:00:00 +0000 2026\n" + bytes(one) + b"\n" for one in messages)


@pytest.mark.parametrize("mode", ["projects", "convos"])
@pytest.mark.parametrize(
    "content", [{"cte": "base64"}, {"cte": "quoted-printable", "charset": "cp1252"}, {"cte": "8bit"}]
)
def test_a_message_is_its_text_sender_and_subject_under_its_date(palace, shop, filed, mode, content):
    write(shop, {"a.eml": bytes(message("The café’s rent is €900.", "Café", **content))})
    palace.mine(shop, mode=mode)
    assert [(d.date, d.content) for d in filed()] == [
        ("2026-03-14", f"{HEAD}Café\n\nThe café’s rent is €900.")
    ]


@pytest.mark.parametrize(
    ("rest", "text"),
    [
        (b"Content-Type: text/plain; charset=gb2312\n\n" + "朱镕基".encode("gbk"), "朱镕基"),
        (b"Content-Type: text/plain; charset=iso-8859-1\n\n\x80900", "€900"),
        (b"Content-Type: text/plain; format=flowed\n\nOne \nline.", "One line."),
        (b"Content-Type: multipart/mixed; boundary=b\n\nNo parts.", "No parts."),
        (b"Content-Type: text/html\n\nR&D" + b"<a " * 50_000, "R&D"),
        (
            b"\nHi.\nFrom our side at 10:30 is fine.\n>From here",
            "Hi.\nFrom our side at 10:30 is fine.\nFrom here",
        ),
    ],
    ids=range(6),
)
def test_messages_that_bend_the_rules(palace, shop, filed, rest, text):
    write(shop, {"a.mbox": mailbox(b"From: a@example.org\n" + rest)})
    palace.mine(shop)
    assert [(d.date_source, d.content) for d in filed()] == [("timestamp", f"From: a@example.org\n\n{text}")]


def test_html_is_read_as_it_displays_and_attachments_are_named(palace, shop, filed):
    page = "<style>p{}</style><p>Rent &amp; <b>bills</b></p><table><tr><td>May</td><td>900</td></tr></table>"
    mail = message(
        f"{page}<div>On 3/1/26 9:00, Tom wrote:</div><blockquote>How much?</blockquote>",
        "Re: Lease",
        subtype="html",
    )
    mail.add_attachment(bytes(range(256)) * 9, "application", "pdf", filename="lease.pdf")
    write(shop, {"a.eml": bytes(mail)})
    palace.mine(shop)
    assert filed()[0].content == f"{HEAD}Re: Lease\nAttached: lease.pdf\n\nRent & bills\n\nMay | 900"


def test_a_thread_is_filed_once_from_every_copy_and_outlives_them(palace, shop, filed):
    first = message("The rent is $900.\nFrom May, that is.")
    reply = message("Agreed.\n\nOn 14 March 2026, Zoë wrote:\n> The rent is $900.", "Re: Lease", 15)
    forward = message("See below.\n\n> The boiler is new.", "Fwd: Boiler", 16)
    write(shop, {"Inbox": mailbox(reply, first, forward), "a.eml": bytes(first)})
    write(shop.parent, {"takeout.zip": zipped({"Mail/All.mbox": mailbox(first, reply)})})
    palace.mine(shop)
    assert palace.mine(shop.parent / "takeout.zip")["drawers"]["already_exists"] == 2
    assert [d.content.partition("\n\n")[2] for d in filed()] == [
        "The rent is $900.\nFrom May, that is.",
        "Agreed.",
        "See below.\n\n> The boiler is new.",
    ]
    (shop / "Inbox").unlink()
    assert palace.sync(apply=True)["removed_drawers"] == 0


@pytest.mark.parametrize(
    "thread",
    [
        "On Sat, Mar 14, 2026 at 9:15 AM Zoë Finch <\nzoe@example.org> wrote:\n\n> Rent?\n>> Older",
        "Am 14.03.26 um 09:15 schrieb Zoë:\n> Rent?",
        "2026年3月14日(土) 9:15 Zoë <zoe@example.org>：\n> Rent?",
        "-----Original Message-----\nFrom: Zoë\nSent: 14 March 2026 09:15\nTo: Tom\nSubject: Lease\n\nRent?",
        "Von: Zoë <zoe@example.org>\nGesendet: Samstag, 14. März 2026 09:15\nAn: Tom\n\nRent?",
    ],
)
def test_each_programs_quotation_is_left_out(thread):
    own = "Yes, these:\n\nFrom: Paris\nTo: Rome\nPrice: $90"
    assert without_thread(f"{own}\n\n{thread}").strip() == own


def test_answers_between_quoted_lines_stay():
    assert without_thread("> Rent?\n$900.\n> Pets?\nNo.") == "$900.\nNo."


def test_one_bad_message_costs_no_other_and_no_second_reading(palace, shop, filed, monkeypatch):
    monkeypatch.setattr(mbox, "MOST_BYTES", 2000)
    spam, photo = message("Win!", day=2), message("The pier.", day=3)
    spam["X-Gmail-Labels"] = "Spam,Unread"
    photo.add_attachment(bytes(9000), "image", "png", filename="pier.png")
    write(shop, {"a.mbox": mailbox(b"\x01\x02", message("Long. " * 500, day=1), spam, photo)})
    skipped = [path for skip in palace.mine(shop)["skipped"] for path in skip["paths"]]
    assert skipped == [f"a.mbox (message {number})" for number in (1, 2, 3)]
    assert [d.date for d in filed()] == ["2026-03-03"]
    assert palace.mine(shop)["files"]["unchanged"] == 1
