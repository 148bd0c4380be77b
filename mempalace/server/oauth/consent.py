"""The consent page: someone proves who they are with a token, and then passes on some of its rights.

It stands in for the SDK's handler, which redirects each error to whatever address a stranger has registered.
There is no cookie, so a request that another site forges has no authority.
"""

import re
import secrets
import time
from typing import NamedTuple

from mcp.server.auth.errors import stringify_pydantic_error
from mcp.server.auth.handlers.authorize import AuthorizationRequest
from mcp.server.auth.provider import construct_redirect_uri
from pydantic import AnyUrl, ValidationError
from starlette.concurrency import run_in_threadpool
from starlette.datastructures import FormData, QueryParams
from starlette.requests import Request
from starlette.responses import Response

from mempalace.context import Context
from mempalace.drawers import filing
from mempalace.errors import PalaceError, UsageError
from mempalace.records import name_key, timestamp
from mempalace.server.guards import Callers
from mempalace.server.guesses import TooManyGuessesError
from mempalace.server.oauth import clients, pages, tickets
from mempalace.server.oauth.address import Address
from mempalace.server.oauth.ledger import Approval
from mempalace.server.oauth.provider import Code
from mempalace.store import grants, shelves, tokens

_MOST_GRANTS = 50
_LONGEST_SCOPE = 500
_START_AGAIN = "Start again from the app that you are connecting."


class Asking(NamedTuple):
    request: AuthorizationRequest
    client_name: str
    redirect: AnyUrl


class SignIn(NamedTuple):
    asking: Asking
    owner: Context
    at: str

    def was_revoked(self) -> bool:
        return tokens.was_revoked(self.owner.db, self.owner.actor, self.at)


class Consent:
    def __init__(self, address: Address, callers: Callers, codes: tickets.Tickets[Code]) -> None:
        self._address = address
        self._callers = callers
        self._codes = codes
        self._sign_ins = tickets.Tickets[SignIn]()

    async def answer(self, request: Request) -> Response:
        try:
            asking = self._asking(request.query_params)
            if request.method != "POST":
                return pages.sign_in(asking.client_name, asking.redirect)
            if request.headers.get("origin", self._address.origin) != self._address.origin:
                raise UsageError(f"This form was not sent from {self._address.origin}.", _START_AGAIN)
            form = await request.form()
            if "refuse" in form:
                self._sign_ins.take(str(form.get("ticket")))
                return self._back(asking, error="access_denied")
            return await (self._decide if "ticket" in form else self._sign_in)(asking, form)
        except PalaceError as error:
            return pages.failure(error)

    def _asking(self, query: QueryParams) -> Asking:
        try:
            request = AuthorizationRequest.model_validate(dict(query))
        except ValidationError as error:
            faults = "; ".join(stringify_pydantic_error(error).splitlines())
            raise UsageError(f"The app's request is malformed ({faults}).", _START_AGAIN) from None
        if (client := clients.find(request.client_id)) is None:
            raise UsageError("The app has not registered here.", "Add it again, and give it no client id.")
        redirect = request.redirect_uri or client.to[0]
        if not client.allows(redirect) or (len(client.to) > 1 and not request.redirect_uri):
            raise UsageError("The app did not register the address that it would send you to.", _START_AGAIN)
        if not self._address.is_meant_by(request.resource):
            raise UsageError("The app asks for another server.", f"This one is {self._address.resource}.")
        if (
            not re.fullmatch(r"[\w-]{43}", request.code_challenge)
            or len(request.scope or "") > _LONGEST_SCOPE
        ):
            raise UsageError("The app's code challenge or scope is malformed.", _START_AGAIN)
        return Asking(request, client.name, redirect)

    async def _sign_in(self, asking: Asking, form: FormData) -> Response:
        try:
            owner = await run_in_threadpool(self._owner, str(form.get("token", "")).strip())
        except PalaceError as error:
            return pages.sign_in(asking.client_name, asking.redirect, error)
        return await self._choices(SignIn(asking, owner, timestamp()))

    def _owner(self, secret: str) -> Context:
        try:
            owner = self._callers.with_token(secret)
        except TooManyGuessesError:
            raise
        except PalaceError as error:
            # Its own words name the server's files.
            raise PalaceError("The server cannot read its palace.", error.hint) from None
        if owner is None:
            raise UsageError("That token is wrong or revoked.", "Check that you copied all of it.")
        approved = grants.approved_by(owner.db, tokens.name_of(owner.actor))
        if len({*approved} - {*grants.lapsed(owner.db, time.time())}) >= _MOST_GRANTS:
            raise PalaceError(
                f"This token has already let {_MOST_GRANTS} apps in.",
                "End some with `mempalace token revoke`.",
            )
        return owner

    async def _choices(self, sign_in: SignIn, error: PalaceError | None = None) -> Response:
        asking, owner, _ = sign_in
        wings = await run_in_threadpool(shelves.wing_counts, owner.db, owner.scope)
        wings |= dict.fromkeys(sorted((owner.scope.wings or set()) - set(map(name_key, wings))), 0)
        offer = pages.Offer(wings, every_wing=owner.scope.wings is None, writing=not owner.read_only)
        return pages.choices(asking.client_name, asking.redirect, offer, self._sign_ins.issue(sign_in), error)

    async def _decide(self, asking: Asking, form: FormData) -> Response:
        sign_in = self._sign_ins.take(str(form["ticket"]))
        if sign_in is None or sign_in.asking != asking or await run_in_threadpool(sign_in.was_revoked):
            expired = UsageError("That page has expired.", "Give your token again.")
            return pages.sign_in(asking.client_name, asking.redirect, expired)
        try:
            wings = _chosen_wings(sign_in.owner, form)
        except PalaceError as error:
            return await self._choices(sign_in, error)
        request = asking.request
        approval = Approval(
            client_id=request.client_id,
            client_name=asking.client_name,
            client_host=asking.redirect.host or "",
            scope=request.scope or "",
            read_only=sign_in.owner.read_only or form.get("access") != "write",
            wings=wings,
            actor=sign_in.owner.actor,
            signed_in_at=sign_in.at,
        )
        code = Code(
            code=secrets.token_urlsafe(32),
            scopes=[],
            expires_at=time.time() + tickets.SECONDS,
            client_id=request.client_id,
            code_challenge=request.code_challenge,
            redirect_uri=asking.redirect,
            redirect_uri_provided_explicitly=request.redirect_uri is not None,
            approval=approval,
        )
        return self._back(asking, code=self._codes.issue(code, code.code))

    def _back(self, asking: Asking, **outcome: str) -> Response:
        state, issuer = asking.request.state, self._address.origin
        return pages.redirect(
            construct_redirect_uri(str(asking.redirect), **outcome, state=state, iss=issuer)
        )


def _chosen_wings(owner: Context, form: FormData) -> list[str] | None:
    named = [filing.writable_wing(owner, str(wing)) for wing in form.getlist("wing") if str(wing).strip()]
    every = "every" in form and owner.scope.wings is None
    if every == bool(named):
        raise UsageError("Choose some wings, or else every wing.", "Nothing has been allowed yet.")
    return None if every else list({name_key(wing): wing for wing in named}.values())
