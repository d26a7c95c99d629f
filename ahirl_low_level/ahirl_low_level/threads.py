"""Running torch on one thread, without changing the caller's own setting."""

from collections.abc import Iterator
from contextlib import contextmanager

import torch


@contextmanager
def one_thread() -> Iterator[None]:
    """Use as a `with` block or a decorator.

    Small networks are faster on one thread, and their sums then don't depend on the core count.
    """
    before = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        yield
    finally:
        torch.set_num_threads(before)
