"""The start of `uberbot up`: it takes the home folder, and examines the store while the rest of the program loads.

One process has a folder at a time, and all that it makes there is its owner's alone.
"""

import gc
import os
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from uberbot.app.folder import Folder
from uberbot.app.locking import locked
from uberbot.app.snapshot import Damaged, Snapshot
from uberbot.core.errors import Refused
from uberbot.core.timing import Timing
from uberbot.transport.endpoints import Endpoint


class Instruments(NamedTuple):
    """For fault tests. Each is a file."""

    trace: str | None = None
    clock_file: str | None = None
    script: str | None = None


@dataclass(frozen=True, slots=True)
class Options:
    name: str | None
    """None keeps the name that the machine has. Its first is the host's."""
    listen: Endpoint
    advertise: str | None
    detours: Mapping[str, str]
    timing: Timing
    web: Endpoint | Literal["off"] | None = None
    """None is a free port on loopback."""
    instruments: Instruments = field(default_factory=Instruments)


def run(folder: Folder, options: Options) -> None:
    """Returns once the machine has stopped cleanly."""
    os.umask(0o077)
    # A page of keys is thousands of tuples, none in a cycle, and looking for cycles would double its cost.
    gc.set_threshold(20_000)
    with locked(folder):
        with ThreadPoolExecutor(1) as aside:
            examined = aside.submit(_examine, folder)
            from uberbot.app import runtime

        examined.result()
        gc.freeze()
        runtime.run(folder, options)


def _examine(folder: Folder) -> None:
    """A store that is opened for writing may be written to, so a damaged one must be found first."""
    try:
        if folder.store.exists():
            Snapshot(folder.store, traceless=True).close()
    except Damaged as damage:
        raise Refused(f"{folder.store} is damaged ({damage}), and was left alone; run `uberbot doctor`") from None
