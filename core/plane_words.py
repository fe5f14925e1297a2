"""Words that every face of the plane shares. The commands import this, so it imports next to nothing."""

from datetime import datetime


def span(seconds: float) -> str:
    """To the largest whole unit. The plane moves by the minute, so there is none smaller."""
    for unit, unit_s in (("d", 86400), ("h", 3600), ("m", 60)):
        if seconds >= unit_s:
            return f"{int(seconds // unit_s)}{unit}"
    return "<1m"


def age(instant: str, now_s: float) -> str:
    return span(now_s - datetime.fromisoformat(instant).timestamp())


def due(instant: str, now_s: float) -> str:
    """A little generous, so that a moment short of three days is not called two."""
    return f"in {span((datetime.fromisoformat(instant).timestamp() - now_s) * 1.02)}"


def standing(*, here: bool, away: bool, direct: bool) -> str:
    return "this machine" if here else "away" if away else "linked" if direct else "relayed"
