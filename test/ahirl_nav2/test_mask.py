import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.costmaps import HALL

from ahirl_core.map_server import UNKNOWN, OccupancyMap
from ahirl_core.roadmap import Roadmap
from ahirl_nav2.mask import Grading, firmed, laid_on, undirected


def charge(grading, cost):
    """Follow a cost through the filter's and the planner's own arithmetic."""
    cell = np.round(grading.values(np.array([cost, 1.0])) * 2.54)
    each = 50 + 0.8 * cell if grading.planner == "navfn" else 1 + grading.multiplier * cell / 252
    return each[0] / each[1]


@pytest.mark.parametrize(
    ("planner", "cheapest", "dearest", "held"),
    [
        ("navfn", 1, 3, (1, 3)),
        ("navfn", 0.5, 2, (0.5, 2)),
        ("navfn", 1, 9.5, (1, 5)),
        ("navfn", 0.2, 5, (5**-0.5, 5**0.5)),
        ("smac", 1, 9.5, (1, 9.5)),
        ("smac", 0.5, 8, (0.5, 8)),
    ],
)
def test_the_planner_charges_what_was_taught_as_far_as_it_can(planner, cheapest, dearest, held):
    grading = Grading.of(planner, np.repeat([cheapest, 1.0, dearest], 100))
    for cost, wanted in zip((cheapest, dearest), held, strict=True):
        assert charge(grading, cost) == pytest.approx(wanted, rel=0.04)
        assert grading.held(cost) == pytest.approx(charge(grading, cost), rel=0.02)


@given(st.sampled_from(["navfn", "smac"]), st.floats(1e-3, 1), st.floats(1, 1e3))
def test_dearer_floor_never_gets_less_and_nothing_is_lethal(planner, cheapest, dearest):
    values = Grading(planner, cheapest, dearest).values(np.geomspace(1e-3, 1e3, 200))
    assert values[0] == 0 and values[-1] == 99 and (np.diff(values) >= 0).all()


def test_a_lane_is_kept_and_a_direction_is_not():
    along = np.cos(Roadmap.of(HALL, 0.27).headings)
    lane, one_way, area, noise = 0.5 ** (along**2), 4.0**along, 6 + 0 * along, 1.1 + 0 * along
    assert undirected(np.array([lane, one_way, area, noise])) == pytest.approx([0.5, 1, 6, 1])


def test_unknown_space_stays_unknown():
    roadmap, pixels = Roadmap.of(HALL, 0.27), 100 * HALL.walls.astype(np.int8)
    pixels[:30, :33] = UNKNOWN
    values = np.where(roadmap.points[:, 0] > 6, 50, 0).astype(np.int8)
    mask = laid_on(OccupancyMap(pixels, 0.05, (0, 0, 0)), 1.0, roadmap, values)
    assert ((mask.values == UNKNOWN) == (pixels == UNKNOWN)).all()
    assert mask.at(np.array([[5.9, 1], [6.1, 1]])).tolist() == [0, 50]


def test_only_a_clear_area_to_avoid_is_raised():
    costs = np.array([0.7, 1.0, 1.5, 2.5, 4.0, 15.0])
    assert firmed(costs, 4.0).tolist() == [0.7, 1.0, 1.5, 10.0, 10.0, 15.0]
    assert firmed(costs[:3], 1.5).tolist() == [0.7, 1.0, 1.5]
