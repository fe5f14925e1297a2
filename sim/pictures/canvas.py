"""What the matplotlib pictures share. They never touch pyplot or the global settings."""

from collections.abc import Sequence
from datetime import timedelta, timezone
from io import BytesIO
from zoneinfo import ZoneInfo

from uberbot.sim.display.wording import local, shortened
from uberbot.sim.extra import needing_extra
from uberbot.sim.pictures.styles import FAINT, GREY, INK
from uberbot.sim.scenario import Scenario

with needing_extra():
    from matplotlib import dates
    from matplotlib.artist import Artist
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

FONT_PT = 9
WIDTH_IN = 10.0
DAY_S = 86400


class Picture(Figure):
    """A figure that Jupyter shows whether or not pyplot was ever imported."""

    def _repr_png_(self) -> bytes:
        self.savefig(png := BytesIO(), format="png")
        return png.getvalue()


def axes_for(ax: Axes | None, height_in: float, width_in: float = WIDTH_IN) -> Axes:
    ax = ax or Picture((width_in, height_in), dpi=110, layout="constrained").add_subplot()
    ax.spines[:].set_visible(False)
    ax.tick_params(colors=GREY, labelcolor=INK, labelsize=FONT_PT, left=False)
    return ax


def figure_of(ax: Axes) -> Figure:
    figure = ax.get_figure(root=True)
    assert figure
    return figure


def width_pt(ax: Axes) -> float:
    return ax.get_position().width * figure_of(ax).get_figwidth() * 72


def plain(text: str, chars_max: int = 200) -> str:
    """matplotlib would read what stands between two dollar signs as a formula."""
    return shortened(text, chars_max).replace("$", r"\$")


def day(scenario: Scenario, t: float) -> float:
    """A moment as matplotlib counts dates, so that a caller can plot datetimes on the same axes."""
    return float(dates.date2num(local(scenario, 0))) + t / DAY_S  # type: ignore[no-untyped-call]


def time_axis(ax: Axes, scenario: Scenario, start_s: float, end_s: float) -> None:
    zone, span_s = ZoneInfo(scenario.zone), max(end_s - start_s, 0.001)
    # Ticks that followed the zone would leave out the hour that daylight saving repeats.
    steady = timezone(local(scenario, start_s).utcoffset() or timedelta()) if span_s <= DAY_S else zone
    locator = dates.AutoDateLocator(steady, minticks=4, maxticks=max(9, int(width_pt(ax) / 48)))  # type: ignore[no-untyped-call]
    formats = ["%Y", "%b", "%d %b", "%H:%M", "%H:%M", "%H:%M:%S.%f"]
    firsts = ["%Y", "%b %Y", "%d %b", "%a %d %b", "%H:%M", "%H:%M:%S.%f"]
    ax.xaxis.set_major_locator(locator)
    ax.xaxis.set_major_formatter(dates.ConciseDateFormatter(locator, zone, formats, None, firsts, show_offset=False))  # type: ignore[no-untyped-call]
    ax.set_xlim(day(scenario, start_s), day(scenario, start_s + span_s))
    ax.set_xlabel(f"time in {scenario.zone}, from {local(scenario, start_s):%a %d %b %Y}", fontsize=FONT_PT, color=GREY)
    ax.spines["bottom"].set(visible=True, color=GREY)
    ax.grid(axis="x", color=FAINT, linewidth=0.5)
    ax.set_axisbelow(True)


def legend(ax: Axes, handles: Sequence[Artist], below_pt: float, markerscale: float = 1) -> None:
    """Under the axes, in as few rows as fit."""
    if not handles:
        return
    entry_pt = 30 + 5 * sum(len(str(handle.get_label())) for handle in handles) / len(handles)
    rows = -(-len(handles) // max(1, int(width_pt(ax) * 1.05 / entry_pt)))
    ax.legend(
        handles=handles,
        loc="upper center",
        bbox_to_anchor=(0.5, 0),
        borderaxespad=below_pt / FONT_PT,
        ncols=-(-len(handles) // rows),
        markerscale=markerscale,
        frameon=False,
        fontsize=FONT_PT,
        handlelength=1.6,
        handleheight=1.1,
        handletextpad=0.4,
        columnspacing=1.1,
    )
