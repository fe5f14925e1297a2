"""The home folders with which a drill begins: linked and joined, as the simulator's first disk is."""

import shutil
from contextlib import closing
from pathlib import Path
from typing import cast

from uberbot.actors.ledger import Ledger
from uberbot.actors.ports import Clock
from uberbot.app.folder import Folder
from uberbot.app.store import SqliteStore
from uberbot.core.members import Member
from uberbot.core.stamps import MachineId, origin_of
from uberbot.sim.agenda import Agenda
from uberbot.sim.clock import VirtualClock
from uberbot.sim.cluster import establish
from uberbot.sim.scenario import Scenario
from uberbot.transport.identity import Identity, new_identity


def furnish(scenario: Scenario, folders: dict[str, Folder], addresses: dict[str, str]) -> dict[str, MachineId]:
    """Returns the machines' ids. They sort as the names do, so ranks and ties fall as in the simulator."""
    first = folders[scenario.machines[0]]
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
        members = {name: (key.id, Member(name, addresses[name], key.certificate)) for name, key in identities.items()}
        establish(ledger, scenario, members)
        ledger.commit()
    for name in scenario.machines[1:]:
        shutil.copy(first.store, folders[name].store)
    return ids


def _new_key(path: Path) -> MachineId:
    path.touch(0o600)
    path.write_bytes(new_identity())
    return Identity(path).id
