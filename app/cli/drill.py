"""`uberbot drill`."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from uberbot.app.cli.output import json_option, print_json, print_line
from uberbot.core.errors import BadInput, Refused

if TYPE_CHECKING:
    from uberbot.sim.scenario import Scenario


@click.command()
@click.argument("scenario", required=False)
@click.option("--grace", metavar="D", help="Shorten the story to this grace.  [default: as written; 4s if generated]")
@click.option("--seeds", type=click.IntRange(1, 100_000), help="Play this many generated scenarios.")
@click.option("--first-seed", type=int, default=0, show_default=True)
@click.option("--jobs", type=click.IntRange(1, 64), default=1, show_default=True, help="How many to play at once.")
@click.option("--out", type=click.Path(file_okay=False, path_type=Path), default="drills", show_default=True)
@json_option
def drill(
    scenario: str | None, grace: str | None, seeds: int | None, first_seed: int, jobs: int, out: Path, as_json: bool
) -> None:
    """Play a scenario against real processes, and judge it with the simulator's checks.

    It runs in real time, on loopback, on Linux. A drill that fails leaves its history, logs and homes in --out.
    """
    from concurrent.futures import ThreadPoolExecutor

    from uberbot.app.drill.scaling import generated, scaled
    from uberbot.core.timetext import parse_duration
    from uberbot.sim.scenario import Scenario

    if seeds and not scenario:
        scenarios = generated(first_seed, seeds, parse_duration(grace or "4s"))
    elif scenario and not seeds:
        scenarios = [scaled(Scenario.load(scenario), parse_duration(grace)) if grace else Scenario.load(scenario)]
    else:
        raise BadInput("give either a scenario or --seeds, such as `uberbot drill split --grace 4s`")
    pool = ThreadPoolExecutor(jobs)
    try:
        plays = list(pool.map(lambda each: _play(each, out, quiet=as_json), scenarios))
    finally:
        pool.shutdown(cancel_futures=True)
    ok = all(play["ok"] for play in plays)
    if as_json:
        print_json({"ok": ok, "drills": plays})
    click.get_current_context().exit(0 if ok else 1)


def _play(scenario: "Scenario", out: Path, *, quiet: bool) -> dict[str, object]:
    import shutil
    from tempfile import mkdtemp

    from uberbot.app.drill.playing import play

    try:
        out.mkdir(parents=True, exist_ok=True)
        root = Path(mkdtemp(prefix=f"seed-{scenario.seed}-", dir=out)).absolute()
    except OSError as error:
        raise BadInput(f"cannot write in {out}: {error.strerror}; choose another --out") from None
    scenario.save(root / "scenario.toml")
    try:
        result = play(scenario, root)
        result.save_history(root / "history.jsonl")
        checks = result.to_json()["checks"]
    except Refused as refusal:
        checks = [{"name": "health", "ok": False, "detail": str(refusal)}]
    if ok := all(check["ok"] for check in checks):
        shutil.rmtree(root)
    if not quiet:
        print_line(f"seed {scenario.seed}: {'ok' if ok else f'FAILED; see {root}'}")
        for check in checks:
            print_line(f"  {'ok    ' if check['ok'] else 'FAILED'} {check['name']}: {check['detail']}")
    return {"ok": ok, "seed": scenario.seed, "checks": checks, "folder": None if ok else str(root)}
