"""A label: what an operator answered, with all that they could see."""

import hashlib
from dataclasses import dataclass, field
from enum import StrEnum

import numpy as np

from ahirl_core.arrays import Floats, Point
from ahirl_core.errors import InputError
from ahirl_core.world import MAX_COORDINATE, World
from ahirl_high_level.briefing import Briefing
from ahirl_high_level.senses import check_trail
from ahirl_sim.lidar import check_scan

MAX_ROUTE_POINTS = 100_000


class Kind(StrEnum):
    """How a label came about."""

    ASKED = "asked"  # a click in answer to a request
    ACCEPTED = "accepted"  # the policy's proposal or route, as it was
    CORRECTION = "correction"  # a click that nobody asked for
    SKIPPED = "skipped"  # a route that was neither accepted nor corrected
    TRIP = "trip"  # a drive that someone recorded
    FORGET = "forget"  # the wish that an area be as if it were never taught

    @property
    def is_answer(self) -> bool:
        """Whether it counts toward the expert cost, and so toward `--labels`."""
        return self not in (Kind.TRIP, Kind.FORGET)

    @property
    def is_click(self) -> bool:
        """Whether its point is a place that the operator chose."""
        return self in (Kind.ASKED, Kind.CORRECTION)


@dataclass(frozen=True, kw_only=True, eq=False)
class Label:
    """Enough to learn from with nothing else at hand.

    A label with a `route` is about that whole route, and its state is the robot's at the start.
    """

    id: str  # the same in every run and bag that holds this label
    episode: int
    step: int
    world: World
    goal: Point
    qpos: Floats
    qvel: Floats
    point: Point  # the place to go by way of; the goal, if there is none
    kind: Kind
    time: float  # s since 1970
    response_time: float  # s since the request; 0 for a correction
    operator: str = ""
    participant: str = ""
    briefing: Briefing = field(default_factory=Briefing)
    scan: Floats | None = None  # the lidar's ranges, as float32
    trail: Floats | None = None  # [point, xy]: where the robot had been, from where it was
    route: Floats | None = None  # [point, xy]: the route shown, a trip, or an area's outline

    def __post_init__(self) -> None:
        self.briefing.robot.check_state(self.qpos, self.qvel)
        if self.kind is not Kind.FORGET:
            self.world.check_free(self.point, "the click")
        if not np.isfinite([*self.goal, *self.point, self.time, self.response_time]).all():
            raise InputError("a label's goal and times must be finite")
        if self.scan is not None:
            check_scan(self.scan)
        if self.trail is not None:
            check_trail(self.trail)
        if (route := self.route) is None:
            if self.kind in (Kind.SKIPPED, Kind.TRIP, Kind.FORGET):
                raise InputError(f"a label of kind '{self.kind}' needs a route")
        elif route.shape[1:] != (2,) or not 2 <= len(route) <= MAX_ROUTE_POINTS:
            raise InputError(f"a route has 2 to {MAX_ROUTE_POINTS:,} rows of x and y")
        elif not np.abs(route).max() <= 2 * MAX_COORDINATE:
            raise InputError("a route holds a value that is not finite, or is far off any map")

    @property
    def position(self) -> Point:
        """Where the robot was."""
        return self.qpos.item(0), self.qpos.item(1)

    @property
    def fingerprint(self) -> str:
        """A hash of all that a policy may learn from."""
        told = self.briefing
        robot, flags = (told.robot.name, told.robot.radius), (told.walls_known, told.permanent)
        digest = hashlib.sha256(f"{self.kind} {self.world.id} {robot} {flags}".encode())
        sensed = told.view, self.scan, self.trail
        for part in (self.point, self.goal, self.qpos, self.qvel, *sensed, self.route):
            digest.update(b"|" + np.asarray(() if part is None else part, "<f8").tobytes())
        return digest.hexdigest()
