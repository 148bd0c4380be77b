import json

import chats
import pytest
from chats import write

from mempalace.drawers.cutting import split
from mempalace.language.languages import ENGLISH
from mempalace.language.terms import marker, terms

FILLER = "\n\n".join(f"Paragraph {n} is about the weather. " * 12 for n in range(3))
VAULT = {
    "People/Orla Finch.md": f"{FILLER}\n\nAllergic to walnuts.",
    "Quince.md": f"---\naliases:\n  - Marmalade Plan\ntags: [orchard, fruit/jam]\n---\n{FILLER}\n\nPrune in winter.",
    "pages/boat.md": "title:: Narrowboat Heron\nalias:: [[The Barge]], dinghy\ntags:: mooring\n\n- Blacked the hull.",
    "pages/work___Payroll%3F.md": "- Runs on Fridays.",
    "journals/2026_03_14.md": "- Lunch with [[tam lin]] and [[People/Priya|P]] ![[pier.png]] on [[2026-03-15]] #errand",
}


@pytest.mark.parametrize(
    ("query", "words"),
    [
        ("What is Orla Finch allergic to?", "walnuts"),
        ("marmalade plan prune", "Prune in winter"),
        ("orchard", "weather"),
        ("the barge", "Blacked"),
        ("payroll", "Fridays"),
    ],
)
def test_a_note_is_found_by_its_title_aliases_and_tags(palace, shop, query, words):
    write(shop, VAULT)
    palace.mine(shop)
    assert words in palace.search(query)["results"][0]["text"]


def test_front_matter_tags_follow_the_file_and_the_owners_stay(palace, shop, filed):
    write(shop, {"a.md": '---\ntags: [home, "to do"]\n---\nPeas.'})
    palace.mine(shop)
    assert filed()[0].tags == ("home", "to do")
    palace.update_drawer(filed()[0].drawer_id, tags=["home", "to do", "mine"])
    write(shop, {"a.md": "tags:: #home #done, [[pea soup]]\n- Peas."})
    palace.mine(shop)
    assert filed()[0].tags == ("mine", "home", "done", "pea soup")


def test_links_are_names_and_a_daily_note_has_no_title(palace, shop, filed):
    write(shop, VAULT)
    palace.mine(shop)
    (passage,) = split(next(d for d in filed() if d.date == "2026-03-14"), ENGLISH)
    assert ({*passage.names}, passage.heading) == ({"tam lin", "Priya"}, "")
    assert marker("tag", terms("errand")[0]) in passage.terms


def test_one_pages_figure_does_not_revise_anothers(palace, shop):
    pages = {"Atlas": ("03-01", "$900"), "Borealis": ("04-01", "$700")}
    write(
        shop,
        {
            f"{name}.md": f"---\ndate: 2026-{day}\n---\nThe travel budget is {amount}."
            for name, (day, amount) in pages.items()
        },
    )
    palace.mine(shop)
    hits = palace.search("Atlas travel budget")["results"]
    assert "$900" in hits[0]["text"] and not any("revised" in hit for hit in hits)


def test_each_message_is_its_senders(palace, shop, filed):
    chat = "14/03/2026, 09:15 - Mum ❤️: Call me\n14/03/2026, 09:16 - +44 7700 900123: Soon"
    write(shop, {"chat.txt": chat, "a.eml": "From: Orla <o@example.org>\nSubject: Lease\n\nSigned."})
    palace.mine(shop)
    passages = [passage for drawer in filed() for passage in split(drawer, ENGLISH)]
    for passage, sender in zip(passages, ("Mum", "900123", "Orla"), strict=True):
        assert marker("by", terms(sender)[0]) in passage.terms


def test_an_apps_copies_are_left_out_and_sync_drops_those_filed_before(palace, shop, filed):
    copies = ["logseq/bak/pages/a/1.md", "logseq/.recycle/a.md", ".stversions/a~1.md", ".smart-env/a.ajson"]
    copies += ["a.sync-conflict-20260314-091500-ABC.md", "logseq/config.edn"]
    write(shop, {"a.md": "Rent is $900."} | dict.fromkeys(copies, "Rent is $90."))
    with pytest.MonkeyPatch.context() as before:
        before.setattr("mempalace.ingest.folders.is_apps_copy", lambda path: False)
        palace.mine(shop)
    (skipped,) = palace.mine(shop)["skipped"]
    assert skipped["count"] == len(copies) and "sync" in skipped["reason"]
    palace.sync(apply=True)
    assert [d.content for d in filed()] == ["Rent is $900."]


def test_a_vaults_own_setting_says_how_its_daily_notes_are_named(palace, shop, filed):
    write(
        shop,
        {".obsidian/daily-notes.json": json.dumps({"format": "DD-MM-YYYY"}), "Daily/03-04-2026.md": "Peas."},
    )
    palace.mine(shop / "Daily")
    assert filed()[0].date == "2026-04-03"


def test_the_summary_names_the_files_whose_day_is_a_guess(cli, shop):
    write(shop, {"2026-03-14.md": "Peas.", "ideas.md": "Beans.", "uv.lock": "x"})
    lines = " ".join(cli("mine", shop).out.split())
    assert "Filed 2 new drawers from 2 files" in lines and "Skipped uv.lock: a lockfile." in lines
    assert "which is a guess: 1 drawer, from ideas.md." in lines


@pytest.mark.parametrize("has_transcript", [True, False])
def test_claude_codes_memory_is_filed_and_its_tools_output_is_not(palace, home, filed, has_transcript):
    project = home / "work" / "shop-api"
    project.mkdir(parents=True)
    sessions = home / ".claude" / "projects" / "".join(c if c.isalnum() else "-" for c in str(project))
    write(
        sessions, {"memory/MEMORY.md": "Use port 8080.", "1/tool-results/a.txt": "User: root\nAssistant: no"}
    )
    if has_transcript:
        write(sessions, {"1.jsonl": chats.jsonl([chats.claude_row("user", "Hello.", 1, cwd=str(project))])})
    palace.mine(sessions.parent, mode="convos")
    expected = {"Use port 8080.", *(["User: Hello."] if has_transcript else [])}
    assert {(d.wing, d.content) for d in filed()} == {("shop-api", text) for text in expected}
