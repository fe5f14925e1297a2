"""What the pictures and the displays in Jupyter show."""

import re
import subprocess
import sys
from dataclasses import astuple, replace
from xml.etree import ElementTree

import pytest

from uberbot.core.errors import BadInput
from uberbot.sim import Scenario, World, generate, run, sweep
from uberbot.sim.pictures import styles
from uberbot.sim.pictures.marks import Marks
from uberbot.sim.steps import OnMachine

HOSTILE = r"<i>$\oops$ & $x"


@pytest.fixture(scope="module")
def split():
    return run("split")


def texts(figure):
    """What a reader sees, which only drawing settles."""
    figure.draw_without_rendering()
    shown = figure.findobj(lambda artist: hasattr(artist, "get_text") and artist.get_visible())
    return {text.get_text() for text in shown}


def test_the_marks_of_a_split(split):
    marks = Marks(split)
    lane = {lane.name: lane for lane in marks.lanes}
    bars, points = dict(marks.bars), dict(marks.points)
    assert list(lane) == ["network", "desk", "laptop", "server", "digest", "backup"]
    assert [(span.start_s, span.end_s, span.top) for span in bars[styles.CUT_OFF]] == [(4800, 9600, lane["desk"].top)]
    assert [span.detail for span in bars[styles.HOLDS]] == ["desk holds term 1", "laptop holds term 2"]
    doubled = [name for spot in points[styles.DUPLICATE] for name in lane if lane[name].top < spot.y < lane[name].y(1)]
    assert sorted(doubled) == ["desk", "digest", "laptop"]


def test_no_two_styles_differ_by_colour_alone():
    assert len({(point.outline, point.fill == styles.WHITE) for point in styles.POINTS}) == len(styles.POINTS)
    in_machine_lanes = [bar for bar in styles.BARS if bar is not styles.SPLIT]
    assert len({bar.hatch for bar in in_machine_lanes}) == len(in_machine_lanes)


def test_each_picture_says_what_happened(split):
    assert {"desk | laptop, server", "term 1", "term 2", "duplicate", "10:00"} <= texts(split.timeline())
    assert not {"duplicate", "term 2", "cut off"} & texts(split.timeline(0, "1h10m"))
    assert {"desk\nterm 1", "laptop\nterm 2", "cut"} <= texts(split.topology("2h"))
    assert not {"desk\nterm 1", "cut"} & texts(split.topology())
    assert {"the network splits: desk | laptop, server", "lost", "beat"} <= texts(split.sequence("79m", "81m", rows=12))
    assert "lost" not in texts(split.sequence("79m", "81m", machines=["laptop", "server"]))
    # The links take some seconds to notice the heal.
    assert {"worst 50m, 2 writes", "worst 1h, 1 write"} <= {re.sub(r"\d+s,", ",", text) for text in texts(split.lag())}


def test_a_failure_is_marked():
    assert "stability fails" in texts(run("relay", rules="original").timeline())


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("scenario", [Scenario(["alone"], 0), generate(1)], ids=["empty", "generated"])
def test_any_run_can_be_drawn(scenario):
    result = run(scenario)
    for figure in (result.timeline(), result.topology(), result.lag(), result.sequence(0, "1m", rows=5)):
        assert figure._repr_png_().startswith(b"\x89PNG")


def test_a_step_and_an_event_that_are_not_known_here_are_coped_with():
    class Hum(OnMachine):
        def affect(self, node):
            node.cluster.history.record("humming", machine=node.name)

        def __str__(self):
            return "a hums"

    world = World(Scenario(["a"]))
    world.do(Hum("a"))
    assert [astuple(spot)[::2] for spot in dict(Marks(world.result()).points)[styles.STEP]] == [(0, "a hums")]


def test_text_from_a_scenario_stays_text():
    scenario = Scenario([HOSTILE, "b"], "2m", HOSTILE, routines=[{"name": HOSTILE, "every": "1m"}])
    world = World(scenario.at(1).remember(HOSTILE, HOSTILE, HOSTILE + "\x1b[2J"))
    world.advance("2m")
    for figure in (world.timeline(), world.topology(), world.lag(), world.sequence(0, 2)):
        assert any(HOSTILE in text.replace(r"\$", "$") for text in texts(figure))
    result = world.result()
    failing = replace(result, checks=[replace(result.checks[0], ok=False, detail=HOSTILE)])
    for value in (world.scenario, world, world.machine("b"), failing, world.story()):
        tree = ElementTree.fromstring(value._repr_html_())
        assert HOSTILE in "".join(tree.itertext())
        assert tree.find(".//i") is None
    assert "\x1b" not in repr(world.story())


def test_a_sweep_shows_its_tally():
    assert "2 of 2 seeds" in sweep(2, scenario="killed-holder", jobs=1)._repr_html_()


@pytest.mark.parametrize(
    ("draw", "message"),
    [
        (lambda r: r.timeline("2h", "1h"), "end: 1h is not after the start"),
        (lambda r: r.topology("9h"), "at: 9h is after the end; the run lasts 3h30m"),
        (lambda r: r.lag("soon"), "start: 'soon' is not a duration"),
        (lambda r: r.sequence(0, "1m", machines=["dusk"]), "did you mean 'desk'"),
        (lambda r: r.sequence(0, "1m", kinds=["beats"]), "did you mean 'beat'"),
    ],
)
def test_a_mistake_is_named(split, draw, message):
    with pytest.raises(BadInput, match=message):
        draw(split)


def test_without_the_extra_all_else_works_and_a_plot_says_how_to_install_it(tmp_path):
    program = """
import sys
from uberbot import Refused
from uberbot.sim import run
result = run("killed-holder")
result._repr_html_(), result.save_report("report.html")
assert not {"matplotlib", "pandas", "numpy", "IPython"} & sys.modules.keys()
sys.modules.update(matplotlib=None, pandas=None)
for method in (result.timeline, result.topology, result.sequence, result.lag, result.to_frame):
    try:
        method()
    except Refused as refusal:
        print(refusal)
"""
    printed = subprocess.check_output([sys.executable, "-c", program], cwd=tmp_path, text=True)
    assert printed.count("uv sync --extra notebooks") == 5
