import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse import csr_matrix
from scipy.sparse.csgraph import dijkstra

from ahirl_core import polylines
from ahirl_core.kernels import DIRECTIONS, MOVES
from ahirl_core.roadmap import NoRouteError, Roadmap
from ahirl_core.robots import wheeled
from ahirl_core.tasks import Task
from ahirl_core.world import World

seeds = st.integers(0, 10**6)


def cluttered(seed, radius, columns=DIRECTIONS):
    rng = np.random.default_rng(seed)
    walls = (rng.random(rng.integers(4, 12, 2)) < 0.15).repeat(5, 0).repeat(5, 1)
    walls[:10, :10] = False
    roadmap = Roadmap(World.from_grid(walls, 0.1, rng.uniform(-3, 3, 3)), radius)
    cost = rng.lognormal(0, 1, (len(roadmap), columns)).astype(np.float32)
    ends = roadmap.points[rng.choice(np.flatnonzero(roadmap.open), 2)]
    return roadmap, cost, *map(tuple, ends.tolist())


def scipys(roadmap, cost, root, inward):
    node, way = np.nonzero(np.isfinite(roadmap.graph.lengths))
    other, cost = node + MOVES[way] @ (1, roadmap.shape[1]), cost * np.ones(DIRECTIONS)
    paid = roadmap.graph.lengths[node, way] * (cost[node, way] + cost[other, way]) / 2
    graph = csr_matrix((paid, (node, other)), (len(roadmap),) * 2)
    return dijkstra(graph.T if inward else graph, indices=roadmap.entry(root))


@given(seeds, st.sampled_from([0, 0.27]), st.sampled_from([1, DIRECTIONS]), st.booleans())
def test_the_search_agrees_with_scipys(seed, radius, columns, inward):
    roadmap, cost, root, end = cluttered(seed, radius, columns)
    expected = scipys(roadmap, cost, root, inward)
    assert roadmap.search(cost, root, inward=inward).totals == pytest.approx(expected, rel=1e-5)
    early = roadmap.search(cost, root, inward=inward, until=end)
    assert early.total(end) == pytest.approx(expected[roadmap.entry(end)], rel=1e-5)


def test_the_search_stops_when_it_has_its_answer():
    roadmap = Roadmap(World.from_grid(np.zeros((50, 50))), 0.27)
    found = roadmap.search(np.ones(len(roadmap)), (25, 25), until=(28, 25))
    assert np.isfinite(found.totals).mean() < 0.01


@given(seeds)
def test_a_route_joins_its_ends_and_keeps_its_distance(seed):
    roadmap, cost, start, goal = cluttered(seed, 0.27)
    if np.isinf(roadmap.search(cost, goal).total(start)):
        with pytest.raises(NoRouteError, match="unreachable"):
            roadmap.route(cost, start, goal)
        return
    route = roadmap.route(cost, start, goal)
    assert route[[0, -1]].tolist() == [list(start), list(goal)]
    assert min(map(roadmap.world.clearance_at, polylines.resample(route, 0.02))) > 0.24
    assert roadmap.crossings(route)[1].sum() == pytest.approx(polylines.length(route), rel=1e-4)


def test_routes_are_straight_on_open_floor_and_round_at_corners():
    walls = np.zeros((20, 20))
    walls[:10, 10:] = 1
    roadmap = Roadmap(World.from_grid(walls), 0.27)
    cost = wheeled().wall_cost(roadmap.clearance)
    straight = roadmap.route(cost, (2, 12), (12, 15))
    assert polylines.length(straight) < 1.002 * np.hypot(10, 3)
    steps = np.diff(roadmap.route(cost, (9, 2), (18, 11)), axis=0) @ (1, 1j)
    assert np.degrees(np.abs(np.angle(steps[1:] / steps[:-1]))).max() < 15


def test_a_cost_holds_in_its_own_direction_only():
    roadmap = Roadmap(World.from_grid(np.zeros((10, 20))), 0.27)
    against = (np.abs(roadmap.points[:, 1:] - 5) < 2) & (np.cos(roadmap.headings) < -0.1)
    cost = np.where(against, 8.0, 1.0)
    assert np.ptp(roadmap.route(cost, (2, 5), (18, 5))[:, 1]) < 0.2
    assert np.ptp(roadmap.route(cost, (18, 5), (2, 5))[:, 1]) > 1.9


@pytest.mark.parametrize("offset", range(5))
@pytest.mark.parametrize(("pixels", "is_open"), [(12, True), (8, False)])
def test_a_door_is_as_wide_as_the_map_has_it(offset, pixels, is_open):
    walls = np.zeros((80, 160), bool)
    walls[:, 80:82] = True
    walls[30 + offset : 30 + offset + pixels] = False
    arguments = World.from_grid(walls, 0.05), (1, 1, 0), (7, 3), wheeled()
    if is_open:
        assert Task.between(*arguments).step_limit == 500
    else:
        with pytest.raises(NoRouteError):
            Task.between(*arguments)


def test_walls_that_touch_at_a_corner_leave_no_gap():
    world = World.from_grid(np.eye(2)[::-1], cell=4.0)
    with pytest.raises(NoRouteError):
        Task.between(world, (2, 2, 0), (6, 6), wheeled(0.05))
