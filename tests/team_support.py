"""A team server on loopback, in a thread of this process."""

import socket
import threading
from contextlib import asynccontextmanager, contextmanager

import httpx2
from mcp import Client
from mcp.client.streamable_http import streamable_http_client
from support import DEADLINE, Host

from mempalace.server import listening
from mempalace.server.http import build_app
from mempalace.server.oauth.address import Address

OWNER = "the-owner's-own-token"


@contextmanager
def serving(ctx, *, port=0, rate=10_000, hosts=(), oauth=None, token=OWNER):
    """Yields its URL. `oauth` is its public address, or True for that same URL."""
    listener, stop = listening.listen("127.0.0.1", port), threading.Event()
    url = f"http://127.0.0.1:{listener.getsockname()[1]}"
    address = oauth and Address.read(url if oauth is True else oauth)
    app = build_app(ctx, token, hosts, rate, core_only=False, oauth=address)
    thread = threading.Thread(target=listening.run, args=(app, listener, stop), daemon=True)
    thread.start()
    try:
        yield url
    finally:
        stop.set()
        thread.join(DEADLINE)


@asynccontextmanager
async def over_http(url, token=OWNER, mode="legacy"):
    """The SDK's client."""
    async with (
        httpx2.AsyncClient(headers={"Authorization": f"Bearer {token}"}, timeout=DEADLINE) as http,
        Client(streamable_http_client(f"{url}/mcp", http_client=http), mode=mode) as client,
    ):
        yield Host(client)


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]
