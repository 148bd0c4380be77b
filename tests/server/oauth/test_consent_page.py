"""The SDK's own OAuth client, with the consent page in a real browser."""

import shutil

import anyio
import httpx2
import pytest
from mcp import Client
from mcp.client.oauth import BrowserAuth
from mcp.client.streamable_http import streamable_http_client
from playwright.async_api import async_playwright
from support import DEADLINE, Host, Refused
from team_support import serving

NAME = '<img src=x onerror="alert(1)"> & Co'
WING = '<b>"shop"</b>'


@pytest.fixture
async def page():
    """A tab that fails its test on any alert or outside request."""
    path = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
    if path is None:
        pytest.skip("The consent page is tested in Chromium, and there is none on PATH.")
    faults = []
    async with async_playwright() as playwright:
        browser = await playwright.chromium.launch(executable_path=path, args=["--disable-gpu"])
        tab = await browser.new_page()
        tab.on("dialog", faults.append)
        tab.on(
            "request",
            lambda one: httpx2.URL(one.url).host in ("127.0.0.1", "localhost") or faults.append(one),
        )
        yield tab
    assert faults == []


async def test_the_sdk_client_connects_to_the_chosen_wing_alone(ctx, palace, page):
    palace.add_drawer(wing=WING, content="The till closes at six.")
    hidden = palace.add_drawer(wing="clinic", content="The scan is on Friday.")["drawer_id"]
    token = palace.token_create("me")["token"]

    async def consent(address):
        shown = await page.goto(address)
        assert "frame-ancestors 'none'" in shown.headers["content-security-policy"]
        assert await page.inner_text("h1") == f"{NAME} asks to use your memory"
        assert await page.inner_text(".address") == httpx2.URL(page.url).params["redirect_uri"]
        assert "clinic" not in await page.content()
        for scheme, paper in (("dark", "rgb(22, 25, 24)"), ("light", "rgb(247, 244, 237)")):
            await page.emulate_media(color_scheme=scheme)
            assert await page.evaluate("getComputedStyle(document.body).backgroundColor") == paper
        await page.get_by_label("Your token").fill(token)
        await page.keyboard.press("Enter")
        await page.get_by_label(WING).check()
        await page.get_by_label("Read and write").check()
        await page.get_by_role("button", name="Allow").click()

    async def open_url(address):
        person.start_soon(consent, address)

    with serving(ctx, oauth=True) as url, anyio.fail_after(DEADLINE):
        async with (
            anyio.create_task_group() as person,
            httpx2.AsyncClient(auth=BrowserAuth(NAME, open_url=open_url), timeout=DEADLINE) as http,
            Client(streamable_http_client(f"{url}/mcp", http_client=http)) as client,
        ):
            host = Host(client)
            await host.call("add_drawer", wing=WING, content="It opens at nine.")
            assert (await host.call("list_wings"))["wings"] == {WING: 2}
            with pytest.raises(Refused, match="may not write"):
                await host.call("add_drawer", wing="clinic", content="It is on Monday.")
            with pytest.raises(Refused, match="no drawer"):
                await host.call("get_drawer", drawer_id=hidden)

            ctx.db.execute("UPDATE grants SET renewed_at = renewed_at - 3600")
            spent = ctx.db.value("SELECT refresh FROM grants")
            assert (await host.call("list_wings"))["wings"] == {WING: 2}
            assert ctx.db.value("SELECT refresh FROM grants") != spent

    granted, _ = palace.token_list()["tokens"]
    assert (granted["name"], granted["approved_by"]) == ("img-src-x-onerror-alert-1-co", "me")
