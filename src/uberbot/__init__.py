"""One bot across all your machines."""

from __future__ import annotations

from typing import TYPE_CHECKING

from uberbot.core.errors import BadInput, Refused

if TYPE_CHECKING:
    from os import PathLike

    from uberbot.app.client import Client

__all__ = ["BadInput", "Refused", "connect"]


def connect(home: str | PathLike[str] | None = None, *, timeout_s: float | None = 60) -> Client:
    """A blocking client of the machine that is up in `home`. The default is the command's: see `uberbot --help`."""
    from uberbot.app.client import Client

    return Client(home, timeout_s=timeout_s)
