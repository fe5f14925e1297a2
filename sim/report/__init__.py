"""A run as one HTML file that needs nothing else: no network, and no plotting library to write it.

The script paints the same marks as a notebook's timeline does. Text from a scenario reaches it as JSON and is only
ever set as text, and the page's policy lets no other script run.
"""

import json
from base64 import b64encode
from collections.abc import Iterator
from dataclasses import asdict, astuple
from hashlib import sha256
from importlib.resources import files
from string import Template

from uberbot.sim.display.markup import element, html
from uberbot.sim.display.story import story
from uberbot.sim.display.summaries import verdict
from uberbot.sim.display.wording import setting, shortened
from uberbot.sim.history import Event
from uberbot.sim.narration import Narrator
from uberbot.sim.pictures.marks import Marks
from uberbot.sim.result import Result

_TEXT_CHARS_MAX = 400


def page(result: Result) -> str:
    template, style, script = (
        (files(__name__) / name).read_text("utf-8") for name in ("page.html", "report.css", "report.js")
    )
    scenario = result.scenario
    about = [element("p", scenario.about)] if scenario.about else []
    return Template(template).substitute(
        title=f"{'Pass' if result.ok else 'Fail'} · seed {result.seed}",
        script_digest=b64encode(sha256(script.encode()).digest()).decode(),
        style=style,
        header=html(
            element("h1", verdict(result), class_="pass" if result.ok else "fail"),
            *about,
            element("p", " · ".join([*setting(scenario), *_variant(result)]), class_="setting"),
        ),
        story=html(story(result).element(), element("pre", "\n".join(Narrator(result).ending()))),
        scenario=html(element("pre", scenario.to_toml())),
        data=json.dumps(_data(result), separators=(",", ":")).replace("<", r"\u003c"),
        script=script,
    )


def _variant(result: Result) -> Iterator[str]:
    if result.rules:
        yield f"{result.rules} rules"
    if result.plant:
        yield f"planted bug {result.plant}"


def _data(result: Result) -> dict[str, object]:
    """What `report.js` reads. Things that there are many of are rows, to keep a month's report small."""
    scenario, marks = result.scenario, Marks(result)
    steps = (str(step.action) for step in scenario.steps)
    return {
        "startS": scenario.start_s,
        "endS": scenario.end_s,
        "graceS": scenario.grace,
        "zone": scenario.zone,
        "machines": scenario.machines,
        "checks": [asdict(check) for check in result.checks],
        "lanes": [asdict(lane) for lane in marks.lanes],
        "bars": [asdict(style) | {"spans": list(map(astuple, spans))} for style, spans in marks.bars],
        "points": [
            asdict(style) | {"pitch_pt": style.pitch_pt, "spots": [(s.t, s.y, s.detail) for s in spots]}
            for style, spots in marks.points
        ],
        "events": [
            (
                event["t"],
                event["event"],
                event.get("machine", ""),
                shortened(next(steps) if event["event"] == "step" else _fields(event), _TEXT_CHARS_MAX),
            )
            for event in result.history
        ],
    }


def _fields(event: Event) -> str:
    return " · ".join(
        f"{name}: {value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)}"
        for name, value in event.items()
        if name not in ("t", "event", "machine")
    )
