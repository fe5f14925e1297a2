"""A sequence diagram. Rows are in order and not to scale, since bursts of milliseconds lie minutes apart."""

from collections.abc import Sequence
from typing import Literal

from uberbot.sim.analysis.messages import Message
from uberbot.sim.checks.facts import counted
from uberbot.sim.display.wording import local, roughly
from uberbot.sim.extra import needing_extra
from uberbot.sim.narration import Line, Narrator
from uberbot.sim.pictures import canvas, styles
from uberbot.sim.pictures.canvas import FONT_PT, plain
from uberbot.sim.result import Result

with needing_extra():
    from matplotlib.artist import Artist
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure
    from matplotlib.lines import Line2D

_FATES: dict[str, tuple[str, str, Literal["-", "-.", "--", ":"]]] = {
    "delivered": ("delivered", styles.INK, "-"),
    "delayed": ("stalled, then delivered", styles.BLUE, "-."),
    "lost": ("lost", styles.RED, "--"),
    "pending": ("not yet delivered", styles.GREY, ":"),
}


def draw(
    result: Result,
    start_s: float,
    end_s: float,
    machines: Sequence[str],
    messages: Sequence[Message],
    rows_max: int,
    ax: Axes | None,
) -> Figure:
    scenario, shown = result.scenario, messages[:rows_max]
    last_s = shown[-1].t if len(messages) > rows_max else end_s
    # The story sums up ordinary runs over stretches that reach past the window, so they are left out.
    notes = [line for line in Narrator(result).timeline() if start_s <= line.t <= last_s and line.tone != "run"]
    rows: list[Line | Message] = [*notes[:rows_max], *shown]
    rows.sort(key=lambda row: row.t)
    ax = canvas.axes_for(ax, 0.23 * len(rows) + 1.3, min(canvas.WIDTH_IN, max(7, 2 + 1.5 * len(machines))))
    ax.vlines(range(len(machines)), -1, len(rows), styles.FAINT, linewidth=2, zorder=0)
    handles: dict[str, Artist] = {}
    for y, row in enumerate(rows):
        if isinstance(row, Message):
            handles[row.fate] = _arrow(ax, y, machines.index(row.sender), machines.index(row.receiver), row)
        else:
            ax.axhspan(y - 0.42, y + 0.3, color=styles.CREAM if row.tone == "fault" else styles.SKY, linewidth=0)
            ax.text(
                (len(machines) - 1) / 2,
                y - 0.06,
                plain(row.text, 90),
                ha="center",
                va="center_baseline",
                size=FONT_PT - 1,
            )
    chars_max = max(4, int(canvas.width_pt(ax) / len(machines) / 6))
    ax.set_xticks(range(len(machines)), [plain(machine, chars_max) for machine in machines], fontweight="bold")
    ax.set_yticks(range(len(rows)), [f"{local(scenario, row.t):%H:%M:%S.%f}"[:-3] for row in rows])
    ax.tick_params(bottom=False, labelbottom=False, labeltop=True)
    ax.tick_params(axis="y", labelsize=FONT_PT - 1, labelcolor=styles.GREY)
    ax.set(xlim=(-0.3, len(machines) - 0.7), ylim=(len(rows) - 0.3, -1))
    extent = counted(len(messages), "message")
    if len(messages) > rows_max:
        extent = f"the first {rows_max} of {extent}; narrow the window, machines or kinds"
    ax.set_xlabel(
        f"{local(scenario, start_s):%a %d %b %Y}, {scenario.zone}: {extent}", fontsize=FONT_PT, color=styles.GREY
    )
    canvas.legend(ax, [handles[fate] for fate in _FATES if fate in handles], below_pt=18)
    return canvas.figure_of(ax)


def _arrow(ax: Axes, y: int, source: int, target: int, message: Message) -> Artist:
    """Returns its entry for the legend. One that did not arrive stops short."""
    legend, colour, dashes = _FATES[message.fate]
    way = 1 if target > source else -1
    tip = target - way * (0.25 if message.arrived_s is None else 0.02)
    head = {"lost": "X", "pending": "o"}.get(message.fate, ">" if way > 0 else "<")
    ax.plot([source, tip], [y, y], color=colour, linestyle=dashes, linewidth=1, marker=head, markevery=[1], ms=6)
    label = message.kind + (f", {counted(message.keys, 'key')}" if message.keys else "")
    if message.fate == "delayed" and message.arrived_s:
        label += f", after {roughly(message.arrived_s - message.t)}"
    ax.text(
        source + way * 0.04,
        y - 0.08,
        label,
        ha="left" if way > 0 else "right",
        va="bottom",
        size=FONT_PT - 1.5,
        color=colour,
    )
    return Line2D(
        [], [], color=colour, linestyle=dashes, linewidth=1, marker=head.replace("<", ">"), ms=5, label=legend
    )
