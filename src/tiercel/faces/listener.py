"""Listening on a socket, always behind the guard."""

import socket
from collections.abc import Callable

import uvicorn
from starlette.types import ASGIApp

from tiercel.base.errors import Unavailable
from tiercel.faces.guard import Address, Guard

_MOST_CONNECTIONS = 100


def listen(app: ASGIApp, address: Address, announce: Callable[[str], None]) -> None:
    """Until the process is stopped. `announce` is given the URL as soon as connections are taken."""
    host = "127.0.0.1" if address.host.lower() == "localhost" else address.host
    try:
        bound = socket.create_server((host, address.port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except (OSError, ValueError, TypeError) as error:
        message = f"cannot listen on {host} port {address.port}: {error}"
        raise Unavailable("cannot-listen", message, "Give another --port, or an address of this machine.") from None
    config = uvicorn.Config(
        Guard(app, address),
        log_level="warning",
        access_log=False,
        server_header=False,
        proxy_headers=False,
        ws="none",
        limit_concurrency=_MOST_CONNECTIONS,
        timeout_graceful_shutdown=5,
    )
    with bound:
        announce(f"http://{f'[{host}]' if ':' in host else host}:{bound.getsockname()[1]}")
        uvicorn.Server(config).run([bound])
