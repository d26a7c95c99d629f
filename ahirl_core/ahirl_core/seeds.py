"""Random streams that depend on their name alone, so there is no random state to save."""

import zlib

import numpy as np


def stream(seed: int, purpose: str, *counters: int) -> np.random.Generator:
    """Return the generator for one purpose, such as the world of one episode."""
    return np.random.default_rng([seed, zlib.crc32(purpose.encode()), len(counters), *counters])
