"""Running a web application on a port, until it is told to stop."""

import ipaddress
import socket
import ssl
import threading
from contextlib import suppress
from types import FrameType

import uvicorn
from starlette.types import ASGIApp

from mempalace.errors import PalaceError

_GRACE_SECONDS = 5
# Longer than clients keep an idle connection, so that they never send into one that is closing.
_KEEP_ALIVE_SECONDS = 75


def listen(host: str, port: int) -> socket.socket:
    """Port 0 picks a free one."""
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        listener = socket.create_server((host, port), family=family, backlog=1024)
    except (OSError, OverflowError) as error:
        cause = str(error).rstrip(".")
        raise PalaceError(
            f"Cannot listen on {host} port {port}: {cause}.", "Choose another --port."
        ) from None
    # Connections inherit this. Without it, a reply in two writes waits for a delayed ACK.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def is_loopback(host: str) -> bool:
    with suppress(ValueError):
        return ipaddress.ip_address(host).is_loopback
    return host.lower() == "localhost"


def check_certificate(certificate: str, key: str | None) -> None:
    try:
        ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER).load_cert_chain(certificate, key, password="")
    except OSError as error:
        raise PalaceError(
            f"Cannot use the certificate {certificate} with its key: {error}.",
            "Give --tls-cert and --tls-key as matching PEM files, the key without a passphrase.",
        ) from None


def run(
    app: ASGIApp,
    listener: socket.socket,
    closing: threading.Event,
    certificate: str | None = None,
    key: str | None = None,
) -> None:
    """Serve until Ctrl-C, SIGTERM or `closing`. The first two set `closing`, which ends every wait."""

    class Server(uvicorn.Server):
        def handle_exit(self, sig: int, frame: FrameType | None) -> None:
            closing.set()

        async def on_tick(self, counter: int) -> bool:
            return await super().on_tick(counter) or closing.is_set()

    config = uvicorn.Config(
        app,
        log_level="warning",
        access_log=False,
        server_header=False,
        proxy_headers=False,
        ws="none",
        ssl_certfile=certificate,
        ssl_keyfile=key,
        timeout_keep_alive=_KEEP_ALIVE_SECONDS,
        timeout_graceful_shutdown=_GRACE_SECONDS,
    )
    with listener:
        Server(config).run([listener])
