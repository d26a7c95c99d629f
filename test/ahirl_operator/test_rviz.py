import re

import numpy as np
import pytest
import yaml
from matplotlib.path import Path
from support.desk import AISLE, TASK, Desk
from support.processes import wait_until

from ahirl_core.ros import topics
from ahirl_core.world import World
from ahirl_high_level.ros.overlays import HEAT_HEIGHT
from ahirl_operator import drawing, layout, rviz
from ahirl_operator.actions import offered
from ahirl_operator.ros import controls
from ahirl_operator.ros.marker_server import NAMESPACE
from ahirl_operator.ros.scenery import RULES, SCENE, WALLS, heights


def displays(config):
    return yaml.safe_load(config)["Visualization Manager"]["Displays"]


def test_the_config_names_only_our_topics_and_all_are_relative():
    ours = {each.name for each in vars(topics).values() if isinstance(each, topics.Topic)}
    text = rviz.CONFIG.read_text()
    named = set(re.findall(r"Topic: \{Value: ([^,}]+)", text))
    assert (
        {"walls", "cost", "uncertainty", "clicked_point"}
        <= named
        <= ours | {SCENE.name, RULES.name, WALLS.name}
    )
    assert f"Namespace: {NAMESPACE}\n" in text


def test_no_display_can_fall_behind_and_pictures_open_only_if_there_are_some():
    usual, seeing = (displays(rviz.fitted_config(None, pictures=each)) for each in (False, True))
    assert not any("Image" in display["Class"] for display in usual)
    assert len(seeing) == len(usual) + 2
    assert all(display["Topic"]["Depth"] == 1 for display in seeing if "Topic" in display)


@pytest.mark.parametrize("size", [(30, 50), (30, 15), (17, 17), (150, 20)])
def test_a_map_fills_the_view_and_the_panel_lies_beside_it(size):
    world = World.from_grid(np.zeros(size[::-1]), origin=(100, -400))
    view = yaml.safe_load(rviz.fitted_config(world))["Visualization Manager"]["Views"]["Current"]
    places = layout.around(world)
    shown = np.vstack([world.to_map([(0, 0), size]), places.cells, places.status])
    assert (2 * np.abs(shown - (view["X"], view["Y"])) * view["Scale"] < layout.VIEW).all()
    assert (np.multiply(size, view["Scale"]) / layout.VIEW).max() > 0.8
    assert not world.contains(shown[2:]).any()


def test_nothing_that_is_drawn_can_swallow_a_click_or_hide_under_the_heat():
    scene = Desk().show_route().scene
    shapes = [*drawing.shapes(scene), *drawing.rules(scene), *layout.surroundings(scene, "")]
    assert (
        HEAT_HEIGHT < min(heights(shapes)) < max(heights(shapes)) < controls.HEIGHTS["floor"] - 0.01
    )


def takes_the_pointer(scene, point, **options):
    (floor,) = controls.targets(scene, **options)[controls.FLOOR]
    return any(Path(each).contains_point(point) for each in floor.points.reshape(-1, 3, 2))


def test_the_wheel_has_the_floor_that_clicks_do_not_need():
    near, far = np.add(TASK.start[:2], (2.1, 2.0)), (8.1, 8.0)
    steps, routes = Desk().begin().scene, Desk().show_route().scene
    assert takes_the_pointer(steps, near, whole_floor=False)
    assert not takes_the_pointer(steps, far, whole_floor=False)
    assert not takes_the_pointer(routes, near, whole_floor=False)
    assert takes_the_pointer(routes, far, whole_floor=True)


def test_a_menu_entry_keeps_its_id_and_its_parent_comes_first():
    menu, desk = controls.Menu(), Desk().begin()
    before = {entry.title: entry.id for entry in menu.entries(offered(desk.scene))}
    entries = menu.entries(offered(desk.show_route().scene))
    assert all(before.get(entry.title, entry.id) == entry.id for entry in entries)
    assert menu.name_of(entries[-1].id) == f"select {AISLE.id}"
    for place, entry in enumerate(entries):
        assert entry.parent_id in (0, *(each.id for each in entries[:place]))


def test_a_failed_rviz_is_quoted(tmp_path, monkeypatch):
    program = tmp_path / "rviz2"
    program.write_text("#!/bin/sh\necho '[INFO] hello'; echo 'libOgre.so: not found' >&2; exit 127")
    program.chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setenv("DISPLAY", "none")
    window = rviz.Window("/", "")
    assert wait_until(window.ending) == "rviz2 ended with status 127 (libOgre.so: not found)"
    window.close()
