"""Keeping numpy's matrix products on one thread, without changing the caller's own setting.

The matrices are small, so more threads only spin. Sums would also depend on the core count.
"""

import threading
from contextlib import ContextDecorator, ExitStack
from functools import cached_property

import scipy.linalg  # noqa: F401  (SciPy's own BLAS must be loaded before it can be found)
from threadpoolctl import ThreadpoolController


class _OneBlasThread(ContextDecorator):
    """A `with` block or a decorator. The limit is the process's, so the last user lifts it."""

    def __init__(self) -> None:
        self._lock, self._users, self._limit = threading.Lock(), 0, ExitStack()

    def __enter__(self) -> None:
        with self._lock:
            if not self._users:
                self._limit.enter_context(self._libraries.limit(limits=1))
            self._users += 1

    def __exit__(self, *_: object) -> None:
        with self._lock:
            self._users -= 1
            if not self._users:
                self._limit.close()

    @cached_property
    def _libraries(self) -> ThreadpoolController:
        return ThreadpoolController().select(user_api="blas")  # finding them takes a millisecond


one_blas_thread = _OneBlasThread()
