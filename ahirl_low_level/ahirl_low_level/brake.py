"""Stopping short of a wall, so that a badly aimed click does not end the episode.

The brake never steers round anything: which way to go is the policy's to learn.
"""

import math

from ahirl_core.arrays import Point
from ahirl_core.robots import Robot
from ahirl_core.world import World

HORIZON = 3.5  # m of the line to the subgoal that are checked


def brake(world: World, robot: Robot, position: Point, subgoal: Point) -> Point:
    """Return the subgoal if the way to it is clear, or else a safe point on the line to it."""
    length = math.dist(position, subgoal)
    if length == 0:
        return subgoal
    # A line that comes within `blocked` of a wall can't be followed; the robot waits at `standoff`.
    blocked = max(robot.least_clearance - 0.05, robot.touch + 0.05)
    standoff, stride = robot.comfort - 0.2, 0.03 if robot.touch else 0.1

    (x, y), dx, dy = position, subgoal[0] - position[0], subgoal[1] - position[1]

    def along(distance: float) -> Point:
        return x + dx * distance / length, y + dy * distance / length

    # A robot that is already near a wall may still go along it or away from it.
    clearance = here = world.clearance_at(position)
    limit = min(blocked, max(here - stride / 2, (here + robot.touch) / 2))
    end, distance = min(length, HORIZON), 0.0
    while clearance > limit:
        if distance >= end:
            return subgoal
        distance = min(end, distance + max(clearance - limit, stride))
        clearance = world.clearance_at(along(distance))

    # Back along the line to the standoff, but no farther than is of any use.
    wanted = min(standoff, max(here, world.clearance_at(along(-standoff))))
    nearest = 0.0 if robot.touch else -standoff  # a robot that may touch nothing never backs off
    while clearance < wanted and distance > nearest:
        distance -= max(wanted - clearance, stride)
        clearance = world.clearance_at(along(distance))
    return along(max(distance, nearest))
