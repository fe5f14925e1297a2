"""Who refuses whom, as a history goes by. A copied home folder knows only of the revocations from before the copy."""

from uberbot.sim.history import Event


class Bars:
    def __init__(self) -> None:
        self.revoked: dict[str, set[str]] = {}
        self._by_copy: dict[str, set[str]] = {}
        self._idle: set[str] = set()
        """The machines with no process awake, which cannot be copied."""

    def follow(self, event: Event) -> bool:
        """Returns whether the event may have opened or closed a path."""
        kind, machine = event["event"], event.get("machine", "")
        if kind == "revoked":
            self.revoked[machine] = set(event["peers"])
            return True
        if kind == "step" and event["do"] == "copy" and machine not in self._idle:
            self._by_copy.setdefault(machine, self._by(machine))
        elif kind in ("up", "down") and event["how"] != "disk":
            (self._idle.add if kind == "down" else self._idle.discard)(machine)
            if event["how"] not in ("sleep", "wake"):
                self._by_copy.pop(machine, None)
        elif kind == "copy" and machine in self._by_copy:
            return bool(self._by(machine) - self._by_copy.pop(machine))
        return False

    def touch(self, a: str, b: str) -> bool:
        """One of the two has revoked the other."""
        return a in self._by(b) or b in self._by(a)

    def close(self, a: str, b: str) -> bool:
        """And no copy of it would still talk to the other."""
        return any(y in self._by(x) and y in self._by_copy.get(x, {y}) for x, y in ((a, b), (b, a)))

    def _by(self, machine: str) -> set[str]:
        return self.revoked.get(machine, set())
