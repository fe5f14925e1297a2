"""Every interval of the protocol, derived from the grace.

A healed path carries a connection again within one heartbeat, which the bounds of the promises rely on.
"""

from dataclasses import dataclass
from functools import cached_property

GRACE_S = 600.0
LATE_S = 60.0
STOP_S = 5.0
"""The longest that a clean stop waits for its peers."""
GATHER_S = 0.01
"""How long a busy link lets writes gather for its next page."""


@dataclass(frozen=True)
class Timing:
    grace_s: float = GRACE_S

    @cached_property
    def heartbeat_s(self) -> float:
        return min(60.0, self.grace_s / 4)

    @cached_property
    def stagger_s(self) -> float:
        return self.grace_s / 20

    @cached_property
    def deadline_s(self) -> float:
        """For a dial or a page to be answered. The floor leaves a busy machine time when the grace is short."""
        return max(3.0, self.heartbeat_s / 3)

    @cached_property
    def redial_s(self) -> float:
        """The longest pause from the start of one dial to the start of the next."""
        return self.heartbeat_s * 0.75

    @cached_property
    def second_hand_s(self) -> float:
        """How long a relay holds back keys that its peer should be getting first hand."""
        return max(GATHER_S, min(0.25, self.stagger_s / 4))

    @cached_property
    def unnoticed_s(self) -> float:
        """A process that is absent for no longer than this carries on as if it had only been slow."""
        return self.heartbeat_s

    @cached_property
    def quiet_s(self) -> float:
        """A silence this long means that a beat was missed."""
        return self.heartbeat_s * 1.25
