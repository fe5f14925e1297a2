"""The home folders with which a drill begins: linked and joined, as the simulator's first disk is."""

import shutil
from contextlib import closing
from pathlib import Path
from typing import cast

from uberbot.actors.kinds import MEMBER, REPLICA, SHARED
from uberbot.actors.ledger import Ledger
from uberbot.actors.ports import Clock
from uberbot.actors.verbs.routines import create
from uberbot.actors.verbs.uberbot import found
from uberbot.app.folder import Folder
from uberbot.app.store import SqliteStore
from uberbot.core.members import Member
from uberbot.core.routines import Routine
from uberbot.core.stamps import MachineId, origin_of
from uberbot.sim.agenda import Agenda
from uberbot.sim.clock import VirtualClock
from uberbot.sim.cluster import Cluster
from uberbot.sim.scenario import Scenario
from uberbot.transport.identity import Identity, new_identity


def furnish(scenario: Scenario, folders: dict[str, Folder], addresses: dict[str, str]) -> dict[str, MachineId]:
    """Returns the machines' ids. They sort as the names do, so ranks and ties fall as in the simulator."""
    first, bot = folders[scenario.machines[0]], Cluster.bot
    for folder in folders.values():
        folder.path.mkdir(0o700)
    drafts = [first.path / f"key-{number}" for number in range(len(folders))]
    for name, draft in zip(sorted(folders), sorted(drafts, key=_new_key), strict=True):
        draft.rename(folders[name].identity)
    identities = {name: Identity(folder.identity) for name, folder in folders.items()}
    ids = {name: identity.id for name, identity in identities.items()}
    with closing(SqliteStore(first.store)) as store:
        clock = cast(Clock, VirtualClock(Agenda(), scenario.start_s - 1))
        ledger = Ledger(store, clock, origin_of(ids[scenario.machines[0]], 0))
        found(ledger, ids[scenario.machines[0]], bot, "uberbot", scenario.zone)
        for name, identity in identities.items():
            ledger.write(MEMBER, SHARED, identity.id, Member(name, addresses[name], identity.certificate))
        for name in scenario.replicas:
            ledger.write(REPLICA, SHARED, ids[name], bot)
        for spec in scenario.routines:
            voters = tuple(sorted(ids[name] for name in scenario.replicas if spec.never_twice))
            routine = Routine(spec.name, spec.schedule(scenario.start_s), *spec.task, spec.zone, voters)
            create(ledger, bot, routine, spec.pin and ids[spec.pin], scenario.start_s)
        ledger.commit()
    for name in scenario.machines[1:]:
        shutil.copy(first.store, folders[name].store)
    return ids


def _new_key(path: Path) -> MachineId:
    path.touch(0o600)
    path.write_bytes(new_identity())
    return Identity(path).id
