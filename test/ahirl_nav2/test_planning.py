import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.costmaps import EAST, HALL, WEST, goes_north, hall_run, inflated

from ahirl_core import polylines
from ahirl_core.errors import InputError
from ahirl_core.roadmap import Roadmap
from ahirl_core.robots import wheeled
from ahirl_nav2.costmap import INSCRIBED, LETHAL, UNKNOWN, Costmap
from ahirl_nav2.live_roadmap import LiveRoadmap
from ahirl_nav2.planning import Correction, Failure, PathPlanner, PlanningError

ROBOT = wheeled()
MAPPED = Roadmap.of(HALL, ROBOT.passable)


def one_way_round():
    """Eastward the north side is cheap, and westward the south side."""
    side = np.sign(MAPPED.points[:, 1] - 3)[:, None] * np.cos(MAPPED.headings)
    return (ROBOT.wall_cost(MAPPED.clearance)[:, None] * 3.0**-side).astype(np.float32)


def planner(costmap):
    return PathPlanner(LiveRoadmap(MAPPED, ROBOT, costmap), one_way_round())


def values_under(path, costmap):
    return costmap.at(polylines.resample(path, 0.005))


def failure(costmap, start, *goals):
    with pytest.raises(PlanningError) as raised:
        planner(costmap).path(start, goals)
    return raised.value.failure


def test_a_path_keeps_the_taught_direction_and_passes_each_goal():
    there_and_back = planner(inflated()).path(WEST, [EAST, WEST])
    turn = np.linalg.norm(there_and_back - EAST, axis=1).argmin()
    assert there_and_back[[0, turn, -1]].tolist() == [list(WEST), list(EAST), list(WEST)]
    assert goes_north(there_and_back[:turn]) and not goes_north(there_and_back[turn:])
    assert np.hypot(*np.diff(there_and_back, axis=0).T).max() <= 0.05 + 1e-9


def test_the_maps_own_inflation_moves_the_taught_route_by_a_node_at_most():
    path = planner(inflated()).path(WEST, [EAST])
    assert polylines.distances(path, MAPPED.route(one_way_round(), WEST, EAST), 0.02).max() < 0.3


def test_a_small_obstacle_is_passed_on_the_taught_side_with_room():
    x, y = min(planner(inflated()).path(WEST, [EAST]), key=lambda point: abs(point[0] - 6))
    path = planner(inflated((x, y, 0.1))).path(WEST, [EAST])
    assert goes_north(path)
    assert np.linalg.norm(path - (x, y), axis=1).min() > 0.1 + ROBOT.radius + 0.15


@pytest.mark.parametrize("value", [LETHAL, UNKNOWN])
def test_a_strip_one_cell_wide_outranks_what_was_taught(value):
    closed = inflated().patched(60, 120, np.full((60, 1), value))
    assert not goes_north(planner(closed).path(WEST, [EAST]))
    assert failure(closed.patched(0, 120, np.full((60, 1), value)), WEST, EAST) is (
        Failure.NO_VALID_PATH
    )


def test_a_footprint_larger_than_the_runs_closes_a_gap():
    post = (6.0, 4.2, 0.9)  # which leaves 0.8 m by the north wall
    cheap_north = np.where(MAPPED.points[:, 1:] > 3, 1, 20).repeat(16, 1).astype(np.float32)
    for radius, north in (0.22, True), (0.45, False):
        roadmap = LiveRoadmap(MAPPED, ROBOT, inflated(post, radius=radius))
        assert goes_north(PathPlanner(roadmap, cheap_north).path(WEST, [EAST])) == north


def test_a_graded_zone_is_charged_for():
    even = ROBOT.wall_cost(MAPPED.clearance)[:, None].repeat(16, 1).astype(np.float32)
    for row, north in (0, True), (60, False):
        costmap = inflated()
        zone = np.maximum(costmap.cells[row : row + 60, 80:160], 200)
        roadmap = LiveRoadmap(MAPPED, ROBOT, costmap.patched(row, 80, zone))
        assert goes_north(PathPlanner(roadmap, even).path(WEST, [EAST])) == north


def test_each_refusal_has_its_code():
    costmap = inflated()
    assert failure(costmap, WEST) is Failure.NO_VIAPOINTS_GIVEN
    assert failure(costmap, (-1.0, 3.0), EAST) is Failure.START_OUTSIDE_MAP
    assert failure(costmap, WEST, EAST, (np.nan, 3.0)) is Failure.GOAL_OUTSIDE_MAP
    assert failure(costmap, WEST, (1e300, 3.0)) is Failure.GOAL_OUTSIDE_MAP
    assert failure(costmap, (6.0, 3.0), EAST) is Failure.START_OCCUPIED
    assert failure(costmap, WEST, (6.0, 3.6)) is Failure.GOAL_OCCUPIED
    with pytest.raises(InputError, match="past the costmap's edge"):
        costmap.patched(110, 0, np.zeros((20, 20)))


def test_a_robot_that_brushes_a_wall_gets_away_and_one_at_its_goal_stays():
    costmap = inflated()
    values = values_under(planner(costmap).path((4.5, 3.62), [EAST]), costmap)
    assert values[0] == INSCRIBED and values[100:].max() < INSCRIBED
    assert planner(costmap).path(WEST, [WEST]).tolist() == [list(WEST)] * 2


places = st.tuples(st.floats(0.2, 11.8), st.floats(0.2, 5.8))
posts = st.lists(st.tuples(st.floats(0, 12), st.floats(0, 6), st.floats(0.03, 0.6)), max_size=8)


@given(posts, places, places, st.sampled_from([0.03, 0.05, 0.1]), st.floats(0, 0.4))
def test_no_path_enters_a_blocked_cell_on_any_grid(posts, start, goal, resolution, radius):
    costmap = inflated(*posts, radius=radius, resolution=resolution)
    try:
        values = values_under(planner(costmap).path(start, [goal]), costmap)
    except PlanningError as error:
        occupied = costmap.at(start) >= LETHAL or costmap.at(goal) >= INSCRIBED
        assert occupied == (error.failure is not Failure.NO_VALID_PATH)
    else:
        assert values.max() < (LETHAL if values[0] == INSCRIBED else INSCRIBED)


@given(posts, posts)
def test_an_update_gives_what_a_fresh_start_gives(before, after):
    updated = LiveRoadmap(
        MAPPED, ROBOT, inflated(*after), LiveRoadmap(MAPPED, ROBOT, inflated(*before))
    )
    fresh = LiveRoadmap(MAPPED, ROBOT, inflated(*after))
    np.testing.assert_allclose(updated.graph.lengths, fresh.graph.lengths, atol=1e-5)
    np.testing.assert_allclose(updated.surcharge(), fresh.surcharge(), rtol=1e-4)


def test_the_costs_are_worked_out_again_only_after_a_change():
    taught, costmap = one_way_round(), inflated()
    first = PathPlanner.of(MAPPED, ROBOT, taught, costmap)
    assert PathPlanner.of(MAPPED, ROBOT, taught, inflated(), first) is first

    graded = costmap.patched(90, 120, np.full((1, 1), 100))  # which blocks nothing
    for changed in graded, replace(costmap, origin=(0.05, 0.0)), replace(costmap, resolution=0.06):
        assert PathPlanner.of(MAPPED, ROBOT, taught, changed, first).roadmap.costmap is changed

    reversed_ways = PathPlanner.of(MAPPED, ROBOT, np.roll(taught, 8, axis=1), costmap, first)
    assert goes_north(first.path(WEST, [EAST])) and not goes_north(reversed_ways.path(WEST, [EAST]))
    another = Roadmap(HALL, ROBOT.passable)
    assert PathPlanner.of(another, ROBOT, taught, costmap, first).roadmap.mapped is another


def test_a_costmap_that_covers_part_of_the_map_bounds_the_path():
    whole = inflated()
    south = Costmap(whole.cells[:70], whole.resolution, whole.origin)
    assert not goes_north(planner(south).path(WEST, [EAST]))


def test_a_correction_holds_until_it_is_passed_and_yields_to_an_obstacle():
    free, point = planner(inflated()), (6.0, 1.2)
    correction = Correction(EAST, point)
    assert not goes_north(correction.path(free, WEST, [EAST]))
    assert goes_north(correction.path(planner(inflated((*point, 0.3))), WEST, [EAST]))
    correction.path(free, (5.7, 1.2), [EAST])
    assert goes_north(correction.path(free, WEST, [EAST]))
    assert goes_north(Correction((11.0, 4.0), point).path(free, WEST, [EAST]))


def test_nothing_is_left_to_compile_once_a_run_is_read(tmp_path):
    program = """
import sys
from pathlib import Path
from support.costmaps import EAST, HALL, WEST, inflated
from ahirl_core import grids, kernels
from ahirl_core.map_server import OccupancyMap
from ahirl_nav2.building import RunOnMap
from ahirl_nav2.planning import PathPlanner

def compiled():
    loops = {**vars(grids), **vars(kernels)}
    return {name: len(getattr(each, "signatures", ())) for name, each in loops.items()}

served = OccupancyMap(100 * HALL.walls, HALL.cell, HALL.origin)
taught = RunOnMap(Path(sys.argv[1]), None).costs_if_changed(served)
before, planner = compiled(), None
for costmap in (inflated(), inflated((6.0, 4.7, 0.2))):
    planner = PathPlanner.of(taught.roadmap, taught.robot, taught.cost, costmap, planner)
    planner.path(WEST, [EAST])
print([name for name, count in compiled().items() if count != before[name]])
"""
    command = sys.executable, "-c", program, hall_run(tmp_path)
    assert subprocess.check_output(command, cwd=Path(__file__).parents[1], text=True) == "[]\n"
