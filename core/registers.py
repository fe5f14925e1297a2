"""The state of one key: the writes that survive, and what they had seen.

`merge` is commutative, associative and idempotent, so machines agree whatever order states reach them in.
A register's size follows its writers, never the number of writes.
"""

from typing import NamedTuple

from uberbot.core.stamps import Origin, Stamp
from uberbot.core.vectors import Vector, ahead


class Version(NamedTuple):
    """The `n`th write of `stamp.origin`. A `value` of None is a tombstone."""

    stamp: Stamp
    n: int
    value: str | None


class Register(NamedTuple):
    """`versions` are in stamp order. With no `seen`, the register keeps no history and its latest write wins."""

    versions: tuple[Version, ...]
    seen: tuple[tuple[Origin, int], ...] = ()

    @property
    def shown(self) -> str | None:
        return self.versions[-1].value if self.versions else None

    @property
    def conflicts(self) -> list[str]:
        """The texts that lost to a write which had not seen them, latest first."""
        texts = dict.fromkeys(version.value for version in reversed(self.versions))
        return [text for text in texts if text is not None and text != self.shown]

    def covered_by(self, vector: Vector) -> bool:
        for stamp, n, _ in self.versions:  # noqa: SIM110 (`all` takes three times as long, for every row of every sync)
            if n > vector.get(stamp.origin, 0):
                return False
        return True


EMPTY = Register(())


def overwrite(register: Register, version: Version) -> Register:
    """`version` replaces all that its writer can see, conflicts included."""
    seen = dict(register.seen)
    seen[version.stamp.origin] = version.n
    return Register((version,), tuple(sorted(seen.items())))


def merge(a: Register, b: Register) -> Register:
    """A write survives unless one side has seen it and no longer holds it."""
    if not a.seen or not b.seen:
        return max(a, b, key=lambda register: (bool(register.seen), [v.stamp for v in register.versions]))
    seen_a, seen_b = dict(a.seen), dict(b.seen)
    kept = [v for v in a.versions if v.n > seen_b.get(v.stamp.origin, 0) or v in b.versions]
    kept += [v for v in b.versions if v.n > seen_a.get(v.stamp.origin, 0)]
    kept.sort(key=lambda version: version.stamp)
    return Register(tuple(kept), tuple(sorted((seen_a | ahead(seen_b, seen_a)).items())))
