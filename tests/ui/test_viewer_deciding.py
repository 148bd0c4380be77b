"""What a person can see of today, and decide."""

import datetime as dt
import re
from dataclasses import replace

from playwright.sync_api import expect
from viewer_support import button, go, visit

from mempalace.drawers import filing
from mempalace.inbox import Inbox
from mempalace.records import Draft
from mempalace.upkeep.backups import chore


def panel(page, title):
    return page.locator(".panel", has=page.get_by_role("heading", name=title))


def test_today_is_kept_by_keyboard(page, serve, palace):
    tomorrow = dt.date.today() + dt.timedelta(1)
    for text, kind in {"Oil the gate.": "todo", "צריך לקנות חלב.": "todo", "Use grams.": "rule"}.items():
        palace.add_drawer(text, wing="home", pin=kind)
    palace.add_drawer("The vet comes.", wing="home", pin="event", due=tomorrow)
    palace.add_drawer("The rent is $900.", wing="home", date="2026-03-02")
    palace.add_drawer("The rent is now $950.", wing="home", date="2026-03-09")
    visit(page, serve())
    expect(page.locator(".health")).to_contain_text(
        re.compile("No agent has been heard.*no automatic backups")
    )
    expect(panel(page, "Coming up")).to_contain_text("The vet comes.")
    expect(panel(page, "Standing rules")).to_contain_text("Use grams.")
    expect(panel(page, "Changed lately")).to_contain_text("The rent is now $950.Before: $900")
    todos = panel(page, "To do").locator(".text")
    expect(todos).to_have_text(["צריך לקנות חלב.", "Oil the gate."])
    assert todos.evaluate_all("all => all.map(one => getComputedStyle(one).direction)") == ["rtl", "ltr"]

    button(page, "Done").first.press("Enter")
    expect(todos).to_have_text(["Oil the gate."])
    expect(button(page, "Done")).to_be_focused()
    assert len(palace.agenda()["open"]) == 1
    page.keyboard.press("u")
    expect(todos).to_have_count(2)
    assert palace.status()["total_drawers"] == 6

    page.keyboard.press("n")
    page.keyboard.type("Ring Ana.")
    page.keyboard.press("Escape")
    expect(page.get_by_role("dialog")).to_be_hidden()
    page.keyboard.press("n")
    page.get_by_label("It is").select_option(label="A to-do")
    page.keyboard.press("Control+Enter")
    expect(todos).to_contain_text(["Ring Ana."])
    assert [pin["quote"] for pin in palace.list_pins(by="person")["pins"]] == ["Ring Ana."]


def test_today_says_that_capture_and_backups_are_well(page, serve, palace, ctx):
    palace.add_drawer("Fed the hens.", wing="home")
    backed_up = replace(ctx, settings=ctx.settings.model_copy(update={"auto_backup": True}))
    chore.run(backed_up)
    Inbox(ctx.settings.palace).heard("codex")
    visit(page, serve(settings=backed_up.settings))
    expect(page.locator(".health a:has(.good)")).to_contain_text(["Capture is well.", "Backed up"])


def test_one_click_says_what_replaces_what(page, serve, palace, embed):
    first, moved, other = (
        palace.add_drawer(text, wing="home", date=date)["drawer_id"]
        for date, text in {
            "2026-03-02": "Fed the hens.\nThe dentist appointment is on April 9.",
            "2026-03-20": "The dentist rang, and they pushed it to May 6.",
            "2026-03-22": "Tom has a dentist appointment of his own to make.",
        }.items()
    )
    palace.pin(first, "The dentist appointment is on April 9.", kind="event")
    embed()
    visit(page, serve(), "history?topic=dentist+appointment")
    expect(page.locator("h2 + ul", has_text="pushed it to May 6")).to_be_visible()
    go(page, "search?query=dentist+appointment")
    hit = page.locator(f".hit[data-id={first}]")
    button(hit.locator("li", has_text="Tom has"), "Unrelated").click()
    expect(hit).not_to_contain_text("Tom has")
    button(hit.locator("li", has_text="pushed it"), "This replaces that").click()
    expect(hit.locator(".revised")).to_contain_text(
        re.compile("Replaced by.*pushed it to May 6.*You said so")
    )
    (pin,) = palace.list_pins(by="person")["pins"]
    assert (pin["drawer_id"], pin["kind"], pin["due"]) == (moved, "event", "2026-05-06")
    assert pin["replaces"]["quote"] == "The dentist appointment is on April 9."

    hit.get_by_role("link", name="History").click()
    expect(page.locator(".step strong")).to_have_text(["April 9", "May 6"])
    page.go_back()
    button(hit.locator(".revised"), "Unrelated").click()
    expect(hit.locator(".revised")).to_have_count(0)
    (found,) = (one for one in palace.search("dentist appointment")["results"] if one["drawer_id"] == first)
    assert "revised" not in found
    assert not {one["drawer_id"] for one in found.get("later", [])} & {moved, other}


def test_proposals_are_confirmed_or_rejected_and_a_tidy_is_undone(page, serve, palace, embed):
    tidied = palace.add_drawer("Answer in French.", wing="work")["drawer_id"]
    rule = {"drawer_id": tidied, "quote": "Answer in French.", "kind": "rule"}
    palace.tidy(batch=palace.tidy()["batch"], pins=[rule])
    palace.add_drawer("- [ ] Oil the gate\n- [ ] Paint the shed", wing="home")
    embed()
    visit(page, serve(), "review")
    expect(page.locator("#proposals")).to_have_text("2")
    button(page.locator("li", has_text="Oil the gate"), "Confirm").click()
    expect(page.locator("#proposals")).to_have_text("1")
    button(page.locator("li", has_text="Paint the shed"), "Reject").click()
    expect(panel(page, "Proposed")).to_contain_text("Nothing is proposed.")
    assert [pin["quote"] for pin in palace.list_pins(wing="home")["pins"]] == ["Oil the gate"]
    button(page, "No, keep it").click()
    expect(page.locator("#notice")).to_contain_text("Pinned.")
    assert [pin["by"] for pin in palace.list_pins(wing="home", kind="todo")["pins"]] == ["person"] * 2

    panel(page, "Tidy runs").get_by_role("link").click()
    expect(panel(page, "Its pins").locator(".text")).to_have_text(["Answer in French."])
    button(page, "Undo this run…").click()
    button(page, "Undo the run").click()
    expect(page.locator("#notice")).to_contain_text("Removed 1 pin.")
    assert palace.list_pins(by="agent")["pins"] == []


def test_a_session_reads_as_a_conversation_with_its_actions_folded(page, serve, ctx):
    record = "Tool: actions\n$ pytest -q (failed)\n$ pytest -q\nChanged: src/rates.py"
    turns = [f"User: Why does VAT fail?\n\nAssistant: A rate was missing.\n\n{record}"]
    turns += [f"User: Question {n}?\n\nAssistant: I have no record of {n}. Ask again." for n in range(34)]
    for turn in turns:
        last = filing.file(
            ctx, Draft("shop", turn, kind="exchange", details={"session": "s1", "host": "codex"})
        )
    visit(page, serve())
    panel(page, "Recent sessions").get_by_role("link", name="Why does VAT fail?").click()
    expect(page.locator(".speech .text").nth(1)).to_have_text("A rate was missing.")
    expect(page.locator(".speech.user").first).to_have_text("YouWhy does VAT fail?")
    expect(page.get_by_text("pytest -q (failed)")).to_be_hidden()
    page.get_by_text("Ran 2 commands and changed 1 file").press("Enter")
    expect(page.get_by_text("pytest -q (failed)")).to_be_visible()

    go(page, f"drawer?id={last.drawer.drawer_id}")
    page.get_by_role("link", name="Read the session").click()
    expect(page.locator(".sought .text")).to_have_text(["Question 33?", "I have no record of 33. Ask again."])
    expect(page.locator(".sought")).to_be_in_viewport()
    expect(page.locator(".speech")).to_have_count(70)
