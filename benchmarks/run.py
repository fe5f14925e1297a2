"""Measures uberbot beside its peers: `uv run --group bench python benchmarks/run.py [NAME…] [--json]`.

Each name is a module here whose `rows()` yields `Row`s. A ratio above 1 means that we are better.
"""

import gc
import json
import sys
import time
from importlib import import_module
from itertools import chain
from pathlib import Path

import click

NAMES = ["engine", "notebooks", "scale", "machines", "sizes", "interfaces", "conversation", "plane", "idle"]
SOAKS = ["growth"]
"""These take a quarter of an hour, and run only when they are named."""


def _line(row):
    def number(value):
        return f"{value:,.0f}" if value >= 1000 else f"{value:.3g}"

    text = f"{row['case']}: {number(row['ours'])} {row['unit']} ({' to '.join(map(number, row['spread']))})"
    if row["ratio"] is not None:
        text += f"; {row['peer']} {number(row['peer_value'])}; ratio {row['ratio']:.2f}"
    return text + (f"; target {row['target']:g} {'met' if row['met'] else 'MISSED'}" if row["target"] else "")


def _timed(name):
    gc.collect()  # Or this benchmark would pay for the last one's worlds.
    start_s = time.monotonic()
    yield from import_module(f"benchmarks.{name}").rows()
    click.echo(f"{name} took {time.monotonic() - start_s:.0f} s.", err=True)


@click.command(help=__doc__)
@click.argument("names", nargs=-1, type=click.Choice(NAMES + SOAKS))
@click.option("--json", "as_json", is_flag=True)
def main(names, as_json):
    sys.path[0] = str(Path(__file__).parents[1])
    import_module("benchmarks.inputs").compile_package()
    names, rows = names or NAMES, []
    measured = chain.from_iterable(_timed(name) for name in names if name != "idle")
    for row in import_module("benchmarks.idle").rows(measured) if "idle" in names else measured:
        rows.append(row.to_json())
        click.echo(_line(rows[-1]), err=as_json)
    if as_json:
        click.echo(json.dumps(rows))


if __name__ == "__main__":
    main()
