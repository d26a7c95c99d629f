"""A track: where one robot was, as it was recorded."""

from dataclasses import dataclass

from ahirl_core.arrays import Floats


@dataclass(frozen=True, eq=False)
class Track:
    """Positions in the map frame, in order. It may hold many trips, or none."""

    name: str  # for messages, such as "route 7" or "base_link"
    points: Floats  # [sample, 2], in m
    times: Floats | None = None  # [sample], in s
