"""Files that appear whole and on the disk, or not at all."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


def _sync(path: Path) -> None:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


def _discard(draft: Path) -> None:
    if draft.is_dir():
        shutil.rmtree(draft, ignore_errors=True)
    else:
        draft.unlink(missing_ok=True)


@contextmanager
def drafting(path: Path) -> Iterator[Path]:
    """Gives a place to make a file or a folder, and moves that to `path` once all of it is durable."""
    draft = path.with_name(f".{path.name}.partial")
    _discard(draft)
    try:
        yield draft
        for part in [*draft.rglob("*"), draft]:
            if not part.is_symlink():
                _sync(part)
        draft.rename(path)
    except BaseException:
        _discard(draft)
        raise
    _sync(path.parent)
