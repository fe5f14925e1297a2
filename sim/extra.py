"""The `notebooks` extra is imported only when it is used, and its absence is explained."""

from collections.abc import Iterator
from contextlib import contextmanager

from uberbot.core.errors import Refused


@contextmanager
def needing_extra() -> Iterator[None]:
    try:
        yield
    except ModuleNotFoundError as error:
        if (package := (error.name or "").partition(".")[0]) not in ("matplotlib", "numpy", "pandas"):
            raise
        raise Refused(
            f"pictures and frames need {package}, which comes with the notebooks extra; install it with"
            " `uv sync --extra notebooks` or `pip install '.[notebooks]'` in the checkout"
        ) from None
