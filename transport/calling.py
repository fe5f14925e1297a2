"""Reaches one machine, and no impostor: nothing is sent until the peer has shown the pinned key."""

import ssl

import trio

from uberbot.core.errors import BadInput
from uberbot.core.stamps import MachineId
from uberbot.transport.endpoints import Endpoint, parse_address
from uberbot.transport.identity import fingerprint
from uberbot.transport.tls import TlsStream
from uberbot.transport.websockets import BROKEN, Unreachable


async def _secure(peer: MachineId, endpoint: Endpoint, context: ssl.SSLContext) -> TlsStream:
    try:
        stream = TlsStream(await trio.open_tcp_stream(*endpoint), context)
    except OSError as error:
        causes = error.__cause__.exceptions if isinstance(error.__cause__, ExceptionGroup) else [error]
        if all(isinstance(cause, ConnectionRefusedError) for cause in causes):
            raise Unreachable(f"nothing listens at {endpoint}", refused=True) from None
        raise Unreachable(f"{endpoint} cannot be reached ({getattr(causes[0], 'strerror', error)})") from None
    try:
        if fingerprint(await stream.handshake() or b"") != peer:
            raise Unreachable(f"another machine answers at {endpoint}")
    except BaseException as error:
        stream.close()
        if isinstance(error, BROKEN):
            raise Unreachable(f"the TLS handshake with {endpoint} failed") from None
        raise
    return stream


async def reach(
    peer: MachineId, address: str, context: ssl.SSLContext, last: Endpoint | None = None
) -> tuple[Endpoint, TlsStream]:
    """Tries every endpoint at once, and keeps the first at which `peer` answers."""
    found: list[tuple[Endpoint, TlsStream]] = []
    failures: list[str] = []
    refused = False

    async def attempt(endpoint: Endpoint) -> None:
        nonlocal refused
        try:
            found.append((endpoint, await _secure(peer, endpoint, context)))
        except Unreachable as failure:
            failures.append(str(failure))
            if not (failure.refused and (endpoint == last or len(endpoints) == 1)):
                return
            refused = True
        race.cancel_scope.cancel()

    try:
        endpoints = parse_address(address)
    except BadInput as error:
        raise Unreachable(str(error)) from None
    try:
        async with trio.open_nursery() as race:
            for endpoint in endpoints:
                race.start_soon(attempt, endpoint)
        if found:
            return found.pop(0)
        raise Unreachable("; ".join(sorted(failures)), refused=refused)
    finally:
        for _, spare in found:
            spare.close()
