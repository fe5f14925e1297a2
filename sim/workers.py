"""Where a sweep's seeds run: in this process, on this machine's cores, or on a dask cluster."""

import gc
import signal
from collections import deque
from collections.abc import Callable, Generator, Sequence
from typing import Any, TypeVar

from uberbot.core.errors import BadInput, Refused

T = TypeVar("T")
R = TypeVar("R")


def in_order(
    work: Callable[[T], R], tasks: Sequence[T], jobs: int | None, scheduler: str | None
) -> Generator[R, None, None]:
    """The results, in the order of the tasks. Closing the generator abandons those that are left."""
    if scheduler:
        yield from _on_dask(work, tasks, scheduler)
    elif jobs == 1 or len(tasks) == 1:
        yield from map(work, tasks)
    else:
        import loky  # Unlike multiprocessing, it needs no `__main__` guard in a script, and is safe in a notebook.

        pool = loky.ProcessPoolExecutor(jobs or loky.cpu_count(), initializer=_prepare)
        try:
            yield from _windowed(lambda task: pool.submit(work, task), tasks)
        finally:
            pool.shutdown(kill_workers=True)


def _prepare() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the parent, which has the findings.
    gc.set_threshold(100_000, 5, 5)  # A world is garbage only when its seed is over.


def _on_dask(work: Callable[[T], R], tasks: Sequence[T], address: str) -> Generator[R, None, None]:
    try:
        from distributed import Client
    except ImportError:
        raise Refused("--scheduler needs dask; in the checkout, run `uv sync --extra dask`") from None
    connect: Any = Client
    try:
        client = connect(address, timeout=10, set_as_default=False)
    except ValueError as error:
        raise BadInput(f"{address!r} is not a scheduler's address ({error}); write tcp://HOST:PORT") from None
    except OSError:
        raise Refused(f"no dask scheduler answers at {address}; start one with `dask scheduler`") from None
    with client:  # The scheduler gives a dead worker's tasks to another.
        yield from _windowed(lambda task: client.submit(work, task, pure=False), tasks)


def _windowed(submit: Callable[[T], Any], tasks: Sequence[T], window: int = 2000) -> Generator[Any, None, None]:
    """Keeps a bounded number of tasks submitted, so that a sweep of millions needs no more memory than a small one."""
    futures = deque(map(submit, tasks[:window]))
    for task in tasks[window:]:
        yield futures.popleft().result()
        futures.append(submit(task))
    while futures:
        yield futures.popleft().result()
