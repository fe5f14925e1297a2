"""A sweep's progress in Jupyter. Anywhere else it shows nothing, and it never imports IPython itself."""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from time import monotonic
from typing import TYPE_CHECKING

from uberbot.sim.display.summaries import of_progress

if TYPE_CHECKING:
    from uberbot.sim.sweeping import Sweep

_REFRESH_S = 0.2


@contextmanager
def notebook_progress(found: Sweep) -> Iterator[Callable[[Sweep], None]]:
    ipython = sys.modules.get("IPython")
    if not (ipython and hasattr(ipython.get_ipython(), "kernel")):
        yield lambda _: None
        return

    def bar() -> dict[str, str]:
        return {"text/html": of_progress(found), "text/plain": f"{found.seeds} of {found.planned} seeds"}

    handle, shown_s = ipython.display.display(bar(), raw=True, display_id=True), monotonic()

    def show(_: Sweep) -> None:
        nonlocal shown_s
        if monotonic() - shown_s >= _REFRESH_S:
            shown_s = monotonic()
            handle.update(bar(), raw=True)

    try:
        yield show
    finally:
        handle.update(bar(), raw=True)
