"""Serving a team over HTTP. There are no sessions: each request stands alone, so a restart loses nothing."""

import argparse
import socket
import sys
from collections.abc import Iterable
from functools import partial
from typing import TYPE_CHECKING, Annotated

from mcp.server.transport_security import RequestBodyLimitMiddleware
from pydantic import Field
from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route, request_response
from starlette.types import ASGIApp, Receive, Scope, Send

from mempalace import __version__, environment
from mempalace.context import Context
from mempalace.drawers import filing, wings
from mempalace.errors import PalaceError, UsageError
from mempalace.ingest.projects import Project
from mempalace.ops.registry import IF_ALLOWED, Operation, operations
from mempalace.ops.replication import STEPS
from mempalace.records import Draft, Json
from mempalace.remote import MAX_REQUEST_BYTES
from mempalace.server import listening, replies
from mempalace.server.guards import Bearer, Callers, SameSite
from mempalace.server.mcp_route import McpRoute
from mempalace.store import grants, tokens
from mempalace.upkeep import chores

if TYPE_CHECKING:
    from mempalace.server.oauth.address import Address

_SHORTEST_PUBLIC_TOKEN = 16


def serve_http(ctx: Context, options: argparse.Namespace) -> None:
    """`options` are those of `mcp_server.add_options`."""
    # With `url` set, the configured token is for that other server, and must not open this one.
    token = options.token or (None if ctx.settings.url else ctx.settings.token)
    options.tls_cert = options.tls_cert or environment.variable("MEMPALACE_MCP_TLS_CERT")
    options.tls_key = options.tls_key or environment.variable("MEMPALACE_MCP_TLS_KEY")
    oauth = _oauth_address(options.oauth_url)
    _check(ctx, options, token, is_public=oauth is not None)
    hosts = [options.host, socket.gethostname(), *options.allow_host]
    app = build_app(ctx, token, hosts, options.rate_limit, core_only=options.tools == "core", oauth=oauth)
    listener = listening.listen(options.host, options.port)
    host = f"[{options.host}]" if ":" in options.host else options.host
    url = f"{'https' if options.tls_cert else 'http'}://{host}:{listener.getsockname()[1]}/mcp"
    print(f"Serving {ctx.settings.palace} at {url}", file=sys.stderr, flush=True)
    if oauth:
        print(f"Apps connect by OAuth at {oauth.resource}", file=sys.stderr, flush=True)
    chores.resume(ctx)
    listening.run(app, listener, ctx.resources.closing, options.tls_cert, options.tls_key)


def build_app(
    ctx: Context,
    token: str | None,
    hosts: Iterable[str],
    rate: int,
    *,
    core_only: bool,
    oauth: "Address | None" = None,
) -> ASGIApp:
    mcp_route = McpRoute(core_only=core_only)
    mcp = RequestBodyLimitMiddleware(mcp_route, MAX_REQUEST_BYTES)

    async def health(_: Request) -> Response:
        return JSONResponse({"status": "ok", "version": __version__})

    endpoints = {f"/sync/{name}": _endpoint(step) for name, step in STEPS.items()}
    endpoints["/drafts"] = _endpoint(Operation(file_drafts, writes=True))
    endpoints["/project"] = _endpoint(Operation(find_wing, writes=IF_ALLOWED))
    others = [] if core_only else [one for one in operations().values() if not (one.tool or one.local)]
    endpoints |= {f"/operations/{one.name}": _endpoint(one) for one in others}

    async def route(scope: Scope, receive: Receive, send: Send) -> None:
        await endpoints.get(scope["path"], mcp)(scope, receive, send)

    callers = Callers(ctx, token, oauth)
    # One guard for all the routes, since it keeps each token's rate.
    guarded = Bearer(route, callers, rate)
    routes = [Route(path, guarded, methods=["POST"]) for path in endpoints]
    routes += [Route("/mcp", guarded), Route("/mcp/", guarded), Route("/healthz", health)]
    origins = []
    if oauth:
        from mempalace.server.oauth.routes import routes as oauth_routes

        routes += oauth_routes(ctx, oauth, callers)
        hosts, origins = [*hosts, oauth.host], oauth.trusted_origins
    return SameSite(Starlette(routes=routes, lifespan=mcp_route.lifespan), hosts, origins)


def file_drafts(ctx: Context, drafts: Annotated[list[Draft], Field(max_length=1000)]) -> Json:
    """What a laptop's inbox sends. Unlike add_drawer it keeps origins, so a turn sent twice is filed once."""
    for draft in drafts:
        try:
            filing.writable_wing(ctx, draft.wing)
        except PalaceError as error:
            raise UsageError(error.message, error.hint) from None  # sending it again will not help
    filed = filing.file_all(ctx, drafts)
    return {"filed": [{"drawer_id": one.drawer.drawer_id, "outcome": one.outcome} for one in filed]}


def find_wing(ctx: Context, project: Project, claim: bool = False) -> Json:
    """The wing of a project on a laptop. It is decided here, so that a team's clones agree."""
    filing.checked_name("wing", project.name)
    return {"wing": wings.wing_of(ctx, project, claim=claim)}


def _endpoint(step: Operation) -> ASGIApp:
    async def answer(request: Request) -> Response:
        ctx, body = request.scope["caller"], await request.body()
        reply = await run_in_threadpool(replies.answer, step.name, partial(step, ctx), body)
        chores.wake(ctx)
        return reply

    return RequestBodyLimitMiddleware(request_response(answer), MAX_REQUEST_BYTES)


def _oauth_address(url: str | None) -> "Address | None":
    if not url:
        return None
    from mempalace.server.oauth.address import Address

    return Address.read(url)


def _check(ctx: Context, options: argparse.Namespace, token: str | None, *, is_public: bool) -> None:
    if not token and {one.name for one in tokens.every(ctx.db)} <= grants.every(ctx.db).keys():
        raise UsageError("The server needs a token.", "Run `mempalace token create NAME`, or give --token.")
    if options.rate_limit < 1:
        raise UsageError("--rate-limit is less than 1.", "Give requests a second.")
    if options.tls_key and not options.tls_cert:
        raise UsageError("--tls-key has no certificate.", "Give --tls-cert too.")
    if options.tls_cert:
        listening.check_certificate(options.tls_cert, options.tls_key)
    is_loopback = listening.is_loopback(options.host)
    if not (is_loopback or options.tls_cert or options.allow_insecure):
        raise UsageError(
            f"On {options.host!r}, tokens and memories would cross the network in the clear.",
            "Give --tls-cert and --tls-key, or --allow-insecure behind a proxy or a VPN that encrypts.",
        )
    if token and len(token) < _SHORTEST_PUBLIC_TOKEN and (is_public or not is_loopback):
        raise UsageError("That token is short enough to guess.", "Use one from `mempalace token create`.")
