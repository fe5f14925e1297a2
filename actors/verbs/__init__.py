"""The requests, by subject. The simulator and every face of a real machine send these same values."""

from functools import cache
from importlib import import_module
from pkgutil import iter_modules


@cache
def load() -> None:
    """Importing a module here is what offers its verbs and tools."""
    for module in iter_modules(__path__):
        import_module(f"{__name__}.{module.name}")
