"""Running jobs on a Ray cluster."""

import logging
import os
import socket
from collections.abc import Callable, Iterator, Sequence
from typing import Any
from urllib.parse import urlsplit

from ahirl_core.errors import InputError, describe

RETRIES = 10  # of a job whose worker dies
PATIENCE = 5.0  # s for the cluster to answer


def on_cluster[T](address: str, work: Callable[..., T], arguments: Sequence[Any]) -> Iterator[T]:
    """Join the cluster, and return the results of `work(each)` as they come."""
    os.environ.setdefault("RAY_USAGE_STATS_ENABLED", "0")
    try:
        import ray
    except ModuleNotFoundError:
        raise InputError('--cluster needs Ray; run pip install ".[cluster]"') from None
    try:
        if address != "auto":  # Ray itself would try for many minutes
            parts = urlsplit(address if "://" in address else f"//{address}")
            if not (parts.hostname and parts.port):
                raise ValueError("give HOST:PORT, or auto")
            socket.create_connection((parts.hostname, parts.port), PATIENCE).close()
        ray.init(address, logging_level=logging.WARNING, log_to_driver=False)
    except (OSError, ValueError, ray.exceptions.RayError) as error:
        raise InputError(f"can't join a Ray cluster at {address}: {describe(error)}") from None
    return _results(ray, work, arguments)


def _results[T](ray: Any, work: Callable[..., T], arguments: Sequence[Any]) -> Iterator[T]:
    try:
        task = ray.remote(num_cpus=1, max_retries=RETRIES)(work)
        pending = [task.remote(each) for each in arguments]
        while pending:
            done, pending = ray.wait(pending)
            yield ray.get(done[0])
    except ray.exceptions.RayTaskError as error:
        raise error.cause from error
    except ray.exceptions.RayError as error:
        raise InputError(f"the Ray cluster failed: {describe(error)}") from None
    finally:
        ray.shutdown()
