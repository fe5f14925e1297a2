"""Where a machine listens. A member's address is one or more `HOST:PORT`, joined by commas."""

import ipaddress
import re
from typing import NamedTuple, Self

import ifaddr

from uberbot.core.errors import BadInput
from uberbot.core.limits import ENDPOINTS_MAX

PORT = 7433
PAGE_PORT = 7434
LOOPBACK = "127.0.0.1"
_ENDPOINT = re.compile(
    r"(?:\[([0-9a-f:.]+(?:%\w+)?)\]|((?:[\w-]{1,63}(?:\.[\w-]{1,63}){0,15}\.?)?))(?::(\d{1,5}))?", re.I | re.A
)


class Endpoint(NamedTuple):
    host: str
    port: int

    @classmethod
    def parse(cls, text: str) -> Self:
        """A bare number is a port, and no host means every interface."""
        spelling = text.strip()
        match = _ENDPOINT.fullmatch(f":{spelling}" if spelling.isdigit() else spelling)
        if not spelling or not match or int(match[3] or 0) > 65535:
            raise BadInput(f"{text!r} is not an address; write HOST:PORT, such as 192.168.1.5:{PORT} or [::1]:{PORT}")
        return cls(match[1] or match[2] or "0.0.0.0", int(match[3] or PORT))

    @property
    def is_wildcard(self) -> bool:
        return self.host in ("0.0.0.0", "::")

    def __str__(self) -> str:
        return f"[{self.host}]:{self.port}" if ":" in self.host else f"{self.host}:{self.port}"


def parse_address(address: str) -> list[Endpoint]:
    """Endpoints that can be dialled."""
    endpoints = [Endpoint.parse(text) for text in address.split(",")[:ENDPOINTS_MAX]]
    if any(endpoint.is_wildcard or not endpoint.port for endpoint in endpoints):
        raise BadInput(f"{address!r} cannot be dialled; name a host and a port, such as 192.168.1.5:{PORT}")
    return endpoints


def address_of(listening: Endpoint) -> str:
    """Where others may find a listener. One on every interface may be reached at each of their addresses."""
    if not listening.is_wildcard:
        return str(listening)
    version = ipaddress.ip_address(listening.host).version
    found = (entry.ip for adapter in ifaddr.get_adapters() for entry in adapter.ips)
    ips = {ipaddress.ip_address(ip if isinstance(ip, str) else ip[0]) for ip in found}
    usable = [ip for ip in ips if ip.version == version and not ip.is_link_local]
    hosts = sorted(str(ip) for ip in usable if not ip.is_loopback) or sorted(map(str, usable))
    return ",".join(str(Endpoint(host, listening.port)) for host in hosts[:ENDPOINTS_MAX])


def parse_page_endpoint(text: str) -> Endpoint:
    """The page leaves loopback only where the person names a host, never for a bare port."""
    spelling = text.strip().removeprefix(":")
    spelling = f"{LOOPBACK}:{spelling}" if spelling.isdigit() else text.strip()
    endpoint = Endpoint.parse(spelling)
    return endpoint if spelling.rpartition(":")[2].isdigit() else endpoint._replace(port=PAGE_PORT)
