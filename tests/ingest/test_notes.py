import datetime as dt
import os
import subprocess
import time
from pathlib import PurePath
from shutil import which

import pytest
from chats import write
from hypothesis import given
from hypothesis import strategies as st

from mempalace.files import decode
from mempalace.ingest import notes, parts
from mempalace.ingest.dating import stated_day
from mempalace.ingest.folders import IGNORED, Folder
from mempalace.ingest.projects import project_wing
from mempalace.ingest.skips import Skipped
from mempalace.ingest.source import Source
from mempalace.ingest.tags import tags_of
from mempalace.records import Draft

DAY = dt.date(2026, 3, 14)


def draft_of(path):
    (draft,) = notes.drafts(Source(path), notes.blank_draft(Source(path), "w", "test"))
    return draft


@pytest.mark.parametrize(
    "name",
    [
        *("2026-03-14.md", "2026_03_14.md", "2026.03.14.txt", "2026.03.14", "20260314.md", "2026 03 14.md"),
        *(
            "202603140915 idea.md",
            "IMG_20260314_091500.jpg",
            "standup2026-03-14.md",
            "log_2026-3-14_final.md",
        ),
        *("14-03-2026.md", "03-14-2026.md", "14.03.2026.md", "14-03-26.md", "2026-03-14T09-15.md"),
        *("March 14, 2026.md", "Saturday, 14th March 2026.md", "mar_14_2026.md", "2026年3月14日.md"),
        *("2026/03/14.md", "2026/03-March/14.md", "2026/March/14.md", "2026-03/14.md", "2026/03-14.md"),
        *("2026/March 14.md", "2026-03-14/notes.md", "2026/03/14/notes.md", "2026-03-14 Trip/day/notes.md"),
        *("14Mar2026.md", "log 14march2026.txt", "2026/Q1/03/14.md", "2026-Q1/03/W11/14.md"),
    ],
)
def test_a_day_is_read_from_a_name_or_its_folders(name):
    assert stated_day(PurePath("/notes", name), "", None, set()) == (DAY, "filename")


@pytest.mark.parametrize(
    "name",
    [
        *(
            "today.md",
            "monday.md",
            "March 14.md",
            "2026-03.md",
            "2026-W11.md",
            "2026-13-45.md",
            "release-1.2.3.md",
        ),
        *("a20260314bcd9f0e1.md", "backup-2026-03-14/a.md"),
    ],
)
def test_a_name_without_a_full_date_states_none(name):
    assert stated_day(PurePath("/notes", name), "", None, set()) is None


@pytest.mark.parametrize(
    "front",
    [
        "---\ndate: 2026-03-14\n---\n",
        '\r\n---\r\ntitle: 2020-01-01\r\nDate: "March 14, 2026"\r\n---\r\n',
        "---\rdate: 14 Mar 2026\r---\r",
        "+++\ndate = 2026-03-14T23:30:00-08:00\n+++\n",
        "---\ncreated: 2020-01-01\ndate: '[[14/03/2026]]'\n---",
        "---\ntags: [daily]\ndate:\n---\n\n---\ndate: 2026-03-14\n---\n",
        "title:: Standup\ndate:: [[Mar 14th, 2026]]\n\n- date:: 2020-01-01",
        "#+TITLE: Standup\n#+DATE: <2026-03-14 Sat>\n",
    ],
)
def test_front_matter_outranks_the_name(front):
    assert stated_day(PurePath("2025-01-01.md"), front, None, set()) == (DAY, "front_matter")


@pytest.mark.skipif(not hasattr(time, "tzset"), reason="needs a way to set the zone")
@pytest.mark.parametrize(("clock", "day"), [("00:00:00.000", DAY), ("03:00:00", dt.date(2026, 3, 13))])
def test_midnight_utc_stands_for_a_bare_date(clock, day):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("TZ", "PST8PDT")
        time.tzset()
        stated = stated_day(PurePath("a.md"), f"---\ndate: 2026-03-14T{clock}Z\n---\n", None, set())
    time.tzset()
    assert stated == (day, "front_matter")


@pytest.mark.parametrize(
    "lines",
    [
        "Owner: Ines\nCreated: March 14, 2026 9:28 AM\nLast edited time: April 2, 2026 5:00 PM",
        "Created time: January 2, 2026\nDate: March 14, 2026 → March 16, 2026",
        "- **Date:** 14 March 2026",
    ],
)
def test_a_day_is_read_from_the_lines_under_a_title(tmp_path, lines):
    write(tmp_path, {"trip.md": f"# Trip\n\n{lines}\n\nPack early.\n\nDate: 2020-01-01"})
    assert draft_of(tmp_path / "trip.md").date == DAY


@given(st.text(min_size=1).filter(lambda text: text.strip() and text[0] != "\ufeff" and "\0" not in text))
def test_utf8_and_utf16_come_back_unchanged(text):
    assert decode(text.encode()) == decode(text.encode("utf-8-sig")) == decode(text.encode("utf-16")) == text


def test_an_ambiguous_day_follows_the_setting_or_the_name_or_is_reported():
    front = "---\ndate: 03/04/2026\n---\n"
    assert stated_day(PurePath("a.md"), front, "day-first", set())[0] == dt.date(2026, 4, 3)
    assert stated_day(PurePath("2026-03-04.md"), front, None, set())[0] == dt.date(2026, 3, 4)
    with pytest.raises(Skipped, match="2026-03-04 or 2026-04-03: set date_order"):
        stated_day(PurePath("a.md"), front, None, set())


@pytest.mark.parametrize(
    ("name", "order", "is_guess"),
    [
        ("26-03-14.md", None, True),
        ("26-03-14.md", "day-first", False),
        ("2026-03-14.md", None, False),
        ("14-03-2026.md", None, False),
        ("2026-03-14_09-10-11.md", None, False),
        ("2026-03-14 09.10.11.md", None, False),
    ],
)
def test_a_two_digit_year_that_could_come_first_is_reported(name, order, is_guess):
    warnings = set()
    assert stated_day(PurePath(name), "", order, warnings)
    assert any("two-digit year" in warning for warning in warnings) == is_guess


def test_a_front_matter_date_that_is_none_is_reported():
    warnings = set()
    assert stated_day(PurePath("a.md"), "---\ndate: soon\n---\n", None, warnings) is None
    assert warnings == {"'soon' in its front matter is not a day"}


def test_a_note_is_verbatim_and_its_time_of_change_is_only_a_guess(tmp_path):
    write(tmp_path, {"note.md": "\ufeff  Buy oat milk.\r\n"})
    os.utime(tmp_path / "note.md", (0, dt.datetime(2026, 3, 14, 12).timestamp()))
    draft = draft_of(tmp_path / "note.md")
    assert (draft.content, draft.date, draft.date_source) == ("  Buy oat milk.\r\n", DAY, "mtime")


@pytest.mark.parametrize(
    ("name", "data", "reason"),
    [
        ("a.txt", " \n", "empty"),
        ("a.txt", "Привет, Нина".encode("cp1251"), "save it as UTF-8"),
        ("a.txt", "Café crème".encode() + b"\xc3", "save it as UTF-8"),
        ("a.txt", "He said “yes” to the offer. …".encode()[:-1], "save it as UTF-8"),
        ("a.txt", "家賃は".encode()[:-1], "save it as UTF-8"),
        ("a.txt", "note".encode("utf-16-le"), "UTF-8"),
        ("a.pdf", "%PDF-1.4 and no more", "damaged"),
        ("a.docx", "not a zip", "damaged"),
    ],
)
def test_a_file_that_gives_no_text_has_a_reason(tmp_path, name, data, reason):
    write(tmp_path, {name: data})
    with pytest.raises(Skipped, match=reason):
        draft_of(tmp_path / name)


def test_docx_keeps_headings_and_tables(tmp_path):
    import docx

    document = docx.Document()
    document.add_heading("Lease", 2)
    document.add_paragraph("Ends in May.")
    for cell, text in zip(document.add_table(1, 2).rows[0].cells, ("Rent", "900"), strict=True):
        cell.text = text
    document.save(tmp_path / "lease.docx")
    assert draft_of(tmp_path / "lease.docx").content == "## Lease\n\nEnds in May.\n\nRent | 900"


def test_pdf_text_is_extracted(tmp_path):
    from pypdf import PdfWriter
    from pypdf.generic import ContentStream, DictionaryObject, NameObject

    def named(**values):
        return DictionaryObject({NameObject(f"/{key}"): value for key, value in values.items()})

    writer = PdfWriter()
    page = writer.add_blank_page(200, 200)
    font = named(Subtype=NameObject("/Type1"), BaseFont=NameObject("/Helvetica"))
    page[NameObject("/Resources")] = named(Font=named(F1=font))
    content = ContentStream(None, None)
    content.set_data(b"BT /F1 12 Tf 20 100 Td (The lease ends in May.) Tj ET")
    page.replace_contents(content)
    writer.write(tmp_path / "lease.pdf")
    assert draft_of(tmp_path / "lease.pdf").content == "The lease ends in May."


def test_a_photo_is_described_by_its_path_time_and_caption(tmp_path):
    from PIL import Image

    write(tmp_path, {"trip/pier.txt": "The pier at dusk.\n", "trip/2026-03-14 call.mp3": b"\0"})
    exif = Image.Exif()
    exif.get_ifd(0x8769)[0x9003] = "2026:03:14 18:05:00"
    Image.new("RGB", (1, 1)).save(tmp_path / "trip/pier.JPG", exif=exif)
    photo, call = draft_of(tmp_path / "trip/pier.JPG"), draft_of(tmp_path / "trip/2026-03-14 call.mp3")
    assert photo.content == "Image: trip/pier.JPG\nTaken: 2026-03-14 18:05\nCaption: The pier at dusk."
    assert (photo.kind, photo.date, photo.source_file) == ("media", DAY, str(tmp_path / "trip/pier.JPG"))
    assert (call.content, call.date) == ("Audio: trip/2026-03-14 call.mp3", DAY)


@given(st.text("a 門🌱\n", min_size=1).map("x{}".format))
def test_parts_fit_and_lose_no_word(text):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(parts, "PART_BYTES", 16)
        pieces = [draft.content for draft in parts.in_parts(Draft("w", text, origin="o"))]
    assert all(len(piece.encode()) <= 16 for piece in pieces)
    assert "".join("".join(pieces).split()) == "".join(text.split())


def walked(root, **options):
    return {path.relative_to(root).as_posix(): reason for path, reason in Folder(root, **options).walk()}


def test_each_skip_has_a_reason_and_can_be_overruled(tmp_path):
    root = tmp_path / "shop"
    names = ["a.py", "Cargo.lock", "target/out.txt", "target/keep/b.txt", "debug.log", ".env"]
    write(root, {**dict.fromkeys(names, "x"), ".gitignore": "*.log\r\n!\r\n"})
    assert walked(root) == {
        ".env": "a file for secrets",
        ".gitignore": "a tool's own file",
        "Cargo.lock": "a lockfile",
        "a.py": None,
        "debug.log": IGNORED,
        "target": "a build or dependency folder",
    }
    read = [
        name for name, reason in walked(root, gitignore=False, include=["target/keep"]).items() if not reason
    ]
    assert read == ["a.py", "debug.log", "target/keep/b.txt"]


@pytest.mark.skipif(not which("git"), reason="needs git")
def test_nested_ignore_rules_agree_with_git(tmp_path):
    root = tmp_path / "shop"
    names = [
        f"{folder}{name}" for folder in ("", "a/", "a/out/", "b/") for name in ("x.log", "top.txt", "y.md")
    ]
    rules = {
        ".gitignore": "*.log\n/top.txt\nout/\n!a/out/y.md\n",
        "a/.gitignore": "!x.log\n",
        "b/.gitignore": "*.md",
    }
    write(root, dict.fromkeys(names, "x") | rules)
    subprocess.run(["git", "init", "-q"], cwd=root, check=True)
    listed = subprocess.check_output(["git", "ls-files", "-o", "--exclude-standard"], cwd=root, text=True)
    kept = set(listed.split()) - set(rules)
    assert {name for name, reason in walked(root).items() if not reason} == kept
    assert {name for name in names if not Folder(root).ignores(root / name)} == kept


@pytest.mark.parametrize(
    ("cwd", "wing"),
    [
        ("C:\\Work\\shop api\\", "shop api"),
        ("C:\\Work\\shop\\.claude\\worktrees\\fix-cart", "shop"),
        ("/gone/.codex/worktrees/1a2b/shop", "shop"),
        ("/gone/.cursor/worktrees/shop/xyz", "shop"),
        ("/gone/shop.worktrees/fix", "shop"),
        ("C:\\", None),
        ("/", None),
    ],
)
def test_a_working_folder_names_its_project(cwd, wing):
    assert project_wing(cwd) == wing


def test_a_worktree_and_a_subfolder_belong_to_their_repository(tmp_path):
    write(
        tmp_path,
        {"shop/.git/HEAD": "", "shop/src/a.py": "", "fix/.git": "gitdir: ../shop/.git/worktrees/fix\n"},
    )
    assert {project_wing(str(tmp_path / folder)) for folder in ("shop", "shop/src", "fix")} == {"shop"}


@pytest.mark.parametrize(
    ("text", "tags"),
    [
        ("We decided on SQLite. I prefer tabs.", ("decision", "preference")),
        ("The export keeps crashing, but we finally shipped.", ("milestone", "problem")),
        ("What time is it?\n```\n# we decided\n```", ()),
    ],
)
def test_tags_come_from_prose(text, tags):
    assert tags_of(text) == tags
