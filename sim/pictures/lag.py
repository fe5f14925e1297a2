"""How far each machine lags: a lane for each, all to one scale."""

from collections import defaultdict
from collections.abc import Iterator

from uberbot.sim.analysis.lags import Lag, lags
from uberbot.sim.checks.facts import counted
from uberbot.sim.display.wording import roughly
from uberbot.sim.extra import needing_extra
from uberbot.sim.pictures import canvas, styles
from uberbot.sim.pictures.canvas import DAY_S, FONT_PT, plain
from uberbot.sim.result import Result

with needing_extra():
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_LANE_USED = 0.85
_ROUNDING_S = 2e-6
"""Writes that arrive in one page may seem to end this far apart."""


def draw(result: Result, start_s: float, end_s: float, ax: Axes | None) -> Figure:
    scenario, machines = result.scenario, result.scenario.machines
    waits: dict[str, list[Lag]] = defaultdict(list)
    for lag in lags(result.facts):
        if lag.t <= end_s and lag.t + lag.lag_s > start_s:
            waits[lag.machine].append(lag)
    curves = [list(_ages(waits[machine], start_s, end_s)) for machine in machines]
    peaks = [max(curve, key=lambda corner: corner[1]) for curve in curves]
    top_s = max(age_s for _, age_s in peaks)
    ax = canvas.axes_for(ax, len(machines) * min(0.6, max(0.22, 4 / len(machines))) + 0.9)
    first_day, notes = canvas.day(scenario, 0), []
    for floor, (machine, curve, (peak_s, age_s)) in enumerate(zip(machines, curves, peaks, strict=True), 1):
        if age_s:
            days, heights = (
                [first_day + t / DAY_S for t, _ in curve],
                [floor - _LANE_USED * s / top_s for _, s in curve],
            )
            ax.fill_between(days, floor, heights, facecolor=styles.SKY, edgecolor=styles.BLUE, linewidth=1, zorder=3)
        behind = sum(lag.t <= peak_s <= lag.t + lag.lag_s + _ROUNDING_S for lag in waits[machine])
        notes.append(f"worst {roughly(age_s)}, {counted(behind, 'write')}" if age_s else "never behind")
    middles = [index + 0.6 for index in range(len(machines))]
    ax.hlines(range(1, len(machines) + 1), 0, 1, styles.GREY, transform=ax.get_yaxis_transform(), linewidth=0.6)
    ax.set_yticks(middles, [plain(machine, 22) for machine in machines], fontweight="bold")
    ax.set_ylim(len(machines), 0)
    margin = ax.secondary_yaxis("right")
    margin.set_ticks(middles, notes, fontsize=FONT_PT, color=styles.INK)
    margin.tick_params(length=0)
    margin.spines[:].set_visible(False)
    scale = f"the highest peak is {roughly(top_s)}" if top_s else "none lacked any"
    ax.set_title(f"Age of the oldest write that each machine lacks; {scale}", fontsize=FONT_PT + 1, loc="left")
    canvas.time_axis(ax, scenario, start_s, end_s)
    return canvas.figure_of(ax)


def _ages(waits: list[Lag], start_s: float, end_s: float) -> Iterator[tuple[float, float]]:
    """The corners of the sawtooth. Each write sets the age from when the one before it arrives until it does."""
    cursor_s = start_s
    yield start_s, 0.0
    for lag in waits:
        from_s, until_s = max(cursor_s, lag.t), min(lag.t + lag.lag_s, end_s)
        if from_s < until_s:
            yield from ((from_s, 0.0), (from_s, from_s - lag.t), (until_s, until_s - lag.t), (until_s, 0.0))
            cursor_s = until_s
    yield end_s, 0.0
