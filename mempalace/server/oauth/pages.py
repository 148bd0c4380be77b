"""What the consent page looks like. It has no script, and whatever a client or a palace supplies is escaped."""

import base64
import hashlib
from html import escape
from pathlib import Path
from typing import NamedTuple

from pydantic import AnyUrl
from starlette.responses import HTMLResponse, RedirectResponse, Response

from mempalace.errors import PalaceError
from mempalace.language.plurals import counted
from mempalace.server.oauth.address import is_local

_HERE = Path(__file__).parent
_SHEETS = (_HERE.parents[1] / "ui/static/colours.css", _HERE / "page.css")
_STYLE = "".join(sheet.read_text(encoding="utf-8") for sheet in _SHEETS)
_STYLE_HASH = base64.b64encode(hashlib.sha256(_STYLE.encode()).digest()).decode()
_HEADERS = {
    # No `form-action`: browsers apply it to each redirect that follows, and those are the client's.
    "Content-Security-Policy": f"default-src 'none'; style-src 'sha256-{_STYLE_HASH}'; base-uri 'none'; "
    "frame-ancestors 'none'",
    "Cache-Control": "no-store",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "X-Frame-Options": "DENY",
}
_REFUSE = '<button name="refuse" formnovalidate>Refuse</button>'


class Offer(NamedTuple):
    """The most that whoever signed in can give."""

    wings: dict[str, int]
    every_wing: bool
    writing: bool


def sign_in(client: str, to: AnyUrl, error: PalaceError | None = None) -> Response:
    form = f"""<label for="token">Your token</label>
        <input id="token" name="token" type="password" autocomplete="current-password" required autofocus>
        <p class="note">It proves that this palace is yours, and the app never sees it.
        On the server, <code>mempalace token create NAME</code> makes one.</p>
        <footer><button class="main">Continue</button>{_REFUSE}</footer>"""
    return _asking(client, to, form, error)


def choices(client: str, to: AnyUrl, offer: Offer, ticket: str, error: PalaceError | None) -> Response:
    wings = "".join(
        _choice("checkbox", "wing", wing, wing, counted(drawers, "drawer"))
        for wing, drawers in offer.wings.items()
    )
    wings = f'<div class="wings">{wings}</div>'
    if offer.every_wing:
        wings += '<input name="wing" aria-label="A new wing" placeholder="A new wing">'
        wings += _choice("checkbox", "every", "on", "Every wing", "later ones too")
    access = _choice("radio", "access", "read", "Read only", "search and recall", checked=True)
    if offer.writing:
        access += _choice("radio", "access", "write", "Read and write", "also file, change and forget")
    form = f"""<input type="hidden" name="ticket" value="{ticket}">
        <fieldset><legend>Which wings may it see?</legend>{wings}</fieldset>
        <fieldset><legend>What may it do there?</legend>{access}</fieldset>
        <p class="note"><code>mempalace token list</code> will show it, and <code>token revoke</code> ends it.</p>
        <footer><button class="main">Allow</button>{_REFUSE}</footer>"""
    return _asking(client, to, form, error)


def failure(error: PalaceError) -> Response:
    return _page("<h1>This app cannot connect</h1>" + _alert(error), error)


def redirect(address: str) -> Response:
    # 303, so that the browser does not send the form on.
    return RedirectResponse(address, 303, _HEADERS)


def _asking(client: str, to: AnyUrl, form: str, error: PalaceError | None) -> Response:
    place = "a program on this computer" if is_local(to) else to.host or ""
    body = f"""<h1><bdi>{escape(client)}</bdi> asks to use your memory</h1>
        <p>Access would go to <strong>{escape(place)}</strong>, and you will be sent on to:</p>
        <p><code class="address">{escape(str(to))}</code></p>
        <p class="note">An app chooses its own name. Go on only if you started this, and know that address.</p>
        {_alert(error) if error else ""}<form method="post">{form}</form>"""
    return _page(body, error)


def _choice(kind: str, name: str, value: str, label: str, note: str, *, checked: bool = False) -> str:
    box = f'<input type="{kind}" name="{name}" value="{escape(value)}"{" checked" if checked else ""}>'
    return f'<label class="choice">{box}<bdi>{escape(label)}</bdi> <span class="note">{note}</span></label>'


def _alert(error: PalaceError) -> str:
    return f'<p role="alert">{escape(str(error))}</p>'


def _page(body: str, error: PalaceError | None) -> Response:
    page = f"""<!doctype html><html lang="en"><meta charset="utf-8">
        <meta name="viewport" content="width=device-width, initial-scale=1">
        <title>Connect to mempalace</title><style>{_STYLE}</style>
        <header><svg viewBox="0 0 32 32" aria-hidden="true"><rect width="32" height="32" rx="8"/>
        <path d="M9 25V15a7 7 0 0 1 14 0v10zm0-8h14M9 21h14"/></svg>mempalace</header>
        <main>{body}</main></html>"""
    return HTMLResponse(page, error.status if error else 200, _HEADERS)
