"""The page's socket. The web server is loaded at the first visit, so an unvisited page costs a machine nothing."""

import logging
import socket
from contextlib import suppress
from dataclasses import dataclass
from importlib import import_module

import trio

from uberbot.actors.requests import verb
from uberbot.app.station import Errand, Station
from uberbot.app.web.door import Door
from uberbot.core.errors import Refused
from uberbot.transport.endpoints import LOOPBACK, PAGE_PORT, Endpoint

_PORTS = range(PAGE_PORT, PAGE_PORT + 20)

_log = logging.getLogger(__name__)


def listen_by_default() -> socket.socket:
    """On the first free port, so that a host's second machine starts too, and a restart finds its own again."""
    for port in _PORTS:
        with suppress(OSError):
            return socket.create_server((LOOPBACK, port))
    return socket.create_server((LOOPBACK, 0))


def open_door(station: Station, listener: socket.socket, nursery: trio.Nursery) -> Endpoint:
    station.door = Door(station.folder.web_key, Endpoint(*listener.getsockname()[:2]))
    nursery.start_soon(_serve, station, station.door, listener)
    return station.door.listening


async def _serve(station: Station, door: Door, listener: socket.socket) -> None:
    """Whatever a visitor does to the web server, the machine goes on."""
    while True:
        await trio.lowlevel.wait_readable(listener)
        try:
            site = await trio.to_thread.run_sync(import_module, "uberbot.app.web.site")  # The actors run meanwhile.
            await site.serve(station, door, listener)
        except Exception:
            _log.exception("the web server failed, and starts afresh")
        await trio.sleep(1)


@dataclass(frozen=True, slots=True)
class SignIn:
    url: str


@verb("web")
@dataclass(frozen=True, slots=True)
class OpenPage(Errand[SignIn]):
    url: str | None = None
    sign_out: bool = False

    async def run(self, station: Station, /) -> SignIn:
        if not station.door:
            raise Refused("this machine serves no page; start it again without `--web off`")
        if self.sign_out:
            station.door.sign_out()
        return SignIn(station.door.invite(self.url))
