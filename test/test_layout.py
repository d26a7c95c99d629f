"""Imports point one way, algorithms import no ROS, and package.xml tells the truth."""

import ast
import subprocess
import sys
import xml.etree.ElementTree as ET
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
ORDER = ["ahirl_msgs", "ahirl_core", "ahirl_sim", "ahirl_low_level", "ahirl_high_level"]
ORDER += ["ahirl_active", "ahirl_operator", "ahirl_nav2", "ahirl", "ahirl_launch"]


def is_ros(module):
    top = module.split(".")[0]
    return top.endswith(("_msgs", "_srvs", "_interfaces")) or top in (
        "rclpy",
        "launch",
        "launch_ros",
    )


def imports(package):
    folder = ROOT / package.replace("ahirl_launch", "launch")
    for file in folder.glob("*/**/*.py"):
        for node in ast.walk(ast.parse(file.read_text())):
            if isinstance(node, ast.Import | ast.ImportFrom):
                prefix = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
                yield from ((file.relative_to(folder), prefix + each.name) for each in node.names)


@pytest.mark.parametrize("package", ORDER[1:])
def test_imports_point_up_the_list_and_are_declared(package):
    used = {module.split(".")[0] for _, module in imports(package)} - {package}
    assert used & set(ORDER) <= set(ORDER[: ORDER.index(package)])
    manifest = ET.parse(ROOT / package.replace("ahirl_launch", "launch") / "package.xml")
    declared = {each.text for each in manifest.findall("exec_depend")}
    assert {name for name in used if is_ros(name) or name in ORDER} <= declared


@pytest.mark.parametrize("package", ORDER[1:-2])
def test_algorithms_import_no_ros(package):
    for file, module in imports(package):
        assert "ros" in file.parts or not (is_ros(module) or ".ros." in module), (file, module)


def test_every_package_has_its_place_in_the_list():
    names = {ET.parse(each).findtext("name") for each in ROOT.glob("*/package.xml")}
    assert names <= set(ORDER)


def test_the_core_and_the_planner_import_neither_mujoco_nor_torch():
    assert not {module.split(".")[0] for _, module in imports("ahirl_core")} & {"mujoco", "torch"}
    program = """
import sys
from ahirl_core.worlds import Worlds
from ahirl_high_level.policies import POLICIES
from ahirl_high_level.run import Run
from ahirl_sim.bodies import body_of
task = Worlds("rooms").task(0, 0, "teach")
POLICIES["planner"](0).plan(task.world, task.goal).route(task.robot.standing(task.start), None)
body_of(task.robot).skeleton.urdf()
print(*sys.modules)
"""
    modules = subprocess.check_output([sys.executable, "-c", program], text=True).split()
    assert "ahirl_high_level.planner.policy" in modules
    assert not {"mujoco", "torch"} & set(modules)
