"""Paints a timeline's marks. One artist to a style keeps a month as quick to draw as an hour."""

from uberbot.sim.extra import needing_extra
from uberbot.sim.pictures import canvas
from uberbot.sim.pictures.canvas import DAY_S, FONT_PT, plain
from uberbot.sim.pictures.marks import Marks, Span, Spot
from uberbot.sim.pictures.styles import FAINT, GREY, INK, RED, WHITE, Bar, Point
from uberbot.sim.result import Result

with needing_extra():
    from matplotlib.artist import Artist
    from matplotlib.axes import Axes
    from matplotlib.collections import PolyCollection
    from matplotlib.figure import Figure
    from matplotlib.patches import Patch

_CHAR_PT = 4.9


def draw(result: Result, start_s: float, end_s: float, ax: Axes | None) -> Figure:
    marks = Marks(result)
    lane_in = min(0.62, max(0.3, 5.2 / marks.height))
    ax = canvas.axes_for(ax, marks.height * lane_in + 1.1)
    painter = _Painter(ax, canvas.day(result.scenario, 0), start_s, end_s, min(1, 0.3 + 1.2 * lane_in))
    painter.lanes(marks)
    handles = [painter.bars(*bars) for bars in marks.bars] + [painter.points(*points) for points in marks.points]
    for check in result.checks:
        if not check.ok and check.t is not None and start_s <= check.t <= end_s:
            handles.append(
                ax.axvline(painter.x(check.t), color=RED, linestyle="--", label=f"{check.name} fails", clip_on=False)
            )
    canvas.time_axis(ax, result.scenario, start_s, end_s)
    canvas.legend(ax, list(filter(None, handles)), below_pt=32)
    return canvas.figure_of(ax)


class _Painter:
    """Each style that is in the window gives its entry for the legend."""

    def __init__(self, ax: Axes, first_day: float, start_s: float, end_s: float, scale: float) -> None:
        self._ax = ax
        self._scale = scale
        self._first_day = first_day
        self._start_s = start_s
        self._end_s = end_s
        self._pt_per_s = canvas.width_pt(ax) / max(end_s - start_s, 0.001)

    def x(self, t: float) -> float:
        return self._first_day + min(max(t, self._start_s), self._end_s) / DAY_S

    def lanes(self, marks: Marks) -> None:
        ax, across = self._ax, self._ax.get_yaxis_transform()
        ax.set_yticks([lane.y(0.5) for lane in marks.lanes], [plain(lane.name) for lane in marks.lanes])
        for label, lane in zip(ax.get_yticklabels(), marks.lanes, strict=True):
            label.set(fontweight="bold") if lane.is_machine else label.set(fontstyle="italic")
        ax.hlines([lane.top for lane in marks.lanes[1:]], 0, 1, FAINT, transform=across, linewidth=0.7)
        ax.hlines(
            [lane.y(0.5) for lane in marks.lanes if lane.is_machine],
            0,
            1,
            GREY,
            transform=across,
            linewidth=0.8,
            zorder=1.5,
        )
        ax.axhline(max(lane.y(1) for lane in marks.lanes if lane.is_machine), color=INK, linewidth=0.6)
        ax.set_ylim(marks.height, 0)

    def bars(self, style: Bar, spans: list[Span]) -> Artist | None:
        if not (spans := [span for span in spans if span.end_s > self._start_s and span.start_s <= self._end_s]):
            return None
        boxes = []
        for span in spans:
            left, right = self.x(span.start_s), self.x(span.end_s)
            boxes.append([(left, span.top), (right, span.top), (right, span.bottom), (left, span.bottom)])
            room = (right - left) * DAY_S * self._pt_per_s / _CHAR_PT
            if label := next((label for label in span.labels if len(label) + 0.5 <= room), None):
                plate = {"facecolor": style.fill, "edgecolor": "none", "pad": 1} if style.hatch else None
                middle = (left + right) / 2, (span.top + span.bottom) / 2
                self._ax.text(
                    *middle,
                    plain(label),
                    ha="center",
                    va="center_baseline",
                    size=FONT_PT - 1,
                    color=style.ink,
                    bbox=plate,
                )
        hatch, backdrop = style.hatch * 3 or None, not spans[0].labels
        self._ax.add_collection(
            PolyCollection(
                boxes,
                facecolor=style.fill,
                edgecolor=style.edge,
                hatch=hatch,
                linewidth=0.6,
                zorder=1 if backdrop else 2,
            )
        )
        return Patch(facecolor=style.fill, edgecolor=style.edge, hatch=hatch, linewidth=0.6, label=style.legend)

    def points(self, style: Point, spots: list[Spot]) -> Artist | None:
        seen: list[Spot] = []
        free_s: dict[float, float] = {}
        for spot in spots:
            if free_s.get(spot.y, self._start_s) <= spot.t <= self._end_s:
                seen.append(spot)
                free_s[spot.y] = spot.t + style.pitch_pt / self._pt_per_s
        if not seen:
            return None
        (line,) = self._ax.plot(
            [self.x(spot.t) for spot in seen],
            [spot.y for spot in seen],
            linestyle="none",
            marker=[*style.outline, style.outline[0]],
            markersize=style.size_pt * self._scale,
            markerfacecolor=style.fill,
            markeredgecolor=style.edge,
            markeredgewidth=0.4 if style.fill != WHITE else 0.8,
            label=style.legend,
            clip_on=False,
            in_layout=False,
            zorder=4,
        )
        return line
