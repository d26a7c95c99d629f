import re

import numpy as np
import yaml

from ahirl_core.ros import topics
from ahirl_core.world import World
from ahirl_operator import rviz
from ahirl_operator.ros.marker_server import NAMESPACE
from ahirl_operator.ros.scenery import SCENE


def test_the_config_names_only_our_topics_and_all_are_relative():
    ours = {each.name for each in vars(topics).values() if isinstance(each, topics.Topic)}
    text = rviz.CONFIG.read_text()
    named = set(re.findall(r"Topic: \{Value: ([^,}]+)", text))
    assert {"map", "cost", "uncertainty", "clicked_point"} <= named <= ours | {SCENE.name}
    assert f"Namespace: {NAMESPACE}\n" in text


def test_the_camera_takes_in_a_large_map_that_is_far_from_the_origin():
    world = World.from_grid(np.zeros((50, 30)), origin=(100, -400))
    view = yaml.safe_load(rviz.fitted_config(world))["Visualization Manager"]["Views"]["Current"]
    offsets = np.array([(100, -400), (130, -350)]) - (view["X"], view["Y"])
    assert (2 * np.abs(offsets) * view["Scale"] < rviz.VIEW_PIXELS).all()
    assert 50 * view["Scale"] > 0.7 * rviz.VIEW_PIXELS[1]
