"""Real rviz2, with real mouse events. These need a sourced colcon workspace."""

import os
import re
import shutil
import signal
import subprocess
from pathlib import Path

import numpy as np
import pytest
from PIL import ImageGrab
from support.desk import Desk
from support.lessons import stored_labels
from support.processes import is_alive, wait_until
from support.warehouse import WAREHOUSE, teach_the_warehouse
from support.watching import Run

from ahirl_core.ros import convert
from ahirl_operator import layout
from ahirl_operator.actions import offered
from ahirl_operator.gestures import DOUBLE_CLICK
from ahirl_operator.scripted import ScriptedOperator

pytest.importorskip("ahirl_launch", reason="the colcon workspace is not sourced")
if absent := [tool for tool in ("rviz2", "Xvfb", "xdotool") if not shutil.which(tool)]:
    pytest.skip(f"{absent[0]} is not on PATH", allow_module_level=True)

BACKGROUND = (32, 36, 44)
TOOLBAR = {"2D Goal Pose": 275, "2D Pose Estimate": 405, "Publish Point": 535}


@pytest.fixture
def display(processes, monkeypatch):
    screen = "-screen", 0, "1280x860x24"
    server = processes.start("Xvfb", "-displayfd", 1, *screen, "-nolisten", "tcp")
    number = wait_until(lambda: re.search(r"^\d+$", server.output, re.MULTILINE), "Xvfb")[0]
    monkeypatch.setenv("DISPLAY", f":{number}")


class Window:
    """Finds the map by what is on the screen."""

    def __init__(self, probe, world):
        self._probe, self._places = probe, layout.around(world)
        probe.wait(lambda: len(self.pixels(BACKGROUND)) > 1000, "the window")
        view = self.pixels(BACKGROUND)
        self._middle = (view.min(axis=0) + view.max(axis=0) + 1) / 2
        probe.wait(lambda: self.bare() < 0.7 * np.ptp(view, axis=0).prod(), "the map")

    def bare(self):
        """Count the pixels on which nothing is drawn."""
        return len(self.pixels(BACKGROUND))

    def screen(self):
        return ImageGrab.grab(xdisplay=os.environ["DISPLAY"]).convert("RGB")

    def pixels(self, colour):
        self._probe.linger(0.2)
        screen = np.asarray(self.screen(), int)
        return np.argwhere((np.abs(screen - colour) <= 1).all(axis=2))[:, ::-1]

    def do(self, *words):
        subprocess.run(["xdotool", *map(str, words)], check=True)
        self._probe.linger(0.3)

    def take(self, tool):
        self.do("mousemove", TOOLBAR[tool], 42, "click", 1)

    def move(self, point):
        offset = np.subtract(point, self._places.centre) * (1, -1) / self._places.pixel
        x, y = (self._middle + offset).astype(int)
        self.do("mousemove", x + 1, y)  # RViz picks what is under the pointer as it moves
        self.do("mousemove", x, y)

    def click(self, point, *options):
        self.move(point)
        self.do("click", *options, 1)

    def drag(self, start, end):
        self.move(start)
        self.do("mousedown", 1)
        self.move(end)
        self.do("mouseup", 1)

    def push(self, action):
        """Click a button of the route panel."""
        names = [each.name for each in offered(Desk().show_route().scene) if not each.group]
        self.click(self._places.cells[names.index(action)])

    def choose_first(self, point):
        self.move(point)
        self.do("click", 3)
        self.do("mousemove_relative", 30, 12)
        self.do("click", 1)


def rviz_processes(stack):
    found = []
    for path in Path("/proc").glob("[0-9]*/comm"):
        try:
            if path.read_text() == "rviz2\n" and os.getpgid(int(path.parent.name)) == stack.pid:
                found.append(int(path.parent.name))
        except OSError:
            continue
    return found


def test_an_episode_is_taught_with_the_mouse(display, processes, probe, tmp_path):
    launch = "ros2", "launch", "ahirl_launch", "teach.launch.py"
    stack, run = processes.start(*launch, "run:=run", "ask:=always", "speed:=5"), Run(probe)
    request, operator = run.request(), ScriptedOperator("scripted", seed=0)
    window = Window(probe, run.world)

    def good_spot(request):
        goal, position = (tuple(each) for each in (run.episodes[-1].goal, request.position))
        return operator.aim(run.world, goal, position, 2.5)

    def next_request():
        request = run.request()
        probe.linger(DOUBLE_CLICK)
        return request

    window.take("Publish Point")
    window.click((8.5, 0.5))
    probe.wait(lambda: any("in a wall" in notice.text for notice in run.notices), "a refusal")
    window.drag(run.spot(request.position, avoid=[request.proposal], distance=2), (8.5, 0.5))
    assert not run.labels

    window.click(request.position)  # on the ant
    assert run.label(1).point == pytest.approx(request.position, abs=0.1)
    request = next_request()
    window.drag(request.proposal, spot := run.spot(request.position, avoid=[request.proposal]))
    assert run.label(2).point == pytest.approx(spot, abs=0.1)
    request = next_request()
    window.click(spot := run.spot(request.position, avoid=[request.proposal]), "--repeat", 2)
    assert run.label(3).point == pytest.approx(spot, abs=0.1)
    request = next_request()
    window.choose_first(request.position)
    assert (run.label(4).kind, *run.label(4).point) == ("accepted", *request.proposal)

    while convert.tick_of(request := next_request())[1] == 0:
        count = len(run.labels)
        window.click(good_spot(request))
        assert run.label(count + 1).tick == request.tick
    assert run.statuses[-1].recent_successes == 1

    window.take("2D Goal Pose")
    window.click(goal := run.spot(request.position, distance=2))
    probe.wait(lambda: np.allclose(run.episodes[-1].goal, goal, atol=0.1), "the goal")
    window.take("2D Pose Estimate")
    window.click(start := run.spot(goal, distance=2))
    probe.wait(lambda: np.allclose(run.episodes[-1].start[:2], start, atol=0.1), "the start")
    count, request = len(run.labels), next_request()
    window.take("Publish Point")
    window.click(spot := run.spot(request.position))
    assert run.label(count + 1).point == pytest.approx(spot, abs=0.1)

    count, bare = len(run.labels), window.bare()
    window.move(np.where(next_request().position < 8.5, 15, 2))  # outside the ring
    window.do("click", "--repeat", 3, 5)
    probe.wait(lambda: window.bare() > 1.2 * bare, "the wheel to zoom out")
    (pid,) = rviz_processes(stack)
    os.kill(pid, signal.SIGKILL)
    wait_until(lambda: "to open RViz" in stack.output)
    stack.interrupt()
    assert len(stored_labels(tmp_path / "run")) == count


def test_a_buildings_rules_are_taught_with_the_mouse(display, processes, probe, data, tmp_path):
    launch = "ros2", "launch", "ahirl_launch", "teach.launch.py", "run:=run", "robot:=wheeled"
    stack, run = processes.start(*launch, f"world:={data / WAREHOUSE}"), Run(probe)
    window = Window(probe, run.world)
    teach_the_warehouse(probe, run, window.drag, window.push)
    window.screen().save(tmp_path / "rviz.png")  # the manual's picture
    stack.interrupt()


def test_rviz_ends_with_a_killed_stack(display, processes):
    stack = processes.ahirl("teach", "run", "--operator", "rviz")
    (pid,) = wait_until(lambda: rviz_processes(stack), "rviz2")
    stack.kill()
    wait_until(lambda: not is_alive(pid), "rviz2 to end")
