"""The machines and their paths at an instant. A machine keeps its place from one instant to the next."""

from collections import defaultdict
from dataclasses import dataclass
from typing import Any

import networkx as nx

from uberbot.sim.analysis.outages import absences, weathers
from uberbot.sim.display.wording import clock, state
from uberbot.sim.extra import needing_extra
from uberbot.sim.pictures import canvas, styles
from uberbot.sim.pictures.canvas import FONT_PT, plain
from uberbot.sim.result import Result

with needing_extra():
    import numpy as np
    from matplotlib.artist import Artist
    from matplotlib.axes import Axes
    from matplotlib.collections import LineCollection
    from matplotlib.figure import Figure

_NAMED_MAX = 16
"""Among more machines than this, only those with something to tell are named."""


@dataclass(frozen=True, slots=True)
class _Look:
    legend: str
    colour: str
    shape: Any
    """A line style or a marker."""
    edge: str = styles.INK


_WORKS = _Look("path works", styles.INK, "-")
_IDLE = _Look("an end is away", "#b8c0c8", (0, (6, 2, 1, 2)))
_DEGRADED = _Look("degraded", styles.ORANGE, ":")
_SEVERED = _Look("cut", styles.RED, (0, (3, 3)))
_HOLDER = _Look("holder", styles.BLUE, "*")
_REPLICA = _Look("replica", styles.WHITE, "o")
_MEMBER = _Look("no replica", styles.WHITE, "s", styles.GREY)
_ASLEEP = _Look("asleep", styles.SKY, "D", styles.BLUE)
_DOWN = _Look("down", styles.GREY, "X")


def draw(result: Result, t: float, ax: Axes | None) -> Figure:
    facts = result.facts
    topology = next(weather.topology for weather in weathers(facts) if t < weather.end_s)
    graph, era = topology.graph, facts.era(t)
    side_in = 3.6 if len(graph) <= 4 else 5.4
    ax, places, few = canvas.axes_for(ax, side_in, side_in + 1.6), _places(graph), len(graph) <= _NAMED_MAX

    paths = defaultdict(list)
    for a, b in graph.edges:
        awake = _DEGRADED if frozenset((a, b)) in topology.degraded else _WORKS
        paths[_SEVERED if not topology.carries(a, b) else awake if {a, b} <= era.awake else _IDLE].append(
            [places[a], places[b]]
        )
    handles: list[Artist] = []
    width_pt = min(1.6, max(0.15, 5 / max(graph.number_of_edges(), 1) ** 0.5))
    for look in filter(paths.__contains__, (_IDLE, _SEVERED, _WORKS, _DEGRADED)):
        lines = LineCollection(paths[look], color=look.colour, linestyle=look.shape, label=look.legend)
        lines.set_linewidth(width_pt * (2 if look is _DEGRADED else 1))
        handles.append(ax.add_collection(lines))

    looks = {machine: (_REPLICA if machine in era.replicas else _MEMBER, "") for machine in graph}
    looks |= {held.machine: (_HOLDER, f"term {held.term}") for held in facts.tenures if held.start_s <= t < held.end_s}
    for away in absences(facts):
        if away.start_s <= t < away.end_s:
            looks[away.machine] = _ASLEEP if away.how == "sleep" else _DOWN, state(away.how)
    for look in (_REPLICA, _MEMBER, _ASLEEP, _DOWN, _HOLDER):
        if points := [places[machine] for machine in graph if looks[machine][0] is look]:
            size_pt = 20 if look is _HOLDER else 12 if few else 6
            handles += ax.plot(
                *zip(*points, strict=True),
                linestyle="none",
                marker=look.shape,
                ms=size_pt,
                mfc=look.colour,
                mec=look.edge,
                label=look.legend,
            )
    for machine, (_, note) in looks.items():
        if few or note:
            _name(ax, places[machine], "\n".join(filter(None, [plain(machine, 18), note])))

    ax.set(xlim=(-1.75, 1.75), ylim=(-1.4, 1.4), xticks=[], yticks=[], aspect="equal")
    ax.set_title(f"{clock(result.scenario, t)} {result.scenario.zone}", fontsize=FONT_PT + 1)
    canvas.legend(ax, handles, below_pt=2, markerscale=0.7)
    return canvas.figure_of(ax)


def _places(graph: "nx.Graph[str]") -> dict[str, tuple[float, float]]:
    """A circle, in an order that keeps chains and rings untangled, suits all but sparse graphs with branches."""
    if nx.density(graph) > 0.7 or max(degree for _, degree in graph.degree) <= 2 or not nx.is_connected(graph):
        ends_first = sorted(graph, key=lambda machine: graph.degree[machine])
        order = list(dict.fromkeys(m for end in ends_first for m in nx.dfs_preorder_nodes(graph, end)))
        places: Any = nx.circular_layout(order)  # type: ignore[arg-type]
    else:
        places = nx.spring_layout(graph, iterations=300, seed=1)
    return {machine: (-float(x), float(y)) for machine, (x, y) in places.items()}


def _name(ax: Axes, place: tuple[float, float], text: str) -> None:
    """On the side that faces away from the middle, where no path runs."""
    x, y = np.array(place) / reach if (reach := np.hypot(*place)) > 0.2 else (0.0, -1.0)
    ax.annotate(
        text,
        place,
        (13 * x, 13 * y),
        textcoords="offset points",
        ha="left" if x > 0.4 else "right" if x < -0.4 else "center",
        va="bottom" if y > 0.4 else "top" if y < -0.4 else "center",
        multialignment="center",
        fontsize=FONT_PT,
        bbox={"facecolor": styles.WHITE, "edgecolor": "none", "alpha": 0.85, "pad": 1},
    )
