import re
from itertools import pairwise

import pytest
from playwright.sync_api import expect
from viewer_support import button, go, poll, visit

from mempalace.drawers import filing
from mempalace.inbox import Inbox
from mempalace.records import Draft
from mempalace.store.scope import Scope

MARKUP = "<img src=x onerror=alert(1)>\"'><script>alert(2)</script>"


@pytest.fixture
def journal(palace):
    """The ids of a few drawers, by day."""
    entries = {
        "2026-03-02": "The rent is $900. Ana Ruiz and Tom Hale signed.",
        "2026-03-04": "Planted tulips by the gate with Ana Ruiz and Tom Hale.",
        "2026-03-11": "The rent is now $1,800. Ana Ruiz told Tom Hale.",
        "2026-04-01": "The rent is now $1,350.",
    }
    return {
        date: palace.add_drawer(wing="home", content=text, date=date, source_file="diary.md")["drawer_id"]
        for date, text in entries.items()
    }


def test_a_day_opens_from_the_calendar_by_keyboard(page, serve, palace, journal):
    palace.update_drawer(journal["2026-03-04"], content="Planted crocuses by the gate.")
    for number in range(26):
        palace.add_drawer(wing="home", content=f"Note {number}", date="2026-03-04")
    visit(page, serve(), "calendar")
    assert "token" not in page.url
    page.keyboard.press("Tab")
    expect(page.get_by_role("link", name="Wednesday, April 1, 2026: 1 drawer")).to_be_focused()
    page.keyboard.press("ArrowLeft")
    expect(page.locator(".heat-map header")).to_contain_text("Mar 11, 2026: 1 drawer")
    for key in ("ArrowLeft", "Enter"):
        page.keyboard.press(key)
    expect(page.get_by_role("heading", level=1)).to_have_text("Wednesday, March 4, 2026")
    expect(button(page, "Show more (2 left)")).to_be_visible()
    for number in range(26, 29):
        palace.add_drawer(wing="home", content=f"Note {number}", date="2026-03-04")
    page.get_by_role("button", name="Show more").click()
    texts = ["Planted crocuses by the gate.", *(f"Note {number}" for number in range(29))]
    expect(page.locator(".drawer > .text")).to_have_text(texts)
    expect(page.locator(".drawer").first).to_contain_text("From diary.md")
    page.get_by_text("1 earlier revision").press("Enter")
    expect(page.get_by_text("Planted tulips")).to_be_visible()

    page.evaluate("scrollTo(0, 3000)")
    page.go_back()
    expect(page.get_by_role("link", name="Wednesday, March 4, 2026: 30 drawers")).to_be_focused()
    page.go_forward()
    expect(page.get_by_text("Planted tulips")).to_be_visible()
    expect(page.locator(".drawer")).to_have_count(30)
    assert page.evaluate("scrollY") == 3000
    go(page, "day?date=2026-02-31")
    expect(page.locator("main")).to_contain_text("There is no such day")
    page.keyboard.press("/")
    expect(page.get_by_label("Question")).to_be_focused()


def test_search_shows_its_working_as_you_type(page, serve, journal):
    visit(page, serve(), "search")
    page.keyboard.type("tulip planting on March 4")
    expect(page.get_by_role("status")).to_contain_text(re.compile("Strong evidence.*2026"))
    best = page.locator(".hit").first
    expect(best.locator("mark")).to_have_text(["Planted tulips"])
    best.get_by_text("Why it ranks here").click()
    expect(best.locator("dd.number").first).to_have_text(re.compile(r"\+\d"))

    page.get_by_label("Question").fill("rent")
    expect(page.locator(".hit", has_text="rent is $900").locator(".revised")).to_contain_text(
        "$1,800 on Mar 11"
    )
    page.get_by_label("As of").fill("2026-03-05")
    expect(page.locator(".hit", has_text="rent is now")).to_have_count(0)
    page.reload()
    best.get_by_role("link", name="Mar 2, 2026").click()
    expect(page.locator(".drawer mark")).to_contain_text("The rent is $900.")
    page.go_back()
    expect(best.get_by_role("link", name="Mar 2, 2026")).to_be_focused()

    go(page, "search?query=what+did+we+sign+for+as+the+rent+on+March+2")
    best.get_by_role("link", name="$1,350").click()
    expect(page.locator(".drawer mark")).to_have_text("$1,350")
    page.go_back()
    best.get_by_role("link", name="History").click()
    expect(page.locator(".step strong")).to_have_text(["$900", "$1,800", "$1,350"])
    page.go_back()
    button(best, "Unrelated").click()
    expect(best).not_to_contain_text("$1,800")
    button(page, "No, it replaces that").click()
    expect(best.locator(".revised")).to_contain_text(re.compile("1,800.*You said so"))

    go(page, "search?query=zxqv+flurble")
    expect(page.get_by_role("status")).to_have_text("No evidence")


def test_history_is_drawn_to_scale_and_each_step_opens_its_quotation(page, serve, palace, journal):
    visit(page, serve(), "history?topic=rent")
    expect(page.locator(".step strong")).to_have_text(["$900", "$1,800", "$1,350"])
    low, high, middle = (area.bounding_box()["height"] for area in page.locator(".area").all())
    assert middle == pytest.approx((low + high) / 2, abs=1)
    assert low == pytest.approx(high / 2, abs=3)
    page.locator(".step").first.click()
    expect(page.locator("figure")).to_contain_text("The rent is $900.")
    page.keyboard.press("ArrowRight")
    expect(page.locator("figure")).to_contain_text("The rent is now $1,800.")
    page.get_by_role("link", name="Open the drawer").click()
    expect(page.locator(".drawer mark")).to_have_text("The rent is now $1,800.")
    page.go_back()
    expect(page.locator("figure")).to_contain_text("The rent is now $1,800.")

    for day, value in enumerate(("$1.2m", "$900k", "$1,500,000"), 1):
        palace.add_drawer(f"The roof budget is now {value}.", wing="home", date=f"2026-05-0{day}")
    page.get_by_label("Topic").fill("roof budget")
    expect(page.locator(".step strong")).to_have_text(["$1.2m", "$900k", "$1,500,000"])
    heights = [area.bounding_box()["height"] for area in page.locator(".area").all()]
    assert [one / heights[-1] for one in heights] == pytest.approx([0.8, 0.6, 1], abs=0.02)
    page.get_by_label("Topic").fill("tulips")
    expect(page.locator(".answers")).to_contain_text(re.compile("no value to chart.*Planted tulips"))


def test_facts_map_tasks_and_capture(page, serve, palace, ctx, journal):
    palace.kg_add(subject="Ana", predicate="lives_in", object="Leeds", valid_from="2020", valid_to="2022")
    palace.kg_add(subject="Ana", predicate="lives_in", object="York", valid_from="2024-06-01")
    palace.kg_add(subject="Tom", predicate="keeps", object="bees")
    palace.add_drawer(wing="work", room="desk", content="A desk was ordered.")
    rooms = {"source_wing": "home", "source_room": "2026-03-02", "target_wing": "work", "target_room": "desk"}
    palace.create_tunnel(**rooms, label="The home office")
    task = palace.task_create(
        project="work", from_agent="a", to_agent="b", goal="Build the desk", done="It stands"
    )
    palace.task_claim(task_id=task["task"]["correlation_id"], agent="b")
    inbox = Inbox(ctx.settings.palace)
    inbox.heard("codex")
    for _ in range(8):
        inbox.note_failure("cursor", "The transcript is missing.")

    visit(page, serve(), "facts?entity=Ana")
    expect(page.locator(".timeline li")).to_contain_text(["Ana lives in Leeds", "Ana lives in York"])
    ended, current = (
        page.locator(".span:not(.current)").bounding_box(),
        page.locator(".current").bounding_box(),
    )
    assert ended["x"] + ended["width"] < current["x"]
    for name in ("Ada Byron", "Ada Okafor"):
        palace.kg_add(subject=name, predicate="keeps", object="hens")
    page.get_by_label("Name").fill("Ada")
    page.get_by_role("link", name="Ada Okafor").click()
    expect(page.locator(".timeline li")).to_contain_text(["Ada Okafor keeps hens"])

    go(page, "map")
    page.get_by_role("link", name="The home office").click()
    expect(page.locator(".panel")).to_contain_text(["The rent is $900.", "A desk was ordered."])
    page.go_back()
    page.get_by_role("link", name="Ana Ruiz and Tom Hale").click()
    expect(page.locator("main li")).to_contain_text(["told Tom Hale", "Planted tulips", "signed"])

    go(page, "tasks")
    expect(page.locator("section", has_text="Under way")).to_contain_text("Build the desk")
    palace.event_ack(task["task"]["id"], from_agent="b", status="failed", body="There is no wood.")
    poll(page)
    expect(page.locator("section", has_text="Closed")).to_contain_text("There is no wood.")
    go(page, "capture")
    expect(page.locator("main")).to_contain_text(re.compile("8 turns could not be captured.*codex"))
    expect(page.get_by_text("The transcript is missing.")).to_have_count(8)


def test_a_map_of_thirty_wings_can_be_read_and_followed(page, serve, palace):
    for number in range(30):
        palace.add_drawer(
            f"Note {number}", wing=f"wing {number}", room="plans" if number < 2 else f"r{number}"
        )
    gone = palace.add_drawer("Gone soon.", wing="wing 9", room="old")["drawer_id"]
    palace.create_tunnel("wing 9", "old", "wing 3", "r3", label="The van")
    palace.delete_drawer(drawer_id=gone)
    visit(page, serve(), "map")
    boxes = page.locator(".node").evaluate_all("all => all.map(one => one.getBoundingClientRect().toJSON())")
    assert len(boxes) == 30
    assert all(one["bottom"] <= below["top"] + 0.1 for one, below in pairwise(boxes))
    expect(page.locator("li", has_text="The van")).to_contain_text("Dead: one of its rooms is gone")
    expect(page.locator("path.dead")).to_have_count(1)
    arc = page.locator("path.shared").evaluate("path => path.getBoundingClientRect().toJSON()")
    page.mouse.click(arc["right"] - 1, (arc["top"] + arc["bottom"]) / 2)
    expect(page.locator(".panel")).to_contain_text(["Note 0", "Note 1"])


def test_a_mined_note_shows_its_words_and_that_its_date_is_a_guess(page, serve, palace, tmp_path):
    filler = "".join(f"# Bed {number}\n\nEntry {number} was about the garden.\n\n" for number in range(40))
    text = f"---\ntitle: House\n---\n# House\n\nThe boiler leaks.\n\n{filler}# Cellar\n\nThe boiler is old.\n"
    (tmp_path / "house.md").write_text(text)
    palace.mine(tmp_path / "house.md")
    visit(page, serve(), "calendar")
    expect(page.locator(".brief")).to_have_text(re.compile("^House · The boiler leaks"))
    page.locator(".days a").click()
    expect(page.locator(".drawer")).to_contain_text("date guessed")
    go(page, "search?query=boiler")
    page.locator(".hit", has_text="[…]").locator("header a").click()
    expect(page.locator(".drawer mark")).to_contain_text(["The boiler leaks.", "The boiler is old."])


def test_editing_sends_only_what_changed_and_loses_nothing_unasked(page, serve, palace):
    drawer_id = palace.add_drawer(wing="home", content="One\r\nTwo", date="2026-03-02", tags=["a,b"])[
        "drawer_id"
    ]
    visit(page, serve(), "day?date=2026-03-02")
    page.get_by_role("button", name="Edit").click()
    page.get_by_label("Date").fill("2026-03-03")
    page.get_by_role("button", name="Save").click()
    expect(page.get_by_role("heading", level=1)).to_have_text("Tuesday, March 3, 2026")
    moved = palace.get_drawer(drawer_id)
    assert (moved["content"], moved["room"], moved["metadata"]["tags"]) == (
        "One\r\nTwo",
        "2026-03-03",
        ["a,b"],
    )

    page.get_by_role("button", name="Edit").click()
    page.get_by_label("Text").fill(" ")
    page.get_by_role("button", name="Save").click()
    expect(page.get_by_role("alert")).to_contain_text("blank")
    page.get_by_label("Text").fill("One\nThree")
    page.get_by_role("button", name="Save").click()
    expect(page.get_by_text("1 earlier revision")).to_be_visible()
    assert palace.get_drawer(drawer_id)["content"] == "One\nThree"

    button(page, "Edit").click()
    page.get_by_label("Text").fill("Mine")
    palace.update_drawer(drawer_id, content="An agent's")
    poll(page)
    page.get_by_role("link", name="Tasks").click()
    button(page, "Keep editing").click()
    expect(page).to_have_url(re.compile(drawer_id))
    button(page, "Save").click()
    expect(page.locator("form blockquote")).to_contain_text("An agent's")
    assert palace.get_drawer(drawer_id)["content"] == "An agent's"
    button(page, "Save mine anyway").click()
    expect(page.locator(".drawer > .text")).to_have_text("Mine")

    button(page, "Edit").click()
    page.get_by_label("Text").fill("Lost")
    page.go_back()
    button(page, "Leave").click()
    expect(page.locator("main")).to_contain_text("Nothing is filed on this day")


def test_nothing_is_forgotten_unseen(page, serve, palace, journal):
    visit(page, serve(), "day?date=2026-03-04")
    page.get_by_role("button", name="Forget…").click()
    expect(page.get_by_role("dialog")).to_contain_text("Planted tulips")
    page.keyboard.press("Enter")
    expect(page.get_by_role("dialog")).to_have_count(0)
    page.get_by_role("button", name="Forget…").click()
    expect(page.get_by_role("dialog")).to_be_visible()
    page.go_back()
    expect(page.get_by_role("dialog")).to_have_count(0)
    assert palace.status()["total_drawers"] == 4

    go(page, "forget")
    page.keyboard.type("tulips\n")
    expect(page.get_by_role("dialog")).to_contain_text("Forget 1 drawer?")
    palace.add_drawer(wing="home", content="More tulips came.")
    page.get_by_role("button", name="Forget for good").click()
    expect(page.get_by_role("dialog")).to_contain_text("Forget 2 drawers?")
    assert palace.status()["total_drawers"] == 5
    page.get_by_role("button", name="Forget for good").click()
    expect(page.get_by_role("status")).to_have_text("Forgot 2 drawers.")
    assert palace.status()["total_drawers"] == 3
    assert "tulips" not in page.url

    go(page, f"drawer?id={journal['2026-04-01']}")
    page.get_by_role("button", name="Forget…").click()
    page.get_by_role("button", name="Forget for good").click()
    expect(page.locator("main")).to_contain_text("Nothing is filed on this day")


def test_markup_stays_text_and_fits_a_phone(page, serve, palace, ctx):
    place = {"wing": MARKUP, "room": MARKUP, "date": "2026-03-02"}
    names = {"tags": [MARKUP], "source_file": MARKUP, "added_by": MARKUP}
    drawer_id = palace.add_drawer(content=f"Before {MARKUP}", **place, **names)["drawer_id"]
    palace.update_drawer(
        drawer_id, content=f"The rent {MARKUP} matters. The rent is $900 {MARKUP} {'x' * 300}"
    )
    palace.add_drawer(wing="__proto__", room=MARKUP, content=MARKUP, date="2024-01-01")
    palace.kg_add(subject=MARKUP, predicate="likes", object=f"{MARKUP}!", source_drawer_id=drawer_id)
    rooms = {"source_wing": MARKUP, "source_room": MARKUP, "target_wing": "__proto__", "target_room": MARKUP}
    palace.create_tunnel(**rooms, label=MARKUP)
    palace.task_create(project="home", from_agent="a", to_agent="b", goal=MARKUP, done=MARKUP)
    Inbox(ctx.settings.palace).note_failure("codex", MARKUP)
    palace.add_drawer(MARKUP, wing=MARKUP, pin="todo", date="2024-01-01")
    batch = palace.tidy(wing="__proto__")
    rule = {"drawer_id": batch["drawers"][0]["drawer_id"], "quote": MARKUP, "kind": "rule"}
    run = palace.tidy(batch=batch["batch"], pins=[rule])["run"]
    turn = f"User: {MARKUP}\n\nAssistant: {MARKUP}\n\nTool: actions\n$ {MARKUP}\nChanged: {MARKUP}"
    details = {"session": "s", "host": MARKUP, "branch": MARKUP, "title": MARKUP}
    filing.file(ctx, Draft("home", turn, kind="exchange", details=details))
    page.set_viewport_size({"width": 360, "height": 740})
    visit(page, serve())
    for where in (
        *(
            "calendar?year=2024",
            "search?query=rent",
            "history?topic=rent",
            "facts",
            "map",
            "tasks",
            "capture",
        ),
        *("today", "sessions", "session?id=s", f"review?run={run}", f"link?room={MARKUP}"),
        *("forget", f"drawer?id={MARKUP}", f"drawer?id={drawer_id}", "day?date=2026-03-02"),
    ):
        go(page, where)
        assert MARKUP in page.locator("main").text_content().replace("\\'", "'"), where
        assert page.locator("main img, main script").count() == 0, where
        assert page.evaluate("document.documentElement.scrollWidth") == 360, where
    # Wing, room, tag, source, author, twice in the text, and the revision.
    assert page.locator(".drawer").text_content().count(MARKUP) == 8
    page.get_by_role("button", name="Forget…").click()
    expect(page.get_by_role("dialog")).to_contain_text(MARKUP)
    with pytest.raises(Exception, match="TrustedHTML"):
        page.evaluate("document.body.innerHTML = '<b>'")


def test_read_only_offers_no_change(page, serve, palace, journal):
    palace.add_drawer("Oil the gate.", wing="home", pin="todo")
    visit(page, serve(read_only=True), "day?date=2026-03-04")
    expect(page.locator(".drawer")).to_contain_text("Planted tulips")
    expect(page.get_by_text("Read-only")).to_be_visible()
    expect(page.locator("main").get_by_role("button")).to_have_count(0)
    for where, words in {"today": "Oil the gate.", "search?query=rent": "was revised to"}.items():
        go(page, where)
        expect(page.locator("main")).to_contain_text(words)
        expect(page.get_by_role("button")).to_have_text(["Skip to the page", "Light / dark"])
    go(page, "forget")
    expect(page.locator("main")).to_contain_text("open read-only")
    expect(page.locator("main form")).to_have_count(0)


def test_an_empty_palace_says_what_to_do_next(page, serve, palace, ctx, monkeypatch):
    address = serve()
    visit(page, address.partition("#")[0])
    expect(page.get_by_role("alert")).to_contain_text("address that mempalace ui printed")
    page.goto(address)
    expect(page.locator(".empty")).to_contain_text("mempalace init")
    # As if it had been named with --palace.
    monkeypatch.delenv("MEMPALACE_PALACE_PATH")
    for where, advice in {
        "facts": "kg add",
        "map": re.compile(f"mempalace --palace .?{re.escape(str(ctx.settings.palace))}.? mine DIR"),
        "tasks": "task create",
        "sessions": "init",
    }.items():
        go(page, where)
        expect(page.locator(".empty")).to_contain_text(advice)
    assert not ctx.settings.palace.exists()

    go(page, "today")
    palace.add_drawer("Oil the gate.", wing="home", pin="todo")
    expect(page.locator(".panel").first).to_contain_text("Oil the gate.")
    visit(page, serve(scope=Scope().within(["hoem"])))
    expect(page.locator(".empty")).to_contain_text(re.compile("Nothing is filed in hoem.*--wings"))


def test_colours_follow_the_system_until_they_are_chosen(page, serve):
    def is_dark():
        return (
            int(re.findall(r"\d+", page.evaluate("getComputedStyle(document.body).backgroundColor"))[0]) < 128
        )

    visit(page, serve())
    assert not is_dark()
    page.emulate_media(color_scheme="dark")
    assert is_dark()
    page.get_by_role("button", name="Light / dark").click()
    page.reload()
    assert not is_dark()
