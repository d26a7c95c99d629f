from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy import ndimage

from ahirl_core.errors import InputError
from ahirl_core.packing import pack_world, unpack_world
from ahirl_core.world import World

grids = arrays(bool, st.tuples(st.integers(1, 24), st.integers(1, 24)))
origins = st.tuples(*[st.floats(-9, 9)] * 3)


@given(grids, st.floats(0.02, 1.5), origins)
def test_no_wall_vanishes_at_any_resolution(walls, cell, origin):
    world = World.from_grid(walls, cell, origin)
    centres = world.to_map((np.argwhere(walls)[:, ::-1] + 0.5) * cell)
    assert all(world.is_wall(point) for point in centres.tolist())


@given(grids, origins)
def test_boxes_and_clearance_agree_on_where_walls_are(walls, origin):
    world = World.from_grid(walls, 0.25, origin)
    centres = world.to_grid(world.centres(np.arange(walls.size)))
    gaps = np.abs(centres[:, None] - world.boxes[:, :2]) - world.boxes[:, 2:]
    nearest = np.linalg.norm(np.maximum(gaps, 0), axis=2).min(axis=1)
    assert nearest == pytest.approx(world.clearance.ravel(), abs=1e-5)


@given(grids, origins)
def test_packing_loses_nothing(walls, origin):
    world = World.from_grid(walls, 0.5, origin, floors=~walls, floor_names=["wet"])
    assert unpack_world(SimpleNamespace(**pack_world(world))).id == world.id


@pytest.mark.parametrize(
    "arguments", [([1, 0],), ([[np.nan]],), ([[0]], 0), ([[0]], 1, (np.inf, 0))]
)
def test_a_bad_grid_is_refused(arguments):
    with pytest.raises(InputError):
        World.from_grid(*arguments)


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        ({"walls": [[0, 0], [0]]}, "not all of one length"),
        ({"floors": [[1]], "floor_names": "wet"}, "a list of names"),
        ({"floors": [[256]], "floor_names": ["wet"]}, "from 0 to 1"),
        ({"floors": [[0.5]], "floor_names": ["wet"]}, "whole numbers"),
        ({"walls": np.zeros((251, 250))}, "250 x 250 m"),
    ],
)
def test_a_wrong_grid_is_refused_with_its_cause(given, cause):
    with pytest.raises(InputError, match=cause):
        World.from_grid(**{"walls": [[0]]} | given)


@pytest.mark.parametrize(("side", "cell"), [(2100, 0.1), (610, 0.255), (3000, 0.05), (250, 1)])
def test_a_map_within_the_limit_is_taken_at_any_resolution(side, cell):
    world = World.from_grid(np.zeros((side, side), bool), cell)
    assert world.extent == pytest.approx(side * cell)


@given(grids, st.sampled_from([0.05, 0.25]))
def test_the_clearance_is_scipys_distance_transform(walls, cell):
    field = (world := World.from_grid(walls, cell)).fine_clearance
    parts = round(cell / world.lattice_step)
    fine = np.pad(walls.repeat(parts, axis=0).repeat(parts, axis=1), 1, constant_values=True)
    touching = fine[1:, 1:] | fine[1:, :-1] | fine[:-1, 1:] | fine[:-1, :-1]
    assert field == pytest.approx(ndimage.distance_transform_edt(~touching, cell / parts), rel=1e-6)
