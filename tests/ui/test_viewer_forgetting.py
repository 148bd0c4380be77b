import threading

from playwright.sync_api import expect
from support import DEADLINE

from mempalace.store import erasure

DAY = "".join(f"Entry {number} was about the garden.\n" for number in range(40))


def preview(page, address, field, words):
    page.goto(address)
    page.get_by_role("link", name="Forget", exact=True).click()
    page.get_by_label(field).fill(words)
    page.get_by_role("button", name="Preview").click()
    return page.get_by_role("dialog")


def test_a_long_day_offers_its_sentences_first_and_each_item_is_a_choice(page, serve, palace, monkeypatch):
    def add(content):
        return palace.add_drawer(wing="home", content=content)["drawer_id"]

    day, short = add(f"{DAY}The code is heron-7741.\nThe end."), add("A note. It says heron-7741.")
    add("Order xheron-77412 came.")
    palace.kg_add("The gate", "opens_with", "heron-7741")
    dialog = preview(page, serve(), "Words", "heron-7741")
    expect(dialog).to_contain_text("Forget 1 sentence, 1 drawer, and 1 fact?")
    expect(dialog).to_contain_text("It takes 1 sentence: 23 of 1,262 characters.")
    expect(dialog).to_contain_text("inside a longer word")
    expect(dialog.get_by_role("link", name="Open").first).to_have_attribute("href", f"#/drawer?id={day}")
    for own_id, choice, question in (
        (day, "All of it", "Forget 2 drawers and 1 fact?"),
        (short, "Keep", "Forget 1 drawer and 1 fact?"),
        (day, "Only the sentences", "Forget 1 sentence and 1 fact?"),
    ):
        dialog.locator(f"select[name={own_id}]").select_option(label=choice)
        expect(dialog).to_contain_text(question)

    may_finish, finish = threading.Event(), erasure.finish
    monkeypatch.setattr(erasure, "finish", lambda db: may_finish.wait(DEADLINE) and finish(db))
    dialog.get_by_role("button", name="Forget for good").click()
    expect(dialog).to_contain_text("Erasing…")
    page.keyboard.press("Escape")
    page.keyboard.press("Escape")
    expect(dialog).to_be_visible()
    expect(dialog.get_by_role("button")).to_have_count(0)
    may_finish.set()
    expect(page.get_by_role("status")).to_have_text("Forgot 1 sentence and 1 fact.")
    expect(page.get_by_label("What stays").get_by_role("listitem")).to_have_count(2)
    assert palace.get_drawer(day)["content"] == f"{DAY}The end."
    assert palace.get_drawer(short)["content"] == "A note. It says heron-7741."


def test_a_source_is_found_by_its_name(page, serve, palace, tmp_path):
    (tmp_path / "house.md").write_text("The boiler was serviced.")
    palace.mine(tmp_path / "house.md")
    expect(preview(page, serve(), "Source file", "house.md")).to_contain_text("The boiler was serviced.")
