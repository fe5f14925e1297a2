"""`copy.deepcopy`, with a short way through what a world is mostly made of: plain objects, containers and methods.

Everything else goes to `deepcopy` under the same memo, so the copy is the one that it would have made.
"""

from collections import deque
from copy import deepcopy
from dataclasses import fields, is_dataclass
from functools import cache
from types import FunctionType, MethodType, NoneType
from typing import Any, TypeVar

T = TypeVar("T")

_ATOMS = frozenset({NoneType, bool, int, float, str, bytes, type, FunctionType})
_HOOKS = ("__deepcopy__", "__reduce__", "__reduce_ex__", "__getstate__", "__setstate__", "__new__")


@cache
def _is_plain(kind: type) -> bool:
    """All of its state is in its `__dict__`, and it has no wishes about how it is copied."""
    bases = [vars(base) for base in kind.__mro__[:-1]]
    special = any(base.get("__slots__") or base.keys() & _HOOKS for base in bases)
    return kind.__dictoffset__ != 0 and not special


@cache
def _slots(kind: type) -> tuple[str, ...]:
    """The fields of a dataclass that has nothing else, and no way of its own to be copied."""
    simple = not kind.__dictoffset__ and not hasattr(kind, "__deepcopy__")
    return tuple(field.name for field in fields(kind)) if simple and is_dataclass(kind) else ()


def copied(original: T, memo: dict[int, Any]) -> T:
    def walk(value: Any) -> Any:
        kind: type = type(value)
        if kind in _ATOMS:
            return value
        if id(value) in memo:
            return memo[id(value)]
        if kind is MethodType:
            return MethodType(value.__func__, walk(value.__self__))
        if kind is tuple:
            return tuple(map(walk, value))
        twin: Any
        if kind is dict:
            twin = memo[id(value)] = {}
            twin.update(zip(map(walk, value), map(walk, value.values()), strict=True))
        elif kind is list or kind is deque:
            twin = memo[id(value)] = [] if kind is list else deque(maxlen=value.maxlen)
            twin.extend(map(walk, value))
        elif _is_plain(kind):
            twin = memo[id(value)] = object.__new__(kind)
            vars(twin).update(
                {name: item if type(item) in _ATOMS else walk(item) for name, item in vars(value).items()}
            )
        elif names := _slots(kind):
            twin = memo[id(value)] = object.__new__(kind)
            for name in names:
                object.__setattr__(twin, name, walk(getattr(value, name)))
        else:
            twin = deepcopy(value, memo)
        return twin

    result: T = walk(original)
    return result
