import datetime as dt
import json
import os
import zipfile

import pytest
from chats import said, uid, write, zipped

from mempalace.errors import PalaceError
from mempalace.ingest import archives

PAGE, TABLE = "0123456789abcdef" * 2, "fedcba9876543210" * 2


def journal(*entries):
    return json.dumps({"metadata": {"version": "1.0"}, "entries": entries}, indent=2)


def entry(uuid, text, **more):
    return {
        "uuid": uuid,
        "text": text,
        "creationDate": "2026-03-13T20:00:00Z",
        "timeZone": "Asia/Tokyo",
    } | more


def reasons(result):
    return {os.path.split(path)[1]: skip["reason"] for skip in result["skipped"] for path in skip["paths"]}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_day_one_entries_stand_under_the_day_where_they_were_written(palace, shop, filed, encoding):
    ran = entry("A", "![](dayone-moment://1)\n\nRan 3\\.5 km\\!", tags=["sport"])
    rich = json.dumps({"contents": [{"text": "Slept."}]})
    slept = entry("B", "", richText=rich, timeZone="America/Lima")
    write(shop, {"Journal.json": journal(ran, slept).encode(encoding)})
    palace.mine(shop / "Journal.json")
    assert [(d.date, d.content, d.tags) for d in filed()] == [
        ("2026-03-13", "Slept.", ()),
        ("2026-03-14", "Ran 3.5 km!", ("sport",)),
    ]


def test_a_later_export_revises_an_entry_and_an_earlier_one_does_not(palace, shop, filed):
    edited = entry("A", "Ran 4 km.", modifiedDate="2026-04-01T00:00:00Z")
    for name, one in (("a", entry("A", "Ran 3 km.")), ("b", edited), ("c", entry("A", "Ran 3 km."))):
        write(shop, {f"{name}.zip": zipped({"Journal.json": journal(one, entry("B", "Slept."))})})
        palace.mine(shop / f"{name}.zip")
    assert [(d.wing, d.content) for d in filed()] == [("day-one", "Ran 4 km."), ("day-one", "Slept.")]


def test_notions_pages_are_known_by_their_ids(palace, shop, filed):
    page = "# Lisbon\n\nCreated: March 14, 2026 9:28 AM\nTags: travel\n"
    for name in ("Lisbon", "Renamed"):
        part = zipped({f"Trips {TABLE}/{name} {PAGE}.md": page, f"Trips {TABLE}_all.csv": "Name\nLisbon"})
        write(shop, {f"{name}.zip": zipped({"Export-Part-1.zip": part})})
        assert "own pages" in reasons(palace.mine(shop / f"{name}.zip"))[f"Trips {TABLE}_all.csv"]
    assert [(d.wing, d.date, d.content) for d in filed()] == [("notion", "2026-03-14", page)]


@pytest.mark.parametrize("mode", ["projects", "convos"])
@pytest.mark.parametrize(
    "stamp",
    [
        "{}/03/2026, 21:15 - ",
        "{}/3/26, 9:15\u202fp.\u00a0m. - ",
        "\u200e[3/{}/26, 9:15:00\u202fPM] ",
        "[{}.03.26, 21:15:00] ",
        "[{}.3.2026 klo 21.15.00] ",
        "2026/3/{} 下午9:15 - ",
        "2026. 3. {}. 오후 9:15 - ",
        "{}-03-2026 21:15 - ",
        "\u200f{}\u200f/٣\u200f/٢٠٢٦، ٩:١٥ م - ",
    ],
)
def test_whatsapp_messages_stand_under_their_sender_and_day(palace, shop, filed, mode, stamp):
    lines = [
        stamp.format(14) + "Messages and calls are end-to-end encrypted.",
        stamp.format(14) + "Ines: Run ```ls",
        stamp.format(15) + "\u202a+44\u00a07700\u00a0900123\u202c: Who is this?\nNote: two lines",
        stamp.format(15) + 'Ines changed the subject to "Trip: Rome"',
        stamp.format(16) + "Mum ❤️: Call me",
    ]
    write(shop, {"WhatsApp Chat with Family.txt": "\n".join(lines)})
    palace.mine(shop, mode=mode)
    assert [(d.date, d.content) for d in filed()] == [
        ("2026-03-14", "Ines: Run ```ls"),
        ("2026-03-15", "+44 7700 900123: Who is this?\nNote: two lines"),
        ("2026-03-16", "Mum ❤️: Call me"),
    ]
    assert dt.datetime.fromisoformat(filed()[0].said_at).astimezone().time() == dt.time(21, 15)


@pytest.mark.parametrize("days", [("01/03/26", "02/03/26", "01/04/26"), ("01.03.26", "02.03.26", "01.04.26")])
def test_a_short_chat_shows_its_order_and_a_contact_is_no_assistant(palace, shop, filed, days):
    lines = [f"{day}, 09:15 - {name}: Hi" for day, name in zip(days, ("Me", "Claude", "Anne"), strict=True)]
    write(shop, {"chat.txt": "\n".join(lines)})
    palace.mine(shop)
    assert [(d.date, d.content) for d in filed()] == [
        ("2026-03-01", "Me: Hi"),
        ("2026-03-02", "Claude: Hi"),
        ("2026-04-01", "Anne: Hi"),
    ]


def test_open_webui_gives_the_branch_last_seen_without_its_workings(palace, shop, filed):
    def node(name, parent, role, content, **more):
        at = dt.datetime(2026, 3, 14, 12).timestamp()
        return {
            "id": uid(name),
            "parentId": parent and uid(parent),
            "role": role,
            "content": content,
            "timestamp": at,
        } | more

    nodes = [
        node("q", None, "user", "Which port?"),
        node("kept", "q", "assistant", '<details type="reasoning" done="true">\n> Hm\n</details>\n8080.'),
        node("again", "kept", "user", "Sure?"),
        node("last", "again", "assistant", "", output=[{"type": "message", "content": [{"text": "Yes."}]}]),
        node("retried", "q", "assistant", "9090."),
    ]
    chat = {
        "title": "Ports",
        "history": {"currentId": uid("last"), "messages": {one["id"]: one for one in nodes}},
    }
    write(shop, {"all.json": json.dumps([{"id": "1", "chat": chat}]), "legacy.json": json.dumps([chat])})
    palace.mine(shop)
    pairs = [("Which port?", "8080."), ("Sure?", "Yes.")]
    assert [(d.wing, d.date, d.content) for d in filed()] == [
        ("open-webui", "2026-03-14", text) for text in said(pairs)
    ]


def test_a_zip_of_notes_is_read_in_place_and_a_damaged_member_costs_no_other(palace, shop, filed):
    deep = zipped({"deep.md": "Too deep."})
    for _ in range(archives.MOST_LEVELS - 1):
        deep = zipped({"deep.zip": deep})
    files = {
        "../../2026-03-14.md": "Up.",
        "a.zip": "PK\3\4",
        "b.docx": "?",
        "logseq/bak/c.md": "Old.",
        "d.zip": deep,
    }
    write(shop, {"vault.zip": zipped(files)})
    assert reasons(palace.mine(shop / "vault.zip")).keys() == {"a.zip", "b.docx", "c.md", "deep.zip"}
    assert [(d.wing, d.date, d.content) for d in filed()] == [("vault", "2026-03-14", "Up.")]
    assert not list(shop.parents[1].glob("2026*"))
    with pytest.raises(PalaceError, match="by its own name"):
        palace.mine(shop)


@pytest.mark.parametrize(
    ("method", "reason"), [(zipfile.ZIP_DEFLATED, "200 times"), (zipfile.ZIP_BZIP2, "unpack it")]
)
def test_a_zip_that_would_swell_is_refused(palace, shop, monkeypatch, method, reason):
    monkeypatch.setattr(archives, "ALWAYS_ALLOWED_BYTES", 1000)
    with zipfile.ZipFile(shop / "a.zip", "w", method) as archive:
        archive.writestr("a.md", "x" * 1_000_000)
    with pytest.raises(PalaceError, match=reason):
        palace.mine(shop / "a.zip")


def test_a_broken_link_in_a_chat_loses_nothing_and_a_missing_role_is_reported(palace, shop, filed):
    messages = {
        "1": {"parentId": None, "role": "user", "content": "Which port?"},
        "2": {"parentId": "lost", "role": "assistant", "content": "8080."},
        "3": {"parentId": "2", "content": "Whose?"},
    }
    write(shop, {"all.json": json.dumps([{"chat": {"history": {"currentId": "3", "messages": messages}}}])})
    report = json.dumps(palace.mine(shop))
    assert [drawer.content for drawer in filed()] == said([("Which port?", "8080.")])
    assert "not all linked" in report
    assert "with no role" in report


def test_a_chat_with_a_whole_prompt_for_its_title_costs_no_other(palace, shop, filed):
    titles = ["Ports", "Переведи это. " * 1000, "Trains"]
    exported = [
        {
            "uuid": str(n),
            "name": title,
            "chat_messages": [{"uuid": "1", "sender": "human", "text": f"Hi {n}."}],
        }
        for n, title in enumerate(titles)
    ]
    write(shop, {"conversations.json": json.dumps(exported)})
    assert "skipped" not in palace.mine(shop)
    assert sorted(d.details["title"][:6] for d in filed()) == ["Ports", "Trains", "Переве"]
