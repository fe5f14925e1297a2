"""The simulated machines and their network, linked and joined as a scenario begins."""

from collections.abc import Mapping
from typing import Literal, TypeAlias

from uberbot.actors.frames import Frame
from uberbot.actors.host import Parts, Settings
from uberbot.actors.kinds import LINKS, MEMBER, MODEL, REPLICA, REVOKED, SHARED
from uberbot.actors.ledger import Ledger
from uberbot.actors.verbs.routines import create
from uberbot.actors.verbs.uberbot import found
from uberbot.core.members import Member
from uberbot.core.stamps import MachineId, origin_of
from uberbot.sim.agenda import Agenda, Stream
from uberbot.sim.clock import VirtualClock
from uberbot.sim.disk import Disk
from uberbot.sim.engine import StepEngine
from uberbot.sim.history import History
from uberbot.sim.network import End, Network
from uberbot.sim.node import Node
from uberbot.sim.scenario import Scenario
from uberbot.sim.witness import bait

EngineName: TypeAlias = Literal["step", "trio"]


def establish(ledger: Ledger, scenario: Scenario, members: Mapping[str, tuple[MachineId, Member]]) -> None:
    """Writes what all of a scenario's machines know at its start. `members` are by name."""
    ids = {name: machine for name, (machine, _) in members.items()}
    found(ledger, ids[scenario.machines[0]], Cluster.bot, "uberbot", scenario.zone)
    for machine, member in members.values():
        ledger.write(MEMBER, SHARED, machine, member)
    for name in scenario.replicas:
        ledger.write(REPLICA, SHARED, ids[name], Cluster.bot)
    for spec in scenario.routines:
        routine = spec.routine(scenario.start_s, (ids[name] for name in scenario.replicas))
        create(ledger, Cluster.bot, routine, spec.pin and ids[spec.pin], scenario.start_s)


class Cluster:
    bot = "uber"

    def __init__(self, scenario: Scenario, seed: int, engine: EngineName, parts: Parts) -> None:
        self.scenario = scenario
        self.seed = seed
        self.specs = {spec.name: spec for spec in scenario.all_routines}
        self.settings = Settings(scenario.timing, scenario.page_keys, parts)
        self.agenda = Agenda()
        self.history = History(self.agenda)
        self.engine = self._engine(engine)
        self.network = Network(self.agenda, scenario.topology(), seed, scenario.timing.heartbeat_s)
        if scenario.wire:
            self.network.taps.append(self.network.through_codec)
        disk = self._first_disk()
        self.nodes = {name: Node(self, name, disk.copy()) for name in scenario.machines}
        self.network.stations.update(self.nodes)
        self._boot()

    def watch_the_revoked(self) -> None:
        if self._overhear not in self.network.taps:
            self.network.taps.append(self._overhear)

    def _overhear(self, end: End, frame: Frame) -> Frame:
        assert end.cell
        host, sender = end.cell.host, end.inward.sender
        if host.ledger.read(REVOKED, SHARED, sender):
            # Its actors may still be waiting for the turn in which they hang up. Then they must not take the frame.
            if any(cell.scheduled for cell in host.cells.values()):
                return bait(sender)
            self.history.record("heard", machine=host.me, peer=sender)
        return frame

    def _engine(self, name: EngineName) -> StepEngine:
        if name == "step":
            return StepEngine(self.agenda)
        from uberbot.sim.trio_engine import TrioEngine  # A sweep need not pay for importing trio.

        return TrioEngine(self.agenda, Stream.named(self.seed, "scheduler"))

    def _first_disk(self) -> Disk:
        scenario, disk, first = self.scenario, Disk(), self.scenario.machines[0]
        clock = VirtualClock(self.agenda, scenario.start_s)
        ledger = self.settings.parts.ledger(disk, clock, origin_of(first, 0))
        establish(ledger, scenario, {name: (name, Member(name, address=name)) for name in scenario.machines})
        for name in scenario.machines:
            ledger.write(MODEL, SHARED, name, "scripted")
            ledger.write(LINKS, SHARED, name, tuple(sorted(self.network.topology.graph[name])))
        ledger.commit()
        return disk

    def _boot(self) -> None:
        """The links dial and sync for real, but over paths with no latency, so that it is all done at t = 0."""
        self.network.instant = True
        for node in self.nodes.values():
            node.start("start")
        self.engine.run(0.0)
        self.network.instant = False
        self.network.refresh()
        self.history.events[:] = [event for event in self.history.events if event["event"] != "link"]
