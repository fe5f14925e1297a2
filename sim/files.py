"""Writing what the simulator makes."""

from os import PathLike
from pathlib import Path

from uberbot.core.errors import BadInput


def save(path: str | PathLike[str], data: bytes) -> None:
    try:
        Path(path).parent.mkdir(parents=True, exist_ok=True)
        Path(path).write_bytes(data)
    except OSError as error:
        raise BadInput(f"cannot write {path}: {error.strerror}; choose another place") from None
