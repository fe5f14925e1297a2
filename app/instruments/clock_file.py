"""A wall clock that a file can set wrong."""

import json
import math
import time
from contextlib import suppress
from pathlib import Path

from uberbot.core.errors import BadInput
from uberbot.core.timetext import parse_offset
from uberbot.sim.clock import Wall

_BYTES_MAX = 1024


class ClockFile:
    """Its first line is a signed duration. A second may give a drift, and the Unix time from which that counts.

    It is read at every look at the clock. While it is missing, empty or unreadable, the last reading stands.
    """

    def __init__(self, path: Path) -> None:
        self._path = path
        self._wall = Wall(0.0)
        self._data = b""
        try:
            self._read()
        except FileNotFoundError:
            pass
        except (OSError, ValueError) as error:
            raise BadInput(f"cannot read the clock file {path}: {error}; put an offset such as -90s in it") from None

    def wall_s(self) -> float:
        with suppress(OSError, ValueError):
            self._read()
        return self._wall.read_s(time.time())

    def _read(self) -> None:
        with self._path.open("rb") as file:
            data = file.read(_BYTES_MAX)
        if data == self._data:
            return
        offset, _, rate = data.decode(json.detect_encoding(data)).strip().partition("\n")
        drift, since_s = map(float, rate.split() or (0, 0))
        if not (-1 <= drift <= 1 and math.isfinite(since_s)):
            raise ValueError("a drift is from -1 to 1")
        if offset:
            self._data, self._wall = data, Wall(0.0, parse_offset(offset), drift, since_s)
