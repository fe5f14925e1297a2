"""Reads a scenario's fields as people write them, in a file or in code, and names the one that is wrong.

A field's annotation says how it is read. `Annotated[T, Read(parse)]` passes the value through `parse`.
"""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import MISSING, dataclass, fields
from datetime import UTC, datetime
from functools import cache
from types import NoneType
from typing import Annotated, Any, Literal, Self, TypeAlias, get_args, get_origin, get_type_hints

import cattrs

from uberbot.core.errors import BadInput, unknown
from uberbot.core.limits import KEY_BYTES_MAX, checked_name, checked_text
from uberbot.core.timetext import format_duration, parse_datetime, parse_duration, parse_offset, parse_zone


@dataclass(frozen=True)
class Read:
    parse: Callable[[Any], object]
    write: Callable[[Any], object] = lambda value: value


@contextmanager
def within(place: str) -> Iterator[None]:
    try:
        yield
    except BadInput as error:
        raise BadInput(f"{place}: {error}") from None


def _exactly(kind: Any, description: str) -> Callable[..., Any]:
    def read(value: object, _: object = None) -> object:
        if not isinstance(value, kind) or (isinstance(value, bool) and kind is not bool):
            raise BadInput(f"{value!r} is not {description}")
        return value

    return read


_text = _exactly(str, "text; put it in quotes")


def items(value: object) -> list[Any]:
    if isinstance(value, str | Mapping) or not hasattr(value, "__iter__"):
        raise BadInput(f"{value!r} is not a list; put it in [square brackets]")
    return list(value)


def between(least: float, most: float) -> Read:
    def read(value: object) -> float:
        if not least <= (number := float(_exactly(int | float, "a number")(value))) <= most:
            raise BadInput(f"{value!r} is not between {least} and {most}")
        return number

    return Read(read)


def _latency(value: object) -> tuple[float, float]:
    bounds = [parse_duration(bound) for bound in (value if isinstance(value, list | tuple) else [value])]
    if len(bounds) not in (1, 2) or bounds[0] > bounds[-1]:
        raise BadInput(f'{value!r} is not a latency; write one duration, or the least and most: ["5ms", "50ms"]')
    return bounds[0], bounds[-1]


def _instant(value: object) -> datetime:
    moment = parse_datetime(value)
    return moment.astimezone(UTC) if moment.tzinfo else moment


def _choice(value: object, hint: Any) -> object:
    if (spelling := str(value).strip().lower().replace("_", "-")) not in get_args(hint):
        raise BadInput(unknown("value", value, get_args(hint)))
    return spelling


def _tuple(value: object, hint: Any) -> tuple[object, ...]:
    given, kinds = items(value), get_args(hint)
    if kinds[-1] is not ... and len(given) != len(kinds):
        raise BadInput(f"{value!r} should have {len(kinds)} items")
    return tuple(_converter.structure(item, kinds[0]) for item in given)


def _made_with(origin: object) -> Callable[[Any], bool]:
    return lambda hint: get_origin(hint) is origin


def _reader(hint: Any) -> Read | None:
    return get_args(hint)[1] if get_origin(hint) is Annotated else None


_converter = cattrs.Converter(detailed_validation=False)
_converter.register_structure_hook(str, _text)
_converter.register_structure_hook(int, _exactly(int, "a whole number"))
_converter.register_structure_hook(bool, _exactly(bool, "true or false"))
_converter.register_structure_hook_func(_made_with(Literal), _choice)
_converter.register_structure_hook_func(_made_with(tuple), _tuple)
_converter.register_structure_hook_func(
    lambda hint: bool(_reader(hint)), lambda value, hint: get_args(hint)[1].parse(value)
)

Name: TypeAlias = Annotated[str, Read(lambda value: checked_name("name", _text(value)))]
Key: TypeAlias = Annotated[str, Read(lambda value: checked_name("key", _text(value), KEY_BYTES_MAX))]
Text: TypeAlias = Annotated[str, Read(lambda value: checked_text("text", _text(value)))]
Zone: TypeAlias = Annotated[str, Read(parse_zone)]
Duration: TypeAlias = Annotated[float, Read(parse_duration, format_duration)]
Offset: TypeAlias = Annotated[float, Read(parse_offset, format_duration)]
Latency: TypeAlias = Annotated[tuple[float, float], Read(_latency, lambda bounds: list(map(format_duration, bounds)))]
Instant: TypeAlias = Annotated[datetime, Read(_instant)]


def checked_table(table: object) -> Mapping[str, Any]:
    if not isinstance(table, Mapping):
        raise BadInput(f"{table!r} is not a table of fields")
    return table


@dataclass(frozen=True)
class Fields:
    """A dataclass whose fields are read by their annotations. A field's `label` is its name in a file."""

    def __post_init__(self) -> None:
        hints = self._hints()
        for field in fields(self):
            if (value := getattr(self, field.name)) is not field.default:
                try:
                    object.__setattr__(self, field.name, _converter.structure(value, hints[field.name]))
                except BadInput as error:
                    place = "" if field.metadata.get("numbered") else f"{field.metadata.get('label', field.name)}: "
                    raise BadInput(f"{place}{error}") from None

    @classmethod
    def from_table(cls, table: object) -> Self:
        if isinstance(table, cls):
            return table
        table = checked_table(table)
        by_label = {field.metadata.get("label", field.name): field for field in fields(cls)}
        for label, value in table.items():
            if label not in by_label:
                raise BadInput(f"{label} = {str(value)[:80]!r}: {unknown('field', label, by_label)}")
        for label, field in by_label.items():
            if field.default is MISSING and label not in table:
                raise BadInput(f"the field {label!r} is missing")
        return cls(**{by_label[label].name: value for label, value in table.items()})

    def to_table(self) -> dict[str, Any]:
        """The fields that differ from their defaults, as `from_table` reads them."""
        table = {}
        for field in fields(self):
            if (value := getattr(self, field.name)) != field.default:
                reader = _reader(self._hints()[field.name])
                table[field.metadata.get("label", field.name)] = reader.write(value) if reader else _lists(value)
        return table

    @classmethod
    @cache
    def _hints(cls) -> dict[str, Any]:
        """Each field's type, with no `| None`."""
        hints = get_type_hints(cls, include_extras=True)
        return {name: get_args(hint)[0] if NoneType in get_args(hint) else hint for name, hint in hints.items()}

    def __deepcopy__(self, memo: object) -> Self:
        return self


def _lists(value: object) -> object:
    return [_lists(item) for item in value] if isinstance(value, tuple) else value
