"""The machine's port, and its peers: whether each answers, and whether its version, clock and grace fit."""

import errno
import socket
import time
from dataclasses import dataclass
from importlib.metadata import version
from shlex import quote

import trio

from uberbot.actors.roster import Roster
from uberbot.app.doctor.findings import Finding
from uberbot.app.line import Record
from uberbot.core.limits import DURATION_S_MAX
from uberbot.core.members import Member
from uberbot.core.stamps import MachineId
from uberbot.core.timetext import format_duration
from uberbot.core.timing import LATE_S
from uberbot.transport.endpoints import PORT, Endpoint
from uberbot.transport.identity import Identity
from uberbot.transport.probing import Reading, probe
from uberbot.transport.websockets import OtherVersion, Unreachable

_PROBE_S = 5
_SAME_VERSION = "install the same version of uberbot on both, and restart them"


@dataclass(frozen=True, slots=True)
class Live:
    """What only a running machine knows."""

    machines: dict[MachineId, Record]
    clock_ahead_s: float
    """Of this process's."""
    grace_s: float


def port(listen: Endpoint | None, me: Member | None) -> Finding:
    """For a machine that is not up. One that advertises a forwarded address is taken to listen on the same port."""
    known = [Endpoint.parse(me.address.partition(",")[0])] if me and me.address else []
    endpoint = listen or (known[0] if known else Endpoint("0.0.0.0", PORT))
    with socket.socket(socket.AF_INET6 if ":" in endpoint.host else socket.AF_INET) as trial:
        trial.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        try:
            trial.bind(endpoint)
        except OSError as error:
            if error.errno == errno.EADDRINUSE:
                remedy = "stop the program that has it, or pick another port with `uberbot up --listen HOST:PORT`"
                return Finding("port", "fault", f"the port {endpoint} is in use", remedy)
            if listen:
                return Finding("port", "fault", f"cannot listen on {endpoint}: {error.strerror}", "pick another")
            remedy = "name the address that it listens on with `uberbot doctor --listen HOST:PORT`"
            return Finding("port", "note", f"the advertised address, {endpoint}, is not one of this host's", remedy)
    return Finding("port", "ok", f"{endpoint} is free")


def peers(roster: Roster, identity: Identity, live: Live | None) -> tuple[list[Finding], set[MachineId]]:
    """Also gives the machines that are within reach, this one among them."""
    findings: dict[str, list[Finding]] = {}
    present = {roster.me}

    async def examine(peer: MachineId) -> None:
        name, row = roster.name(peer), live.machines.get(peer) if live else None
        if row and not row.away:
            present.add(peer)
        try:
            reading = await probe(peer, roster.members[peer].address, identity.dialling, _PROBE_S)
        except Unreachable as failure:
            findings[name] = [_unanswered(name, failure, row)]
        else:
            present.add(peer)
            findings[name] = _compared(name, reading, live) or [
                Finding("peer", "ok", f"{name} answers, with the same version and a clock that agrees")
            ]

    async def examine_all() -> None:
        async with trio.open_nursery() as nursery:
            for peer in roster.peers:
                nursery.start_soon(examine, peer)

    trio.run(examine_all)
    return [finding for name in sorted(findings) for finding in findings[name]], present


def _unanswered(name: str, failure: Unreachable, row: Record | None) -> Finding:
    if isinstance(failure, OtherVersion):
        return Finding("version", "fault", f"{name} runs another version, and cannot link with this one", _SAME_VERSION)
    if row and not row.away:
        route = "is linked" if row.direct else "is reached through another machine"
        detail = f"{name} {route}, but its clock and version are unchecked: {failure}"
        return Finding("peer", "note", detail, f"run `uberbot doctor` on {name}")
    remedy = (
        "check that it is up and that its firewall lets the port through;"
        f" if it is gone for good, run `uberbot unlink {quote(name)}`"
    )
    return Finding("peer", "fault", f"{name} cannot be reached: {failure}", remedy)


def _compared(name: str, reading: Reading, live: Live | None) -> list[Finding]:
    findings = []
    if reading.version != (ours := version("uberbot")):
        detail = f"{name} runs version {reading.version[:40]}, and this is {ours}"
        findings.append(Finding("version", "fault", detail, _SAME_VERSION))
    ahead_s = reading.wall_s - time.time() - (live.clock_ahead_s if live else 0)
    if not abs(ahead_s) <= LATE_S:
        side = "behind" if ahead_s < 0 else "ahead of"
        detail = f"the clock of {name} is {_span(ahead_s)} {side} this machine's, so routines run early or late"
        findings.append(Finding("clock", "fault", detail, "turn on network time on both"))
    if live and reading.grace_s != live.grace_s:
        detail = f"{name} has a grace of {_span(reading.grace_s)}, and this machine of {_span(live.grace_s)}"
        findings.append(Finding("grace", "fault", detail, "give every machine the same UBERBOT_GRACE"))
    return findings


def _span(seconds: float) -> str:
    """Of whatever number a peer has sent."""
    size_s = min(DURATION_S_MAX, abs(seconds))
    return format_duration(round(size_s) if size_s > LATE_S else size_s)
