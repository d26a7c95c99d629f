import numpy as np
import pytest

from ahirl_core.robots import ANT
from ahirl_core.world import World
from ahirl_operator import drawing
from ahirl_operator.scene import Choice, Progress, Scene, Task

WALLS, FLOORS = np.zeros((6, 10)), np.zeros((6, 10))
WALLS[2, 7], FLOORS[1:3, 2:5] = 1, 2
WORLD = World.from_grid(WALLS, origin=(5, -3, 0.7), floors=FLOORS, floor_names=["dry", "wet"])


@pytest.fixture
def scene():
    scene, tick = Scene(), ("run", 0, 0)
    start, goal = WORLD.to_map([(1, 1), (8, 5)]).tolist()
    scene.set_task(tick, Task(WORLD, (*start, 0.0), tuple(goal)))
    scene.set_progress(tick, Progress(turn="policy"))
    scene.episode.move(0, ANT.standing((*start, 0.0)))
    scene.episode.subgoal = tuple(goal)
    scene.episode.choice = Choice(np.array([start, goal]), np.array([1.0, 0.0]))
    return scene


def test_floor_types_lie_on_their_cells_of_a_turned_map(scene):
    corners = WORLD.to_grid(drawing.shapes(scene)["floor type 2"].points[:, :2])
    assert [*corners.min(axis=0), *corners.max(axis=0)] == pytest.approx([2, 1, 5, 3], abs=0.1)
    names = [name for name, _ in drawing.legend(scene)]
    assert "floor wet" in names
    assert "floor dry" not in names


def test_nothing_on_the_floor_can_swallow_a_click(scene):
    shapes = drawing.shapes(scene)
    assert len(shapes) == 6
    for shape in shapes.values():
        assert shape.points[:, 2].max() + shape.width / 2 < drawing.FLOOR_TOP


def test_a_slanted_ray_stops_at_a_wall_and_not_on_the_floor_behind():
    behind, clear = (np.append(WORLD.to_map(spot), 0) for spot in [(7.5, 3.2), (2.5, 3.2)])
    slant = np.append(WORLD.to_map((0, 1)) - WORLD.to_map((0, 0)), -1)
    assert WORLD.is_wall(drawing.under_ray(WORLD, behind - 9 * slant, slant))
    assert drawing.under_ray(WORLD, clear - 9 * slant, slant) == pytest.approx(clear[:2])
    assert drawing.under_ray(WORLD, clear - 9 * slant, -slant) is None


def test_a_point_on_the_face_of_a_wall_is_in_it():
    x, y = WORLD.to_map((7.5, 1.99))
    assert WORLD.is_wall(drawing.on_surface(WORLD, x, y, 0.3))
    assert drawing.on_surface(WORLD, x, y, drawing.FLOOR_TOP) == (x, y)
