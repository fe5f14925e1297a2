"""What a timeline shows, and where. Whoever paints it only scales the time axis.

Heights are in lanes, from the top. A step that is not known here still gets a mark.
"""

from collections import defaultdict
from dataclasses import dataclass

from uberbot.sim.analysis.outages import Weather, absences, weathers
from uberbot.sim.analysis.slots import SlotFate, slot_fates
from uberbot.sim.checks.facts import counted, listed
from uberbot.sim.display.wording import shortened, state
from uberbot.sim.pictures import styles
from uberbot.sim.pictures.styles import Bar, Point
from uberbot.sim.result import Result
from uberbot.sim.steps import Action
from uberbot.sim.steps.bot_asks import Edit, Forget, Remember, Zone
from uberbot.sim.steps.machine_faults import Crash, Restart, Skew, Sleep, Stop, Wake
from uberbot.sim.steps.network_faults import Reshape

_NAME_CHARS_MAX = 22
_DETAIL_CHARS_MAX = 200
_ROUTINE_LANES_MAX = 8
_FATES = {"duplicate": styles.DUPLICATE, "missed": styles.MISSED, "due": styles.DUE, "interrupted": styles.INTERRUPTED}


@dataclass(frozen=True, slots=True)
class Lane:
    name: str
    top: float
    height: float
    is_machine: bool

    def y(self, share: float) -> float:
        return round(self.top + share * self.height, 3)


@dataclass(frozen=True, slots=True)
class Span:
    start_s: float
    end_s: float
    top: float
    bottom: float
    labels: tuple[str, ...]
    """The first that fits is written on it."""
    detail: str


@dataclass(frozen=True, slots=True)
class Spot:
    t: float
    y: float
    detail: str


class Marks:
    def __init__(self, result: Result) -> None:
        self.lanes: list[Lane] = []
        self._spans: dict[Bar, list[Span]] = defaultdict(list)
        self._spots: dict[Point, list[Spot]] = defaultdict(list)
        self._facts = facts = result.facts
        self._network = self._lane("network", 0.55)
        self._machines = {name: self._lane(name, 1.0, is_machine=True) for name in facts.scenario.machines}
        for weather in weathers(facts):
            self._weather(weather)
        for held in facts.tenures:
            labels = (f"term {held.term}", str(held.term))
            self._state(styles.HOLDS, held.machine, held.start_s, held.end_s, labels, f"holds term {held.term}")
        for away in absences(facts):
            style, word = styles.ASLEEP if away.how == "sleep" else styles.DOWN, state(away.how)
            self._state(style, away.machine, away.start_s, away.end_s, (word,), f"is {word}")
            if style is styles.DOWN:
                self._spot(styles.DEATH, away.start_s, self._machines[away.machine].y(0.16), f"{away.machine}: {word}")
        for t, action in facts.steps:
            self._step(t, action)
        self._routines()

    @property
    def height(self) -> float:
        return self.lanes[-1].y(1) if self.lanes else 0.0

    @property
    def bars(self) -> list[tuple[Bar, list[Span]]]:
        return [(style, self._spans[style]) for style in styles.BARS if style in self._spans]

    @property
    def points(self) -> list[tuple[Point, list[Spot]]]:
        """Each style's spots are in time order."""
        used = (style for style in styles.POINTS if style in self._spots)
        return [(style, sorted(self._spots[style], key=lambda spot: spot.t)) for style in used]

    def _lane(self, name: str, height: float, *, is_machine: bool = False) -> Lane:
        self.lanes.append(Lane(shortened(name, _NAME_CHARS_MAX), self.height, height, is_machine))
        return self.lanes[-1]

    def _span(
        self, style: Bar, start_s: float, end_s: float, top: float, bottom: float, labels: tuple[str, ...], detail: str
    ) -> None:
        detail = shortened(detail, _DETAIL_CHARS_MAX)
        self._spans[style].append(Span(start_s, min(end_s, self._facts.end_s), top, bottom, labels, detail))

    def _spot(self, style: Point, t: float, y: float, detail: str) -> None:
        self._spots[style].append(Spot(t, y, shortened(detail, _DETAIL_CHARS_MAX)))

    def _state(
        self, style: Bar, machine: str, start_s: float, end_s: float, labels: tuple[str, ...], does: str
    ) -> None:
        lane = self._machines[machine]
        self._span(style, start_s, end_s, lane.y(0.31), lane.y(0.69), labels, f"{machine} {does}")

    def _weather(self, weather: Weather) -> None:
        topology, when, order = weather.topology, (weather.start_s, weather.end_s), list(self._machines)
        if cut_off := weather.cut_off:
            sides = sorted((sorted(side, key=order.index) for side in weather.sides), key=lambda s: order.index(s[0]))
            labels = (" | ".join(map(", ".join, sides)), " | ".join(str(len(side)) for side in sides))
        elif paths := topology.severed or topology.degraded.keys():
            how = "cut" if topology.severed else "degraded"
            labels = (f"{how}: {', '.join(sorted(' to '.join(sorted(path)) for path in paths))}", how)
        else:
            return
        style = styles.SPLIT if topology.severed else styles.DEGRADED
        self._span(style, *when, self._network.y(0.15), self._network.y(0.85), labels, labels[0])
        for machine in sorted(cut_off):
            lane = self._machines[machine]
            self._span(styles.CUT_OFF, *when, lane.y(0), lane.y(1), (), f"{machine} is cut off: {labels[0]}")

    def _step(self, t: float, action: Action) -> None:
        match action:
            case Reshape() | Crash() | Stop() | Restart() | Sleep() | Wake():
                return  # Its effect is a bar.
            case Remember() | Forget() | Edit():
                style = styles.WRITE
            case Skew() | Zone():
                style = styles.CLOCK
            case _:
                style = styles.STEP
        lane = next((self._machines[machine] for _, machine in action.machines()), None)
        self._spot(style, t, lane.y(0.16) if lane else self._network.y(0.5), str(action))

    def _routines(self) -> None:
        names = [spec.name for spec in self._facts.scenario.all_routines]
        alone = names if len(names) <= _ROUTINE_LANES_MAX else names[: _ROUTINE_LANES_MAX - 1]
        lanes = {name: self._lane(name, 0.5) for name in alone}
        if rest := names[len(alone) :]:
            lanes |= dict.fromkeys(rest, self._lane(counted(len(rest), "more routine"), 0.5))
        for fate in slot_fates(self._facts):
            self._slot(fate, lanes[fate.routine])

    def _slot(self, fate: SlotFate, lane: Lane) -> None:
        """It is marked on its routine's lane when it falls due, and on a machine's lane when that one starts it."""
        style = _FATES.get(fate.state, styles.LATE if fate.late else styles.RUN)
        detail = f"{fate.routine}: {style.legend}" + (f" on {listed(set(fate.machines))}" if fate.machines else "")
        self._spot(style, fate.t, lane.y(0.5), detail)
        for machine, t in zip(fate.machines, fate.started_s, strict=True):
            self._spot(style, t, self._machines[machine].y(0.85), detail)
