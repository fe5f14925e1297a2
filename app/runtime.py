"""One process's life, from opening its store to handing the lease over.

The control socket appears last, so a machine that answers is ready.
"""

import logging
import signal
import socket
import sqlite3
import ssl
from collections.abc import AsyncIterator
from contextlib import AbstractContextManager, closing, nullcontext, suppress

import trio

from uberbot.actors.kinds import LOCAL, SELF
from uberbot.actors.rounds import Stop
from uberbot.actors.verbs.conversation import OfferModel
from uberbot.actors.verbs.members import Introduce
from uberbot.app import control
from uberbot.app.configuring import offer_model
from uberbot.app.durable import drafting
from uberbot.app.folder import Folder
from uberbot.app.plane_watch import watch_processes
from uberbot.app.startup import Options
from uberbot.app.station import Station
from uberbot.app.store import SqliteStore
from uberbot.app.web import serving
from uberbot.core.errors import BadInput, Refused
from uberbot.core.members import Member
from uberbot.transport.endpoints import Endpoint, address_of
from uberbot.transport.identity import Identity, new_identity

_READDRESS_S = 30.0
_TIDY_AFTER_S = 2.0

_log = logging.getLogger(__name__)


def run(folder: Folder, options: Options) -> None:
    """The caller holds the folder's lock, and has found the store sound."""
    with _listen(options.listen, "--listen") as peers:
        identity = _identity(folder)
        with closing(SqliteStore(folder.store)) as store:
            try:
                trio.run(_live, folder, options, identity, store, peers)
            except* (BadInput, Refused) as refusals:
                refusal = refusals.exceptions[0]
            else:
                return
            finally:
                folder.socket.unlink(missing_ok=True)
    raise refusal


def _listen(endpoint: Endpoint, option: str) -> socket.socket:
    try:
        return socket.create_server(endpoint, family=socket.AF_INET6 if ":" in endpoint.host else socket.AF_INET)
    except OSError as error:
        raise Refused(f"cannot listen on {endpoint}: {error.strerror}; pick another address with {option}") from None


def _listen_for_visitors(options: Options) -> AbstractContextManager[socket.socket | None]:
    if options.web == "off":
        return nullcontext()
    return _listen(options.web, "--web") if options.web else serving.listen_by_default()


def _identity(folder: Folder) -> Identity:
    try:
        if not folder.identity.exists() and not folder.store.exists():
            with drafting(folder.identity) as draft:
                draft.write_bytes(new_identity())
        return Identity(folder.identity)
    except (OSError, ssl.SSLError, ValueError) as error:
        raise Refused(
            f"cannot read this machine's key, {folder.identity}: {error}; put it back, or start with an empty"
            " folder and link again"
        ) from None


async def _live(folder: Folder, options: Options, identity: Identity, store: SqliteStore, peers: socket.socket) -> None:
    listening = Endpoint(*peers.getsockname()[:2])
    with _listen_for_visitors(options) as visitors, trio.open_signal_receiver(signal.SIGTERM, signal.SIGINT) as signals:
        async with trio.open_nursery() as nursery:
            station = Station(nursery, folder, identity, store, options.timing, options.detours)
            if any(options.instruments):
                from uberbot.app import instruments  # It brings the simulator's witness with it.

                instruments.attach(station, nursery, options.instruments)
            known = station.host.ledger.read(SELF, LOCAL)
            name = options.name or (known.name if known else socket.gethostname().partition(".")[0])

            def member() -> Member:
                return Member(name, options.advertise or address_of(listening), identity.certificate)

            await station.ask(Introduce(member()))
            await (station.ask(OfferModel("scripted")) if options.instruments.script else offer_model(station))
            nursery.start_soon(station.network.serve, trio.SocketListener(trio.socket.from_stdlib_socket(peers)))
            nursery.start_soon(_tidy, station, store)
            nursery.start_soon(_end_if_copy, station)
            nursery.start_soon(watch_processes, station)
            if visitors:
                page = serving.open_door(station, visitors, nursery)
                _log.info("the page is on %s; sign in with `uberbot web`", page)
            nursery.start_soon(_stop_on, signals, station, nursery.cancel_scope)
            with control.listen(folder) as clients:
                nursery.start_soon(control.serve, station, clients)
                _log.info("%r is up in %s, listening on %s", name, folder.path, listening)
                while True:  # A laptop moves between networks.
                    await trio.sleep(_READDRESS_S)
                    with suppress(Refused):
                        await station.ask(Introduce(member()))


async def _stop_on(signals: AsyncIterator[int], station: Station, everything: trio.CancelScope) -> None:
    await anext(signals)
    _log.info("stopping")
    with suppress(Refused):
        await station.ask(Stop())
    everything.cancel()


async def _end_if_copy(station: Station) -> None:
    await station.witness.found_copy.wait()
    raise Refused(
        f"this machine is already running elsewhere, so {station.folder.path} must be a copy of its home folder."
        " To add a machine, start with an empty folder and link it with an invite. To move one, stop the original first"
    )


async def _tidy(station: Station, store: SqliteStore) -> None:
    """Works only in a lull, and in short steps, so that no write waits for it."""
    witness = station.witness
    while True:
        if not store.untidy:
            await witness.written.wait()
        witness.written = trio.Event()
        await trio.sleep(_TIDY_AFTER_S)
        try:
            while not witness.written.is_set() and store.tidy():  # noqa: ASYNC110 (a pause, not a wait)
                await trio.sleep(0.001)
        except sqlite3.Error as error:
            _log.warning("could not tidy the store: %s", error)
            await witness.written.wait()
