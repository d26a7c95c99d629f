"""Spreading work over forks of this process, which start at once and share what it has loaded."""

import multiprocessing
import signal
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from typing import Any, TypeVar

from threadpoolctl import threadpool_limits

from ahirl_core.processes import end_with_parent

T = TypeVar("T")
R = TypeVar("R")

_work: Callable[[Any], Any]  # in a worker


def map_forked(work: Callable[[T], R], items: Sequence[T], workers: int) -> Iterator[R]:
    """Yield results in order. `work` need not be picklable. One worker is this process."""
    if workers == 1 or multiprocessing.current_process().daemon:
        yield from map(work, items)
        return
    with ProcessPoolExecutor(workers, multiprocessing.get_context("fork"), _adopt, (work,)) as pool:
        yield from pool.map(_do, items)


def _adopt(work: Callable[[Any], Any]) -> None:
    global _work
    _work = work
    end_with_parent()
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # the parent reports Ctrl-C
    threadpool_limits(1)  # the parent's OpenMP threads are not here


def _do(item: Any) -> Any:
    return _work(item)
