"""Version vectors.

`vector[origin] == n` says: of that origin's first n writes, each is here or was replaced by one that is.
"""

from collections.abc import Mapping
from typing import TypeAlias

from uberbot.core.stamps import Origin

Vector: TypeAlias = Mapping[Origin, int]


def ahead(ours: Vector, theirs: Vector) -> dict[Origin, int]:
    """The entries that `theirs` lacks. Updating `theirs` with them gives the maximum of the two."""
    return {origin: n for origin, n in ours.items() if n > theirs.get(origin, 0)}
