"""Getting about in the viewer."""


def visit(page, address, where=""):
    """Open a page afresh, and wait until it is drawn."""
    page.goto(address)
    page.locator("main[aria-busy=false]").wait_for()
    if where:
        go(page, where)


def go(page, where):
    page.evaluate(
        """where => new Promise(drawn => {
            addEventListener("hashchange", drawn, {once: true});
            location.hash = `#/${where}`;
        })""",
        where,
    )
    page.locator("main[aria-busy=false]").wait_for()


def poll(page):
    """Look for changes now, as the page does every few seconds."""
    page.evaluate("import('./live.js').then(live => live.catchUp())")


def button(within, name):
    return within.get_by_role("button", name=name, exact=True)
