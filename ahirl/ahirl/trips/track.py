"""A track: where one robot was, as it was recorded."""

from dataclasses import dataclass, replace

from ahirl_core.arrays import Bools, Floats


@dataclass(frozen=True, eq=False)
class Track:
    """Positions in the map frame, in order. It may hold many trips, or none."""

    name: str  # for messages, such as "route 7" or "base_link"
    points: Floats  # [sample, 2], in m
    times: Floats | None = None  # [sample], in s
    is_route: bool = False  # its file names it as one route

    def part(self, kept: Bools | slice) -> "Track":
        """Return the track of some samples."""
        times = None if self.times is None else self.times[kept]
        return replace(self, points=self.points[kept], times=times)
