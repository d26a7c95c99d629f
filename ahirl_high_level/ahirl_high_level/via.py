"""Going by way of a click: the route through it, and following that route."""

import math

import numpy as np

from ahirl_core import kernels, polylines
from ahirl_core.arrays import Floats, Point
from ahirl_core.roadmap import NoRouteError, Roadmap, walls_of
from ahirl_core.robots import CONTROL_STEP
from ahirl_core.tasks import Task
from ahirl_core.world import World
from ahirl_high_level.pilot import HORIZON, REACHED, HeldSubgoal
from ahirl_high_level.policy import Plan

MISSED = 0.5  # m from a click, past which a route does not pass it
SPACING = 0.1  # m between the points of a route that is followed


class HeldRoute:
    """A route that is followed until its end is reached, or for as long as its length earns."""

    def __init__(self, task: Task, route: Floats, since: int) -> None:
        self._task, self._route, self._at = task, polylines.resample(route, SPACING), 0
        self._since = since
        self._steps = max(HORIZON, task.robot.steps_per_metre * polylines.length(route))

    @property
    def rest(self) -> Floats:
        """The part that still lies ahead."""
        return self._route[self._at :]

    def is_over(self, position: Point, step: int) -> bool:
        """Tell whether the next label may be asked for."""
        walked = step - self._since
        arrived = walked > 0 and math.dist(position, self._route[-1].tolist()) <= REACHED
        return arrived or walked >= self._steps

    def toward(self, position: Point) -> Point:
        """Return a point a little way on, and nearer where that would cut a corner."""
        robot, route = self._task.robot, self._route
        reach = round(robot.steering_reach / SPACING)
        self._at += int(np.hypot(*(route[self._at : self._at + reach] - position).T).argmin())
        for ahead in (reach, reach // 2, reach // 3):
            x, y = route[min(self._at + ahead, len(route) - 1)].tolist()
            if _is_clear(self._task.world, position, (x, y), robot.passable):
                break
        return x, y


def by_way_of(plan: Plan, qpos: Floats, qvel: Floats, point: Point | None) -> Floats:
    """Return the policy's route, or if that misses `point`, its best route through it."""
    route = plan.route(qpos, qvel)
    if point is None or polylines.distances(np.array([point]), route)[0] <= MISSED:
        return route
    return plan.route_via((qpos.item(0), qpos.item(1)), point)


def is_near(task: Task, position: Point, point: Point) -> bool:
    """Tell whether the robot can go straight to a point within H steps."""
    reach = task.robot.speed * HORIZON * CONTROL_STEP
    return math.dist(position, point) <= reach and _is_clear(
        task.world, position, point, task.robot.touch
    )


def way_to(
    plan: Plan, task: Task, position: Point, point: Point, since: int
) -> HeldRoute | HeldSubgoal:
    """Go to a click by the policy's route, or by the map's if the policy's meets a wall."""
    world, robot = task.world, task.robot
    try:
        route = polylines.resample(plan.route_via(position, point), SPACING)
        route = np.vstack([route[: np.hypot(*(route - point).T).argmin() + 1], point])
        room = kernels.clearances(walls_of(world), world.to_grid(route))
        if room.min() < min(robot.radius, room[0], room[-1]):
            roadmap = Roadmap.of(world, robot.passable)
            route = roadmap.route(robot.wall_cost(roadmap.clearance), position, point)
    except NoRouteError:
        return HeldSubgoal(point, since)  # the controller's brake stops it short of the wall
    return HeldRoute(task, route, since)


def on_floor(task: Task, point: Point) -> Point:
    """Return a point as it is, or if it is in a wall or off the map, the nearest with room."""
    if not task.world.is_wall(point):
        return point
    roadmap = Roadmap.of(task.world, task.robot.passable)
    places = roadmap.points[roadmap.open]
    x, y = places[np.hypot(*(places - point).T).argmin()].tolist()
    return x, y


def _is_clear(world: World, start: Point, end: Point, radius: float) -> bool:
    ends = *world.along_grid(start), *world.along_grid(end)
    return kernels.is_clear(walls_of(world), *ends, radius)
