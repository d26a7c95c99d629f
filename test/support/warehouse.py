"""Teaching two rules on Nav2's warehouse, with any viewer's pointer."""

import numpy as np

from ahirl_core.polylines import distances, resample
from ahirl_core.ros import topics
from ahirl_high_level.ros.learned import learned_of
from ahirl_operator.gestures import DOUBLE_CLICK

WAREHOUSE = "maps/warehouse/warehouse.yaml"
SOUTH, NORTH, AISLE, NEXT_AISLE = (-5.5, -23.2), (-5.5, -2.5), (-5.5, -13.0), (2.0, -13.0)
WEST, EAST, PATCH, ROUND_IT = (-5.0, 2.5), (10.0, 2.0), (2.5, 2.3), (2.5, 5.5)


def teach_the_warehouse(probe, run, drag, push):
    """Make an aisle one-way and a patch avoided, each in at most 10 gestures, and check both."""
    gestures, learned = [], probe.watch(topics.LEARNED)

    def asked():
        def is_open():
            return (
                run.statuses[-1].turn == "asking" and run.statuses[-1].tick == run.requests[-1].tick
            )

        probe.wait(lambda: run.statuses and run.requests and is_open(), "a route")
        return run.requests[-1]

    def route():
        return np.reshape(asked().route, (-1, 2))

    def make(gesture, *arguments):
        before = asked().tick
        probe.linger(2 * DOUBLE_CLICK)
        gesture(*arguments)
        gestures.append(arguments)
        probe.wait(lambda: asked().tick != before, f"an answer to {arguments}")

    def set_up(start, goal):
        make(drag, asked().position, start)
        make(drag, asked().goal, goal)

    def bend(point):
        """Hold the route near its start, since an area's number often lies on its middle."""
        line = resample(route(), 0.1)
        make(drag, line[len(line) // 6], point)

    def passes(point, within):
        return distances(point, route()) < within

    set_up(SOUTH, NORTH)
    assert passes(AISLE, 2.5)
    bend(NEXT_AISLE)
    make(push, "swap")
    if not passes(AISLE, 1):  # a route along the rack leaves open whether the middle is avoided
        bend(AISLE)
    make(push, "accept")
    set_up(SOUTH, NORTH)  # to see that it has been learned
    if passes(AISLE, 2.5):
        bend(NEXT_AISLE)
    make(push, "accept")
    counts = [len(gestures)]

    set_up(WEST, EAST)
    assert passes(PATCH, 1)
    bend(ROUND_IT)
    make(push, "swap")
    bend(np.add(ROUND_IT, (0, 0.8)))
    make(push, "accept")
    counts.append(len(gestures) - counts[0])
    assert max(counts) <= 10

    labels = len(run.labels)
    set_up(WEST, EAST)
    assert not passes(PATCH, 1.5)
    set_up(NORTH, SOUTH)
    assert passes(AISLE, 2.5)
    make(push, "swap")
    assert not passes(AISLE, 2.5)
    assert len(run.labels) == labels
    probe.wait(lambda: learned and learned[-1].labels == labels, "what was learned")
    for kind, place in (("one_way", AISLE), ("avoid", PATCH)):
        rules = [rule for rule in learned_of(learned[-1]).rules if rule.kind == kind]
        assert any(distances(place, rule.outline) < 2.5 for rule in rules)
    probe.linger(1)
    print(f"gestures: {counts[0]} for the aisle, and {counts[1]} for the area")
