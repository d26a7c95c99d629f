"""What tests of the viewers share."""

import math
import re

import numpy as np

from ahirl_core.packing import unpack_world
from ahirl_core.polylines import resample
from ahirl_core.ros import topics
from support.processes import wait_until

# Two aisles round a block, 20 x 10 m. The short way between the ends is by the lower one.
_WALL, _AISLE, _BLOCK = f"{'#' * 20}\n", f"#{'.' * 18}#\n", f"#....{'#' * 10}....#\n"
AISLES = _WALL + 3 * _AISLE + 2 * _BLOCK + 3 * _AISLE + _WALL
WEST, EAST, UPPER, BLOCK = (2.5, 3.0), (17.5, 3.0), (10.0, 7.5), (10.0, 5.0)


class Run:
    """A stack, as its topics show it."""

    def __init__(self, probe):
        self._probe = probe
        self.episodes, self.requests = probe.watch(topics.EPISODE), probe.watch(topics.REQUEST)
        self.labels, self.notices = probe.watch(topics.LABEL), probe.watch(topics.NOTICE)
        self.statuses, self.paces = probe.watch(topics.STATUS), probe.watch(topics.PACE)
        self.states = probe.watch(topics.STATE)

    @property
    def world(self):
        return unpack_world(self._probe.wait(lambda: self.episodes, "an episode")[-1].world)

    def request(self):
        """Wait for a request that no label has answered."""

        def is_open():
            last = self.requests[-1] if self.requests else None
            answered = {each.id: each for each in self.labels}.values()
            ticks = [each.tick for each in answered if not each.undone]
            return last if last and last.open and last.tick not in ticks else None

        request = self._probe.wait(is_open, "a request")
        self._probe.wait(
            lambda: self.episodes and self.episodes[-1].state.tick.episode == request.tick.episode
        )
        return request

    def route(self, start, goal, labels):
        """Wait for the question about the route between two points after so many labels."""

        def is_asked():
            status, request = self.statuses[-1], self.requests[-1]
            now = (status.turn, status.labels, status.tick) == ("asking", labels, request.tick)
            return now and np.allclose([request.position, request.goal], [start, goal], atol=0.2)

        self._probe.wait(lambda: self.statuses and self.requests and is_asked(), "the route")
        return np.reshape(self.requests[-1].route, (-1, 2))

    def label(self, count):
        """Wait for so many messages on `label`, and return the last."""
        self._probe.wait(lambda: len(self.labels) >= count, f"label {count}")
        assert len(self.labels) == count
        return self.labels[-1]

    def spot(self, near, *, avoid=(), distance=1.5):
        """Return the most open point at a distance from one, and away from others."""
        world, angles = self.world, np.linspace(0, 2 * math.pi, 24, endpoint=False)
        ring = (near + distance * np.column_stack([np.cos(angles), np.sin(angles)])).tolist()
        apart = [each for each in ring if all(math.dist(each, other) > 0.8 for other in avoid)]
        return np.array(max(apart, key=world.clearance_at))


def middle_of(route):
    points = resample(route, 0.1)
    return points[len(points) // 2]


def address_of(stack):
    """Wait for a stack to print its page's address."""
    found = wait_until(lambda: re.search(r"http://\S+", stack.output) or stack.poll() is not None)
    assert stack.poll() is None, stack.output
    return found[0]
