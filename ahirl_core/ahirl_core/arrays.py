"""Names for array types, and reading a point that a user gave."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ahirl_core.errors import InputError

Array = NDArray[Any]
Floats = NDArray[np.floating[Any]]
Ints = NDArray[np.integer[Any]]
Bools = NDArray[np.bool_]
Point = tuple[float, float]
Pose = tuple[float, float, float]  # x, y, yaw


def as_numbers(given: Any, what: str, parts: tuple[str, ...] = ("x", "y")) -> Any:
    """Return a tuple of finite floats, one for each of `parts`, or refuse `what` was given."""
    try:
        numbers = np.asarray(given, float)
    except (TypeError, ValueError):
        numbers = np.empty(0)
    if numbers.shape != (len(parts),) or not np.isfinite(numbers).all():
        shown = " ".join(f"{given!r:.60}".split())
        raise InputError(f"{what} must be finite numbers ({', '.join(parts)}), not {shown}")
    return tuple(numbers.tolist())
