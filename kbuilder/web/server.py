"""Listening on a port, and the names that the explorer answers to there."""

import socket
from collections.abc import Sequence
from ipaddress import ip_address

import psutil
import uvicorn

from kbuilder.errors import KBuilderError
from kbuilder.web.app import MAX_REQUEST_BYTES, Explorer

_LOOPBACK = ("localhost", "127.0.0.1", "::1")
_SHUTDOWN_SECONDS = 5


def listen(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host.strip("[]"), port), family=family)
    except (OSError, TypeError) as error:  # a TypeError for a name that cannot be encoded
        reason = str(getattr(error, "strerror", error)).partition(" (while")[0]
        raise KBuilderError(
            f"Cannot listen on {host}, port {port}: {reason}. Give another --port or --host."
        ) from None
    # asyncio sets this only on sockets of its own making; without it each answer waits 40 ms.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def url_of(address: str, port: int) -> str:
    """Where a browser on this machine finds a server that listens at this address."""
    host = "localhost" if ip_address(address).is_unspecified else _bracketed(address)
    return f"http://{host}:{port}/"


def trusted_hosts(address: str, names: Sequence[str]) -> list[str]:
    """Loopback, these names and the address; for all addresses, the machine's own."""
    hosts = [*_LOOPBACK, address, *names]
    if any("*" in name.removeprefix("*.") or "/" in name for name in names):
        raise KBuilderError("--allow-host takes a name, such as kb.example.org or *.example.org.")
    if ip_address(address).is_unspecified:
        own = (one for card in psutil.net_if_addrs().values() for one in card)
        hosts += [one.address for one in own if one.family in (socket.AF_INET, socket.AF_INET6)]
        hosts.append(socket.gethostname())
    return [_bracketed(host) for host in hosts]


class Server(uvicorn.Server):
    def __init__(self, explorer: Explorer) -> None:
        config = uvicorn.Config(
            explorer,
            http="h11",
            ws="none",
            lifespan="off",
            log_level="warning",
            server_header=False,
            h11_max_incomplete_event_size=MAX_REQUEST_BYTES,  # a GET has its query in the URL
            timeout_graceful_shutdown=_SHUTDOWN_SECONDS,
        )
        super().__init__(config)
        self._explorer = explorer

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        self._explorer.close()  # first, so that running queries end and are not waited for
        await super().shutdown(sockets)


def _bracketed(host: str) -> str:
    """As in a Host header, without the port."""
    return f"[{host.strip('[]')}]" if host.count(":") > 1 else host.partition(":")[0]
