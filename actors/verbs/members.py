"""Linking machines and unlinking them.

An invite admits one machine, once, before it expires. A revocation beats whatever was written without knowing of it,
and only a new invite, made or taken by a member that does know, undoes it.
"""

from dataclasses import dataclass

from uberbot.actors.kinds import INVITE, LOCAL, MEMBER, REVOKED, SELF, SHARED
from uberbot.actors.machine import Machine
from uberbot.actors.requests import MachineRequest, verb
from uberbot.actors.roster import Card
from uberbot.core.errors import BadInput, Refused
from uberbot.core.limits import MACHINES_MAX, checked_name
from uberbot.core.members import Member, checked_machine_name
from uberbot.core.stamps import MachineId


@dataclass(frozen=True, slots=True)
class Introduce(MachineRequest[Card]):
    """Says what this machine is called and where it listens. The machine keeps the others told."""

    member: Member

    def apply(self, machine: Machine, /) -> Card:
        ledger, name = machine.cell.ledger, checked_machine_name(self.member.name)
        known = ledger.read(SELF, LOCAL)
        if known != self.member:
            if not known or known.name != name:
                _check_name_is_free(machine, machine.me, name)
            ledger.write(SELF, LOCAL, "", self.member)
            ledger.write(MEMBER, SHARED, machine.me, self.member)
        return machine.roster.card()


@dataclass(frozen=True, slots=True)
class OpenInvite(MachineRequest[float]):
    """Answers with the instant at which it expires."""

    digest: str
    lasts_s: float

    def apply(self, machine: Machine, /) -> float:
        expires_s = machine.cell.clock.wall_s() + self.lasts_s
        machine.cell.ledger.write(INVITE, LOCAL, self.digest, expires_s)
        return expires_s


@dataclass(frozen=True, slots=True)
class Admit(MachineRequest[Card]):
    """The inviter's half of pairing."""

    digest: str
    card: Card

    def apply(self, machine: Machine, /) -> Card:
        ledger = machine.cell.ledger
        expires_s = ledger.read(INVITE, LOCAL, self.digest)
        if expires_s is None or machine.cell.clock.wall_s() >= expires_s:
            state = "has been used, or is not that machine's" if expires_s is None else "has expired"
            raise Refused(f"the invite {state}; run `uberbot invite` there for a new one")
        name = checked_name("machine name", self.card.member.name if self.card.member else "")
        _check_name_is_free(machine, self.card.machine, name)
        Meet(self.card).apply(machine)
        ledger.write(INVITE, LOCAL, self.digest, None)
        return machine.roster.card()


@dataclass(frozen=True, slots=True)
class Meet(MachineRequest[str]):
    """The newcomer's half of pairing. Answers with the other machine's name."""

    card: Card

    def apply(self, machine: Machine, /) -> str:
        ledger, roster, peer = machine.cell.ledger, machine.roster, self.card.machine
        check_is_another(machine.me, peer)
        if peer not in roster.peers and len(roster.peers) + 1 >= MACHINES_MAX:
            raise Refused(f"{MACHINES_MAX} machines are linked, which is the limit; unlink one first")
        ledger.absorb([(MEMBER.key(SHARED, peer), self.card.register)], None)
        if peer in roster.revoked:
            ledger.write(REVOKED, SHARED, peer, None)
        machine.redial(peer)
        return roster.name(peer)


def check_is_another(me: MachineId, inviter: MachineId) -> None:
    if inviter == me:
        raise Refused(
            "the invite is this machine's own; run `uberbot link` on the other machine."
            " If one's home folder is a copy of the other's, start the copy again with an empty folder"
        )


@verb("unlink")
@dataclass(frozen=True, slots=True)
class Unlink(MachineRequest[None]):
    machine: str

    def apply(self, machine: Machine, /) -> None:
        peer = machine.roster.find_machine(self.machine)
        if peer == machine.me:
            raise BadInput(f"{self.machine!r} is this machine; unlink it from one of the others")
        machine.cell.ledger.write(REVOKED, SHARED, peer, True)


def _check_name_is_free(machine: Machine, taker: MachineId, name: str) -> None:
    if any(known == name and other != taker for other, known in machine.roster.names().items()):
        raise Refused(
            f"a linked machine is already named {name!r}; start this one with `uberbot up --name OTHER`,"
            " or unlink the old one"
        )
