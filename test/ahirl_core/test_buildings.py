from itertools import combinations

import numpy as np
import pytest

from ahirl_core.buildings import same_building
from ahirl_core.map_files import load_world
from ahirl_core.world import World


def hall(origin):
    return World.from_grid(np.pad(np.zeros((20, 30)), 1, constant_values=1), 1.0, origin)


def test_halls_that_share_one_corner_or_none_are_not_one_building():
    assert same_building(hall((0, 0)), hall((0.1, 0.1)))
    assert not same_building(hall((0, 0)), hall((30.1, 20.1)))
    assert not same_building(hall((0, 0)), hall((100, 0)))


@pytest.fixture(scope="module")
def buildings(data):
    names = "depot", "hospital", "intel", "warehouse"
    return [load_world(data / "maps" / name / f"{name}.yaml") for name in names]


def test_real_buildings_are_told_apart(buildings):
    assert not any(same_building(*pair) for pair in combinations(buildings, 2))


def test_a_real_map_may_be_cropped_and_speckled(buildings):
    for world in buildings:
        walls = world.walls | (np.random.default_rng(0).random(world.walls.shape) < 1e-4)
        row, col = len(walls) // 5, 3
        corner = (*world.place(row, col), world.origin[2])
        assert same_building(world, World.from_grid(walls[row:, col:], world.cell, corner))
