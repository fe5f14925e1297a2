"""Frames and stored values as JSON."""

import json
from typing import Any

from cattrs.preconf.json import make_converter
from cattrs.strategies import configure_tagged_union

from uberbot.actors.frames import Frame, News
from uberbot.core.registers import Register, Version
from uberbot.core.stamps import Stamp

_COUNT_MAX = 1 << 62


def _register(data: Any, _: object) -> Register:
    """Registers are nearly all of the traffic, so they skip cattrs. Only what a store can hold is let through."""
    versions = []
    for (wall_ms, tick, origin), n, value in data[0]:
        if not (type(origin) is str and (value is None or type(value) is str) and 0 <= wall_ms | tick | n < _COUNT_MAX):
            raise TypeError("not a version")
        versions.append(Version(Stamp(wall_ms, tick, origin), n, value))
    return Register(tuple(versions), tuple([(str(origin), int(n)) for origin, n in data[1]]))


converter = make_converter(detailed_validation=False)
converter.register_structure_hook(Register, _register)
converter.register_unstructure_hook(Register, lambda register: register)
configure_tagged_union(News, converter, tag_name="news")
configure_tagged_union(Frame, converter, tag_name="frame")

to_json = json.JSONEncoder(ensure_ascii=False, separators=(",", ":"), check_circular=False).encode


class Garbled(ValueError):
    """The text is not what it was read as."""


def dump(value: object, as_type: Any) -> str:
    return to_json(converter.unstructure(value, as_type))


def load(text: str | bytes, as_type: Any) -> Any:
    try:
        return converter.structure(json.loads(text), as_type)
    except Exception as error:  # cattrs lets through whatever a constructor raises.
        raise Garbled(f"{type(error).__name__} while decoding") from error


def encode(frame: Frame) -> bytes:
    return dump(frame, Frame).encode()


def decode(data: str | bytes) -> Frame:
    frame: Frame = load(data, Frame)
    return frame
