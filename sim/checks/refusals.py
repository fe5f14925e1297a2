"""Who refuses whom, as a history goes by: a machine refuses those that it has revoked, and all while its disk fails.

A copied home folder has a disk of its own, so it may talk to a peer that its original refuses.
"""

from uberbot.sim.history import Event


class Refusals:
    def __init__(self) -> None:
        self._revoked: dict[str, set[str]] = {}
        self._ailing: set[str] = set()
        self._copies: dict[str, set[str]] = {}
        """For each machine with a copy, those that it had revoked before the copy."""
        self._idle: set[str] = set()
        """The machines with no process awake."""

    def follow(self, event: Event) -> bool:
        """Returns whether the event may have opened or closed a path."""
        kind, machine = event["event"], event.get("machine", "")
        if kind == "revoked":
            self._revoked[machine] = set(event["peers"])
            return True
        if kind == "step" and event["do"] == "copy" and machine not in self._idle | self._copies.keys():
            self._copies[machine] = self._revoked.get(machine, set())
            return machine in self._ailing
        if kind == "copy" and machine in self._copies:
            return bool(self._revoked.get(machine, set()) - self._copies.pop(machine)) or machine in self._ailing
        if kind in ("up", "down"):
            absent = self._ailing if event["how"] == "disk" else self._idle
            (absent.add if kind == "down" else absent.discard)(machine)
            if event["how"] not in ("disk", "sleep", "wake"):
                self._copies.pop(machine, None)
                self._ailing.discard(machine)
            return bool(event["how"] != "start")
        return False

    def serves(self, machine: str) -> bool:
        return machine not in self._idle and machine not in self._ailing

    def welcomes(self, machine: str, peer: str) -> bool:
        return self.serves(machine) and peer not in self._revoked.get(machine, ())

    def may_welcome(self, machine: str, peer: str) -> bool:
        """It does, or its copy might."""
        return self.welcomes(machine, peer) or (
            machine in self._copies and machine not in self._idle and peer not in self._copies[machine]
        )
