"""Looks for what is wrong with a machine, up or not, and says what to do about it. It changes nothing."""

import time
from collections.abc import Iterator
from contextlib import closing, suppress
from typing import cast

from uberbot.actors.ledger import Ledger
from uberbot.actors.ports import Clock
from uberbot.actors.roster import Roster
from uberbot.app.client import Client
from uberbot.app.doctor import bots, files, network
from uberbot.app.doctor.findings import Finding
from uberbot.app.folder import Folder
from uberbot.app.snapshot import Damaged, Snapshot
from uberbot.core.errors import Refused
from uberbot.transport.endpoints import Endpoint
from uberbot.transport.identity import Identity

_ANSWER_S = 10


def examine(folder: Folder, listen: Endpoint | None) -> Iterator[Finding]:
    """`listen` is where the machine is meant to listen, if not where it last advertised."""
    live = _ask(folder)
    try:
        yield from _examine(folder, listen, live)
    except OSError as error:
        yield Finding("home", "fault", f"cannot look into {folder.path}: {error}", "check --home, and that it is yours")


def _examine(folder: Folder, listen: Endpoint | None, live: network.Live | None) -> Iterator[Finding]:
    if not folder.store.exists() and not folder.identity.exists():
        yield Finding("home", "fault", f"there is no machine in {folder.path}", "check --home, or run `uberbot up`")
        yield network.port(listen, None)
        return
    if live:
        yield Finding("process", "ok", "the machine is up")
    elif hung := files.is_locked(folder):
        remedy = "if it is not just starting, stop or kill it, and start it again"
        yield Finding("process", "fault", "a process has the home folder, and does not answer", remedy)
    else:
        yield Finding("process", "note", "the machine is not up", "run `uberbot up`, or `uberbot service install`")
    yield files.permissions(folder)
    yield files.room(folder)
    try:
        identity = Identity(folder.identity)
    except (OSError, ValueError) as error:
        remedy = "put it back, or restore a backup into an empty folder, or start with an empty folder and link again"
        yield Finding("key", "fault", f"cannot read this machine's key, {folder.identity}: {error}", remedy)
        return
    if not folder.store.exists():
        yield Finding("store", "fault", f"{folder.store} is missing", files.REFILL)
        return
    try:
        store = Snapshot(folder.store, traceless=not live)
    except Damaged as damage:
        yield files.damaged(folder, damage)
        return
    except Refused as refusal:
        yield Finding.of("store", refusal)
        return
    with closing(store):
        ledger = Ledger(store, cast(Clock, None), "")  # Only a write would need them.
        roster = Roster(ledger, identity.id)
        needs = bots.Needs(ledger, roster)
    yield Finding("store", "ok", "the store is sound")
    if not live and not hung:
        yield network.port(listen, roster.members.get(identity.id))
    findings, present = network.peers(roster, identity, live)
    yield from findings
    yield needs.model(folder, present)
    yield from needs.pins(present)


def _ask(folder: Folder) -> network.Live | None:
    with suppress(Refused), Client(folder.path, timeout_s=_ANSWER_S) as client:
        machines, deployment = client.status().machines, client.call("deployment")
        return network.Live({row.id: row for row in machines}, deployment.now_s - time.time(), deployment.grace_s)
    return None
