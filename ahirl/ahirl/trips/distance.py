"""How far a policy's routes run from recorded ones."""

from dataclasses import dataclass

import numpy as np

from ahirl.trips.checking import check
from ahirl.trips.recording import Recording
from ahirl_core import polylines
from ahirl_core.arrays import Floats
from ahirl_core.errors import InputError
from ahirl_core.progress import progress_bar
from ahirl_core.robots import Robot
from ahirl_core.world import World
from ahirl_high_level.pilot import route_from
from ahirl_high_level.policy import Policy

SAMPLE = 0.25  # m


def distance(first: Floats, second: Floats) -> float:
    """Return the modified Hausdorff distance between two routes, each sampled every 0.25 m.

    It is the larger of the two mean distances from one's points to the other's nearest point.
    """
    both_ways = (first, second), (second, first)
    means = (
        polylines.distances(polylines.resample(a, SAMPLE), b, SAMPLE).mean() for a, b in both_ways
    )
    return float(max(means))


@dataclass(frozen=True, eq=False)
class Comparison:
    """Recorded routes, and those that a policy plans between the same ends."""

    world: World
    recorded: list[Floats]
    taught: list[Floats]
    untaught: list[Floats]

    @classmethod
    def of(cls, recording: Recording, world: World, policy: Policy) -> "Comparison":
        """Compare a briefed policy. A table's routes count whole; a bag is cut into trips."""
        robot = policy.briefing.robot
        trips = check(recording, world, robot).trips
        if all(track.is_route for track in recording.tracks):
            routes = [(track.name, track.points) for track in recording.tracks]
        else:
            routes = [(trip.name, trip.points) for trip in trips]
        if not routes:
            raise InputError(f"{recording.path}: all the driving is mapping or tours")
        policies = policy, type(policy)(policy.seed).briefed(policy.briefing)
        planned = []
        for name, route in progress_bar(routes, "planning", unit=" routes", delay=2, leave=False):
            try:
                planned.append([_planned(each, world, robot, route) for each in policies])
            except InputError as error:
                raise InputError(f"{recording.path}: {name}: {error}") from None
        taught, untaught = map(list, zip(*planned, strict=True))
        return cls(world, [route for _, route in routes], taught, untaught)

    def score(self) -> dict[str, float]:
        """Return the number of routes and the mean distances, in m."""
        return {
            "routes": len(self.recorded),
            "distance": self._mean(self.taught),
            "untaught_distance": self._mean(self.untaught),
        }

    def _mean(self, routes: list[Floats]) -> float:
        return float(np.mean([distance(*pair) for pair in zip(self.recorded, routes, strict=True)]))


def _planned(policy: Policy, world: World, robot: Robot, route: Floats) -> Floats:
    (x, y), (to_x, to_y) = route[[0, -1]].tolist()
    return route_from(policy.plan(world, (to_x, to_y)), robot, (x, y, 0.0))
