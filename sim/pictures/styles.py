"""How each thing looks. No two differ by colour alone, and the hues are Okabe and Ito's, for colour-blind readers."""

from dataclasses import dataclass
from math import cos, pi, sin
from typing import Literal, TypeAlias

INK = "#1f2933"
GREY = "#7b8794"
FAINT = "#d9dee3"
WHITE = "#ffffff"
BLUE = "#0072b2"
SKY = "#cfe8f7"
GREEN = "#007a59"
ORANGE = "#e69f00"
CREAM = "#fdf1d8"
RED = "#c84400"
PURPLE = "#a8508a"

Outline: TypeAlias = tuple[tuple[float, float], ...]
"""A polygon within the square from -1 to 1, with y upwards."""


@dataclass(frozen=True, slots=True)
class Bar:
    """A stretch of time."""

    legend: str
    fill: str
    edge: str
    hatch: Literal["", "/", "\\", "x", "."] = ""
    ink: str = INK


@dataclass(frozen=True, slots=True)
class Point:
    """An instant."""

    legend: str
    fill: str
    edge: str
    outline: Outline
    size_pt: float = 7

    @property
    def pitch_pt(self) -> float:
        """Of those that lie closer than this, one is drawn, so that a crowd keeps its shape and is no smear."""
        return max(2.5, 0.7 * self.size_pt * max(x for x, _ in self.outline))


def _polygon(corners: int, turn: float = 0.0, dent: float = 1.0) -> Outline:
    """With a `dent`, every other corner is drawn in, which makes a star."""
    angles = (2 * pi * (corner / corners + turn) for corner in range(corners))
    return tuple((round(dent ** (n % 2) * sin(a), 3), round(dent ** (n % 2) * cos(a), 3)) for n, a in enumerate(angles))


_BOLT = ((0.5, 1.0), (-0.7, -0.15), (-0.1, -0.15), (-0.5, -1.0), (0.7, 0.25), (0.1, 0.25))
_TICK = ((-0.12, 1.0), (0.12, 1.0), (0.12, -1.0), (-0.12, -1.0))

CUT_OFF = Bar("cut off", CREAM, "#f0c774", "\\")
SPLIT = Bar("partition or cut", ORANGE, "#9c6b00")
DEGRADED = Bar("degraded", WHITE, ORANGE, ".")
HOLDS = Bar("holder", BLUE, "#004a75", ink=WHITE)
ASLEEP = Bar("asleep", SKY, "#5b9cc4", "/")
DOWN = Bar("down", FAINT, GREY, "x")
DEATH = Point("goes down", INK, INK, _BOLT, 10)
WRITE = Point("write", WHITE, INK, _polygon(3, 1 / 2), 6)
CLOCK = Point("clock or zone", WHITE, PURPLE, _polygon(10, dent=0.45), 10)
STEP = Point("other step", WHITE, GREY, _polygon(4, 1 / 8), 5)
RUN = Point("run", GREEN, GREEN, _TICK, 8)
LATE = Point("late run", GREEN, GREEN, _polygon(3, 1 / 4))
DUE = Point("still due", WHITE, GREY, _polygon(16))
INTERRUPTED = Point("interrupted", INK, INK, _polygon(8, dent=0.3), 9)
DUPLICATE = Point("duplicate", PURPLE, "#6d2a57", _polygon(4), 9)
MISSED = Point("missed", RED, RED, _polygon(8, 1 / 8, dent=0.25), 7)

BARS = (CUT_OFF, SPLIT, DEGRADED, HOLDS, ASLEEP, DOWN)
POINTS = (STEP, WRITE, CLOCK, DEATH, RUN, LATE, DUE, INTERRUPTED, MISSED, DUPLICATE)
"""Both in the order that they are painted."""
