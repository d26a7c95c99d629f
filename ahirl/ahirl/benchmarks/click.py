"""How soon a click shows: in the ant's subgoal, and in the policy.

`ahirl teach` runs in another process. A scripted operator clicks its floor marker over DDS, and
subscribes to what RViz does.
"""

import math
import subprocess
import tempfile
import time
from pathlib import Path
from typing import Any

import numpy as np
from rcl_interfaces.srv import ListParameters
from std_msgs.msg import Header
from visualization_msgs.msg import InteractiveMarkerFeedback as Feedback

from ahirl.benchmarks import stacks
from ahirl.benchmarks.warehouse_maps import write_shelves
from ahirl_core.packing import unpack_world
from ahirl_core.ros import convert, topics
from ahirl_core.ros.node import GraphNode, spin
from ahirl_core.worlds import Worlds
from ahirl_high_level.run import Run
from ahirl_msgs import msg
from ahirl_operator.gestures import DOUBLE_CLICK
from ahirl_operator.ros import controls
from ahirl_operator.ros.marker_server import FEEDBACK, UPDATE
from ahirl_operator.ros.scenery import SCENE
from ahirl_operator.scripted import ScriptedOperator

CLICKS = 20
UNNOTICED = 50.0  # ms
SPEED = 4
THINKING = DOUBLE_CLICK + 0.1  # s before each click
PING = 0.02  # s between service calls to the display
PATIENCE = 60.0  # s without a click, after which the stack is taken to be stuck


def measure(world: str | None = None, clicks: int = CLICKS) -> dict[str, Any]:
    """Time clicks on `rooms`, and on `world` or else on a warehouse and on ten times one."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        if world:
            Worlds(world)  # refuses a wrong one now
        worlds = dict.fromkeys(["rooms", *([world] if world else map(str, write_shelves(folder)))])
        figures = {
            Path(each).stem: _time_clicks(each, folder / f"run{number}", clicks)
            for number, each in enumerate(worlds)
        }
    ours = max(each["subgoal_p95_ms"] for each in figures.values())
    return {
        "ours": ours,
        "peer": UNNOTICED,
        "ratio": UNNOTICED / ours,
        "unit": "ms from a click to its subgoal, 95th percentile, on the slowest world; the aim",
        "worlds": figures,
    }


def _time_clicks(world: str, run: Path, clicks: int) -> dict[str, float]:
    namespace, rows = stacks.namespace_for(run), list[list[float]]()
    flags = {"ask": "unsure", "port": 0, "speed": SPEED}
    command = stacks.teach_command(run, world=world, namespace=namespace, **flags)
    with stacks.running([command], run) as (stack,):
        if not spin([lambda: _Clicker(rows, clicks, stack, namespace=namespace)]):
            raise KeyboardInterrupt
    if len(rows) < clicks:
        raise stacks.stopped(run)
    with Run.read(run) as taught:
        stored_at = np.array([label.time for label in taught.store.labels()])
    clicked_at, *seconds = np.transpose(rows)
    subgoal, policy, display = 1000 * np.array(seconds)
    figures = {
        "taken_median_ms": 1000 * np.median(stored_at[:clicks] - clicked_at),
        "subgoal_median_ms": np.median(subgoal),
        "subgoal_p95_ms": np.percentile(subgoal, 95),
        "policy_median_ms": np.median(policy),
        "policy_longest_ms": policy.max(),
        "display_longest_gap_ms": display.max(),
    }
    return {"clicks": len(stored_at)} | {
        name: round(float(value), 1) for name, value in figures.items()
    }


class _Clicker(GraphNode):
    """Adds a row for each click: when it was made, and then three spans of seconds.

    They are the time to its subgoal, the time to the heat map of the refitted policy, and the
    longest in between for which the node that draws the scene answered no service call.
    """

    def __init__(
        self, rows: list[list[float]], clicks: int, stack: subprocess.Popen[bytes], **options: Any
    ) -> None:
        super().__init__("clicker", **options)
        self._rows, self._clicks, self._stack = rows, clicks, stack
        self._operator = ScriptedOperator("scripted", seed=0)
        self._episode: msg.Episode | None = None
        self._request: msg.Request | None = None
        self._asked_at = self._clicked_at = time.monotonic()
        self._subgoal, self._date = math.nan, 0.0
        self._answers: list[float] = []  # when they came since the click, while its fit is awaited
        self._display = self.create_client(ListParameters, "markers/list_parameters")
        self._feedback, self._commands = self.advertise(FEEDBACK), self.advertise(topics.COMMAND)
        self.listen(topics.EPISODE, lambda episode: setattr(self, "_episode", episode))
        self.listen(topics.REQUEST, self._on_request)
        self.listen(topics.SUBGOAL, self._on_subgoal)
        self.listen(topics.COST, self._on_cost)
        for topic in (SCENE, UPDATE, topics.ROUTE, topics.TF, topics.MAP):
            self.listen(topic, lambda _: None)
        self.every(0.05, self._click)
        self.every(PING, self._ping)

    def _on_request(self, request: msg.Request) -> None:
        self._request, self._asked_at = request if request.open else None, time.monotonic()

    def _click(self) -> None:
        request, episode, now = self._request, self._episode, time.monotonic()
        if self._stack.poll() is not None or now - self._clicked_at > PATIENCE:
            self.finished = True
        if not (request and episode and self._feedback.get_subscription_count()):
            return
        if now - self._asked_at < THINKING:
            return
        world, (_, number, step) = unpack_world(episode.world), convert.tick_of(request)
        goal, position = (convert.finite(each, "it") for each in (episode.goal, request.position))
        point = self._operator.click(world, goal, position, number, step, request.attempt)
        feedback = Feedback(
            header=Header(frame_id=convert.MAP_FRAME),
            marker_name=controls.FLOOR,
            event_type=Feedback.MOUSE_DOWN,
            mouse_point=convert.to_point(*point),
            mouse_point_valid=True,
        )
        self._feedback.publish(feedback)
        feedback.event_type, self._request = Feedback.BUTTON_CLICK, None
        self._clicked_at, self._subgoal = time.monotonic(), math.nan
        self._answers, self._date = [self._clicked_at], time.time()
        self._feedback.publish(feedback)

    def _on_subgoal(self, subgoal: msg.Subgoal) -> None:
        if self._answers and math.isnan(self._subgoal) and subgoal.by_operator:
            self._subgoal = time.monotonic() - self._clicked_at
        elif not (self._answers or subgoal.by_operator):  # no need to watch the ant walk alone
            skip = f"skip {subgoal.tick.episode}"
            self._commands.publish(msg.Command(id=skip, tick=subgoal.tick, verb=msg.Command.SKIP))

    def _ping(self) -> None:
        if answers := self._answers:
            call = self._display.call_async(ListParameters.Request())
            call.add_done_callback(lambda _: answers.append(time.monotonic()))

    def _on_cost(self, _: object) -> None:
        if self._answers and not math.isnan(self._subgoal):
            now = time.monotonic()
            gap = np.diff([*self._answers, now]).max()
            self._rows.append([self._date, self._subgoal, now - self._clicked_at, gap])
            self._answers, self.finished = [], len(self._rows) >= self._clicks
