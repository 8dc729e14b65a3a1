"""Where the server listens, and by which names it may be reached."""

import os
import socket
from collections.abc import Mapping

EVERY_INTERFACE = {"0.0.0.0", "::"}


def bindable_address(host: str, port: int) -> str:
    """The IP address to listen on. Raises OSError if the port cannot be had there.

    Granian would not notice another Granian on the port: the two would share its requests.
    """
    # "localhost" can resolve to both families, and most clients try IPv4.
    family, *_, address = min(socket.getaddrinfo(host, port, type=socket.SOCK_STREAM))
    with socket.socket(family) as probe:
        probe.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        probe.bind(address)
    return str(address[0])


def allowed_hosts(host: str, environ: Mapping[str, str] = os.environ) -> str:
    """The value of HARDWON_HOSTS with which a server on `host` answers its visitors."""
    listed = environ.get("HARDWON_HOSTS", "")
    if host not in EVERY_INTERFACE:
        return ",".join(filter(None, [listed, _bracketed(host)]))
    # Nobody has said what this machine is called, and visitors may use any of its names.
    return listed if listed or environ.get("HARDWON_PUBLIC_URL") else "*"


def local_url(host: str, port: int) -> str:
    return f"http://{'localhost' if host in EVERY_INTERFACE else _bracketed(host)}:{port}"


def _bracketed(host: str) -> str:
    return f"[{host}]" if ":" in host else host
