import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
from support.desk import AISLE, Desk

from ahirl_core.robots import ANT, wheeled
from ahirl_core.world import World
from ahirl_high_level.learned import Learned
from ahirl_operator import drawing
from ahirl_operator.scene import Task
from ahirl_operator.shapes import Form, arrowheads, arrows_along, thinned


def points(scene, name, form=None):
    shapes = [*drawing.shapes(scene), *drawing.rules(scene)]
    return np.vstack([s.points for s in shapes if s.name == name and form in (None, s.form)])


def test_floor_types_lie_on_their_cells_of_a_turned_map():
    floors = np.zeros((6, 10))
    floors[1:3, 2:5] = 2
    world = World.from_grid(
        0 * floors, origin=(5, -3, 0.7), floors=floors, floor_names=["dry", "wet"]
    )
    scene = Desk().begin(task=Task(world, ANT, (6.0, 0.0, 0.0), (8.0, 3.0))).scene
    corners = world.to_grid(points(scene, "floor type 2"))
    assert [*corners.min(axis=0), *corners.max(axis=0)] == pytest.approx([2, 1, 5, 3], abs=0.15)
    names = [name for name, _ in drawing.legend(scene)]
    assert "floor wet" in names
    assert "floor dry" not in names


@pytest.mark.parametrize("robot", [ANT, wheeled(), wheeled(0.6)])
def test_any_robot_is_drawn_at_its_size_even_before_a_state_of_it_comes(robot):
    desk = Desk()
    desk.begin(task=Task(World.from_grid(np.zeros((9, 9))), robot, (4.0, 5.0, 1.0), (8.0, 8.0)))
    desk.scene.episode.move(0, np.ones(11))
    reach = np.linalg.norm(points(desk.scene, "robot") - (4, 5), axis=1).max()
    assert 0.6 * robot.radius < reach < 1.5 * robot.radius


def test_a_scan_lies_where_the_robot_was_when_it_took_it():
    scene = Desk().begin().scene
    scene.episode.move(0, ANT.standing((3.0, 3.0, np.pi / 2)), stamp=1)
    scene.episode.move(1, ANT.standing((4.0, 3.0, 0.0)), stamp=2)
    scene.scan, scene.scan_stamp = np.array([(2.0, 0.0), (0.0, 1.0)]), 1
    assert points(scene, "scan") == pytest.approx(np.array([(3, 5), (2, 3)]))


def test_arrows_point_the_way_and_a_selected_area_shows_its_labels():
    scene = Desk().show_route().scene
    tip, *tail = arrowheads(points(scene, "arrows"), 1.0)
    assert tip[0] > max(corner[0] for corner in tail)
    tip, *tail = arrowheads(points(scene, "route", Form.ARROWS), 1.0)[:3]
    assert tip.sum() > max(corner.sum() for corner in tail)
    scene.selected = AISLE.id
    assert points(scene, "labels") == pytest.approx(AISLE.label_points)


@pytest.mark.parametrize("line", [[(1, 1), (1, 1)], [(0, 0), (0, 0), (3, 0), (3, 0)]])
def test_a_route_may_repeat_its_points(line):
    heads = arrowheads(arrows_along(np.array(line, float), 1.0), 0.2)
    assert len(heads) == 3 * (line[-1][0] - line[0][0])
    assert heads[::3, 1] == pytest.approx(0)


def test_the_view_leaves_out_unmapped_space():
    walls = np.ones((100, 200))
    walls[10:30, 100:150] = 0
    centre, size = drawing.bounds(World.from_grid(walls, cell=0.1))
    assert [*centre, *size] == pytest.approx(
        [12.5, 2, 5 + 2 * drawing.BORDER, 2 + 2 * drawing.BORDER]
    )


def test_the_viewers_import_neither_mujoco_nor_torch():
    code = "import sys, ahirl_operator.ros.markers, ahirl_operator.ros.page; print(*sys.modules)"
    modules = subprocess.run([sys.executable, "-c", code], capture_output=True, check=True).stdout
    assert not {b"mujoco", b"torch"} & set(modules.split())


def test_crowded_arrows_are_thinned_and_a_lane_keeps_both_ways():
    lane = np.array([(x, 0, yaw) for yaw in (0, 3) for x in range(7)], float)
    assert thinned(lane, 2.5).tolist() == [[x, 0, yaw] for yaw in (0, 3) for x in (0, 3, 6)]


def test_the_numbers_of_two_areas_never_hide_each_other():
    scene = Desk().show_route().scene
    scene.learned = Learned((AISLE, replace(AISLE, id="other")))
    one, other = (each.points for each in drawing.handles(scene) if "select" in each.name)
    pixel = drawing.bounds(scene.episode.task.world)[1].max() / drawing.VIEW_PIXELS
    assert np.linalg.norm(one - other) > drawing.TAG * pixel
