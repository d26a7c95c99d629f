"""What the viewers' nodes share: the scene comes in, and the operator's wishes go out."""

import math
import time
from typing import Any

from diagnostic_msgs.msg import DiagnosticArray
from rcl_interfaces.srv import SetParameters
from rclpy.client import Client
from rclpy.parameter import Parameter
from std_srvs.srv import SetBool

from ahirl_core.ros import convert, health, topics
from ahirl_core.ros.node import GraphNode
from ahirl_msgs import msg
from ahirl_operator.gestures import Click, Command, Gestures
from ahirl_operator.ros.feed import feed
from ahirl_operator.ros.outbox import Outbox
from ahirl_operator.scene import Scene

FRAME = 1 / 30  # s between drawings, at least
REST = 8  # times as long as a drawing took, so that watching slows a run little
CHECK = 0.5  # s between looks at the graph
PATIENCE = 30.0  # s for which a click is sent again; the policy node restarts well within it
REPLAY_PATIENCE = 1.0


class Viewer(GraphNode):
    """A subclass draws the scene, and hands what the operator does to `gestures`."""

    def __init__(self, name: str, operator_name: str, **options: Any) -> None:
        super().__init__(name, **options)
        self.scene = Scene()
        self.gestures = Gestures(self.scene, self._send)
        self._operator_name = operator_name
        self._outbox = Outbox(self, self._on_notice)
        self._pause = self.create_client(SetBool, "simulator/pause")
        self._speed = self.create_client(SetParameters, "simulator/set_parameters")
        self._frame, self._frame_due, self._rested_at = self.every(FRAME, self._on_frame), True, 0.0
        self._others: set[str] = set()  # nodes that only some runs wait for
        self.listen(topics.DIAGNOSTICS, self._on_diagnostics)
        feed(self, self.scene, self.changed)
        self.every(CHECK, self.check)

    def draw(self) -> None:
        """Bring the display up to date, if anyone is watching."""
        raise NotImplementedError

    def changed(self) -> None:
        """Have the scene drawn soon."""
        if not self._frame_due:
            self._frame_due = True
            wait = max(1e-3, self._rested_at - time.monotonic())
            self._frame.timer_period_ns = math.ceil(wait * 1e9)
            self._frame.reset()

    def check(self) -> None:
        """See which nodes are there, and drop what has waited too long."""
        scene = self.scene
        self._look_for_stack()
        needed = health.TEACHING if scene.progress.teaching else health.DRIVING
        scene.missing = health.missing(self, [*needed, *sorted(self._others)]) if scene.live else []
        if self._outbox.give_up(PATIENCE if scene.live else REPLAY_PATIENCE):
            why = "the policy node did not answer" if scene.live else "a replay takes no clicks"
            scene.tell(f"ignored: {why}", refused=True)
        self.changed()

    def set_paused(self, paused: bool) -> None:
        """Stop the simulation, or let it go on."""
        self._call(self._pause, SetBool.Request(data=paused))

    def set_speed(self, speed: float) -> None:
        """Set how many times real time the simulation runs at; 0 is flat out."""
        parameter = Parameter("speed", value=float(speed)).to_parameter_msg()
        self._call(self._speed, SetParameters.Request(parameters=[parameter]))

    def _look_for_stack(self) -> None:
        """A bag publishes the same topics as a stack does, but under another node's name."""
        if not self.scene.live:
            ours = {(name, self.get_namespace()) for name in health.DRIVING}
            self.scene.live = not ours.isdisjoint(self.get_node_names_and_namespaces())

    def _call(self, client: Client, request: Any) -> None:
        if client.service_is_ready():
            client.call_async(request)
        else:
            self.scene.tell("ignored: there is no simulator node", refused=True)

    def _on_frame(self) -> None:
        self._frame.cancel()
        self._frame_due, began, work = False, time.monotonic(), time.thread_time()
        self._look_for_stack()
        self.draw()
        self._rested_at = began + min(max(FRAME, REST * (time.thread_time() - work)), CHECK)

    def _send(self, wish: Click | Command) -> None:
        tick = convert.to_tick(*wish.tick)
        if isinstance(wish, Command):
            message = msg.Command(tick=tick, verb=wish.verb, pose=convert.floats(wish.pose))
        else:
            message = msg.Click(tick=tick, kind=wish.kind.value, point=convert.floats(wish.point))
            message.operator_name = self._operator_name
        self._outbox.send(message)

    def _on_diagnostics(self, array: DiagnosticArray) -> None:
        reported = {status.name.removeprefix("ahirl: ") for status in array.status}
        self._others |= reported & {health.RECORDER, health.AUTOENCODER}

    def _on_notice(self, notice: msg.Notice, answered: Any) -> None:
        if not notice.text:
            return
        point = None
        if notice.refused and isinstance(answered, msg.Click):
            x, y = answered.point.tolist()
            point = (x, y) if max(abs(x), abs(y)) < 1e9 else None
        text = f"refused: {notice.text}" if notice.refused else notice.text
        self.scene.tell(text, refused=notice.refused, point=point)
        self.changed()
