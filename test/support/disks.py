"""A disk that fills up."""

import resource
from contextlib import contextmanager


@contextmanager
def full_disk(size):
    """Let this process write no file past a size."""
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, limits[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
