"""What fault tests add to a real machine: a trace, a wall clock that can be set wrong, and the simulator's model."""

from dataclasses import replace
from pathlib import Path
from typing import cast

import trio

from uberbot.app.clock import RealClock
from uberbot.app.instruments.clock_file import ClockFile
from uberbot.app.instruments.scripting import scripted
from uberbot.app.instruments.tracer import Tracer
from uberbot.app.startup import Instruments
from uberbot.app.station import Station


def attach(station: Station, nursery: trio.Nursery, wanted: Instruments) -> None:
    """The actors must not have run yet."""
    host, tracer = station.host, None
    if wanted.clock_file:
        # The ledger and the cells already have the clock, so it is its source that changes.
        cast(RealClock, host.ports.clock).read_wall_s = ClockFile(Path(wanted.clock_file)).wall_s
    if wanted.trace:
        tracer = Tracer(station, Path(wanted.trace))
        host.ports = replace(host.ports, witness=tracer, clients=tracer)
        host.commit = tracer.commit  # type: ignore[method-assign]
    if wanted.script:
        host.ports = replace(host.ports, jobs=scripted(host, nursery, tracer, wanted.script))
