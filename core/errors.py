"""The two ways in which uberbot says no. Each message names the cause and the remedy."""

from collections.abc import Iterable
from difflib import get_close_matches


class BadInput(ValueError):
    """What was typed or loaded cannot mean anything. Commands exit with status 2."""


class Refused(Exception):
    """The request is well formed, but cannot be granted as things stand. Commands exit with status 1."""


def unknown(what: str, value: object, known: Iterable[str]) -> str:
    """Says that `value` is no known `what`, with the nearest match, or the choices if they are few."""
    choices = {choice.lower(): choice for choice in sorted(known)}
    if near := get_close_matches(str(value).lower(), choices, n=1):
        return f"unknown {what} {value!r}; did you mean {choices[near[0]]!r}?"
    if 0 < len(choices) <= 40:
        return f"unknown {what} {value!r}; choose from {', '.join(choices.values())}"
    return f"unknown {what} {value!r}"
