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

OWNER = "the-owner's-own-token"


@contextmanager
def serving(ctx, *, port=0, rate=10_000, hosts=()):
    """Yields its URL."""
    listener, stop = listening.listen("127.0.0.1", port), threading.Event()
    url = f"http://127.0.0.1:{listener.getsockname()[1]}"
    app = build_app(ctx, OWNER, hosts, rate, core_only=False)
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
