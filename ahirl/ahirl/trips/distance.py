"""How far a policy's routes run from recorded ones."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
from scipy.spatial import KDTree

from ahirl.trips.checking import check
from ahirl.trips.recording import Recording
from ahirl_core import polylines
from ahirl_core.arrays import Floats
from ahirl_core.errors import InputError
from ahirl_core.progress import progress_bar
from ahirl_core.robots import Robot
from ahirl_core.world import World
from ahirl_high_level.policy import Policy

SAMPLE = 0.25  # m


def distance(first: Floats, second: Floats) -> float:
    """Return the modified Hausdorff distance between two routes, each sampled every 0.25 m.

    It is the larger of the two mean distances from one's points to the other's nearest point.
    """
    first, second = (polylines.resample(route, SAMPLE) for route in (first, second))
    means = (KDTree(b).query(a)[0].mean() for a, b in ((first, second), (second, first)))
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

    def draw(self, path: Path) -> None:
        """Save a picture of the recorded routes under the planned ones, taught and untaught."""
        from matplotlib.figure import Figure  # which takes long to import

        from ahirl import pictures

        width, height = self.world.extent
        figure = Figure((11, np.clip(5.5 * height / width, 2.5, 9) + 1), layout="constrained")
        panels = {"Taught": self.taught, "Untaught": self.untaught}
        for axes, (title, routes) in zip(figure.subplots(1, 2), panels.items(), strict=True):
            pictures.draw_world(axes, self.world)
            axes.set_title(f"{title}: {self._mean(routes):.2f} m from the recorded routes")
            for recorded, planned in zip(self.recorded, routes, strict=True):
                lines = axes.plot(*recorded.T, color="tab:orange", linewidth=2.5, alpha=0.45)
                lines += axes.plot(*planned.T, "-o", color="tab:blue", lw=1, ms=3, markevery=[0])
        figure.legend(
            lines, ["recorded", "planned, from the dot"], loc="outside lower center", ncols=2
        )
        figure.savefig(path)

    def _mean(self, routes: list[Floats]) -> float:
        return float(np.mean([distance(*pair) for pair in zip(self.recorded, routes, strict=True)]))


def _planned(policy: Policy, world: World, robot: Robot, route: Floats) -> Floats:
    (x, y), (to_x, to_y) = route[[0, -1]].tolist()
    qpos, qvel = robot.at_rest(np.array([(x, y, 0.0)]))
    return policy.plan(world, (to_x, to_y)).route(qpos[0], qvel[0])
