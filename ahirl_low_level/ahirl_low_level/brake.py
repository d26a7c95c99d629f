"""Stopping short of a wall, so that a badly aimed subgoal does not flip the ant.

The brake never steers round anything: which way to go is the policy's to learn.
"""

import math

from ahirl_core.arrays import Point
from ahirl_core.world import World

BLOCKED = 0.35  # m: a line that comes this near a wall can't be walked
STANDOFF = 1.1  # m from the wall at which the ant then waits
HORIZON = 3.5  # m
_STRIDE = 0.1  # m


def brake(world: World, position: Point, subgoal: Point) -> Point:
    """Return the subgoal if the way to it is clear, or else a safe point on the line to it."""
    length = math.dist(position, subgoal)
    if length == 0:
        return subgoal

    (x, y), dx, dy = position, subgoal[0] - position[0], subgoal[1] - position[1]

    def along(distance: float) -> Point:
        return x + dx * distance / length, y + dy * distance / length

    # An ant that is already against a wall may still walk along it or away from it.
    clearance = here = world.clearance_at(position)
    limit, end, distance = min(BLOCKED, here - _STRIDE / 2), min(length, HORIZON), 0.0
    while clearance > limit:
        distance += max(clearance - limit, _STRIDE)
        if distance >= end:
            return subgoal
        clearance = world.clearance_at(along(distance))

    # Back along the line to the standoff, but no farther than is of any use.
    wanted = min(STANDOFF, max(here, world.clearance_at(along(-STANDOFF))))
    while clearance < wanted and distance > -STANDOFF:
        distance -= max(wanted - clearance, _STRIDE)
        clearance = world.clearance_at(along(distance))
    return along(max(distance, -STANDOFF))
