"""One simulated machine: a disk and clocks that last, and a process that comes and goes."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, Literal, TypeAlias

from uberbot.actors.cell import Cell
from uberbot.actors.frames import Frame, Page
from uberbot.actors.host import Host
from uberbot.actors.kinds import REVOKED, SHARED, VOTE
from uberbot.actors.ledger import Change
from uberbot.actors.messages import Call, FoundCopy, Job, Note, RunRoutine
from uberbot.actors.ports import Ports
from uberbot.actors.requests import Request
from uberbot.actors.rounds import Stop
from uberbot.sim.agenda import Stream
from uberbot.sim.clock import VirtualClock
from uberbot.sim.disk import Disk
from uberbot.sim.hesitation import Hesitation
from uberbot.sim.network import End
from uberbot.sim.script import Script
from uberbot.sim.witness import Witness

if TYPE_CHECKING:
    from uberbot.sim.cluster import Cluster
    from uberbot.sim.steps import Ask

Death: TypeAlias = Literal["crash", "kill", "stop"]
Moment: TypeAlias = Literal["before-commit", "after-commit", "mid-sync", "run", "vote"]


class Node:
    def __init__(self, cluster: Cluster, name: str, disk: Disk) -> None:
        self.cluster = cluster
        self.name = name
        self.disk = disk
        self.backup: Disk | None = None
        self.clock = VirtualClock(cluster.agenda, cluster.scenario.start_s)
        self.stream = Stream.named(cluster.seed, f"machine {name}")
        self.state: Literal["up", "sleep"] | Death = "crash"
        self.process: Process | None = None
        self.copy: Process | None = None
        """A second process, from a copy of the disk. It can only dial out, and it ends when the first does."""
        self.armed: tuple[Moment, Death] | None = None
        """A death that waits for its moment."""

    @property
    def answers(self) -> bool:
        return self.state not in ("crash", "sleep")

    @property
    def listens(self) -> bool:
        return self.state == "up"

    @property
    def serves(self) -> bool:
        """It is up and awake, and its disk has not failed it."""
        return self.state == "up" and self.process is not None and not self.process.host.ailment

    def link(self, peer: str) -> Cell | None:
        return self.process.host.link(peer) if self.process else None

    def start(self, how: str = "restart") -> None:
        self.end("kill")
        self._enter("up", how)
        self.process = Process(self)

    def end(self, death: Death) -> None:
        """Cuts the disk and the network first, so that nothing the process still does has any effect."""
        process, self.process, self.armed = self.process, None, None
        if process:
            process.witness.end()
            self.disk = self.disk.copy()
            self.disk.rollback()
            for end in self.cluster.network.ends_at(self.name):
                if death == "crash" or self.state == "sleep":
                    end.vanish()
                else:
                    end.close()
            process.host.halt()
            self.end_copy()
            self.clock.wake()
        if process or (death == "crash" and self.state != "crash"):
            self._enter(death, death)

    def start_copy(self) -> None:
        if self.state == "up" and not self.copy:
            self.copy = Process(self, copied=True)

    def end_copy(self, _: None = None) -> None:
        if copy := self.copy:
            self.copy = None
            copy.witness.end()
            for end in self.cluster.network.ends_at(self.name):
                if end.cell and end.cell.host is copy.host:
                    end.close()
            copy.host.halt()

    def stop(self) -> None:
        if self.process and self.state == "up":
            self.process.call(Stop(), None)
        else:
            self.end("stop")

    def sleep(self) -> None:
        if self.process and self.state == "up":
            self.process.witness.sleep()
            self.clock.sleep()
            self._enter("sleep", "sleep")

    def wake(self) -> None:
        if self.process and self.state == "sleep":
            nap_s = self.clock.wake()
            self._enter("up", "wake")
            if nap_s > self.cluster.settings.timing.unnoticed_s:
                for process in filter(None, [self.process, self.copy]):
                    process.host.wake()
            else:
                self.process.witness.carry_on()
            if self.process.host.ailment:
                self.cluster.history.record("down", machine=self.name, how="disk")

    def restore(self) -> None:
        assert self.backup is not None
        self.end("crash")
        self.disk, lost = self.backup.copy(), self.disk
        self.disk.full = lost.full
        if any(lost.scan(REVOKED.key(SHARED))):  # The new process's witness records those that the backup has.
            self.cluster.history.record("revoked", machine=self.name, peers=[])
        self.start("restore")

    def arm(self, moment: Moment, death: Death) -> None:
        self.armed = (moment, death) if self.process else None
        if moment == "mid-sync" and self._watch_pages not in self.cluster.network.taps:
            self.cluster.network.taps.append(self._watch_pages)

    def reach(self, moment: Moment) -> None:
        if self.armed and self.armed[0] == moment:
            self.cluster.history.record("strike", machine=self.name, moment=moment)
            self.end(self.armed[1])

    def reach_next(self, moment: Moment) -> None:
        """Like `reach`, once the actors have done all that they can do in this instant."""
        if self.armed:
            self.cluster.agenda.plan(self.cluster.agenda.now_s, self.reach, moment)

    def _watch_pages(self, end: End, frame: Frame) -> Frame:
        lane = end.inward
        if isinstance(frame, Page) and frame.vector is None and self.name in (lane.sender, lane.receiver):
            self.reach_next("mid-sync")
        return frame

    def _enter(self, state: Literal["up", "sleep"] | Death, how: str) -> None:
        self.state = state
        self.cluster.history.record("up" if state == "up" else "down", machine=self.name, how=how)
        self.cluster.network.refresh()


class _Watched(Witness):
    """Also tells the node of the moments that a fault may be waiting for."""

    node: Node

    def committed(self, changes: Sequence[Change]) -> None:
        super().committed(changes)
        if self.node.armed and self.alive:
            if any(f"/{VOTE.name}/{self.node.name}." in change.key for change in changes):
                self.node.reach_next("vote")
            self.node.reach("after-commit")

    def noted(self, note: Note) -> None:
        super().noted(note)
        if type(note) is RunRoutine and self.alive:
            self.node.reach("run")
        elif type(note) is FoundCopy and self.alive:  # A real process exits.
            death: Death = "kill"
            self.node.cluster.agenda.plan(self.node.cluster.agenda.now_s, self.node.end, death)


class _Copied(Witness):
    """The history follows one process for each machine, so of a copy it has only the refusal, and what it ran first."""

    node: Node

    def record(self, event: str, /, **fields: object) -> None:
        if event == "copy" and self.alive:
            super().record(event, **fields)
            self.node.cluster.agenda.plan(self.node.cluster.agenda.now_s, self.node.end_copy, None)
        elif (
            event in ("claim", "finish", "turn", "vote")
            and self.ledger
            and fields.get("origin") in (None, self.ledger.origin)
        ):
            super().record(f"copy-{event}", **fields)


class Process:
    """One run of a node's actors. It is their `Network`, `Jobs` and `Clients` port."""

    def __init__(self, node: Node, *, copied: bool = False) -> None:
        cluster = node.cluster
        self._node = node
        self._asked: dict[int, Ask | None] = {}
        self._calls = 0
        disk = node.disk.copy() if copied else node.disk
        self.witness: _Watched | _Copied = (_Copied if copied else _Watched)(
            node.name, cluster.bot, disk, cluster.history
        )
        self.witness.node = node
        disk.before_commit = self._before_commit
        scheduler = Hesitation(node) if cluster.scenario.actor_delay else cluster.engine
        ports = Ports(node.clock, self, disk, node.stream, self, scheduler, self, self.witness)
        self.host = Host(node.name, ports, cluster.settings)
        self.witness.ledger = self.host.ledger
        self._script = Script(self.host, node.clock, self.witness, cluster.specs, cluster.bot)

    def call(self, request: Request[Any, Any], ask: Ask | None) -> None:
        self._calls += 1
        self._asked[self._calls] = ask
        self.host.call(Call(self._calls, request))

    def answer(self, call: Call, result: object) -> None:
        ask = self._asked.pop(call.id, None)
        if not self.witness.alive:
            return
        if isinstance(call.request, Stop):
            self._node.end("stop")
        elif ask and isinstance(result, Exception):
            self.witness.record("refused", do=ask.verb(), why=str(result))
        elif ask:
            event, fields = ask.acknowledged(result)
            self.witness.record(event, **fields)

    def dial(self, peer: str, address: str) -> End:
        cell = self.host.link(peer)
        assert cell
        return self._node.cluster.network.dial(cell, self._node.name, address)

    def start(self, job: Job) -> None:
        if self.witness.alive:
            self._script.start(job)

    def _before_commit(self) -> None:
        if self.witness.alive:
            self._node.reach("before-commit")
