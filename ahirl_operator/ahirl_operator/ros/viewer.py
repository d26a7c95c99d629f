"""What the viewers' nodes share: the scene comes in, and the operator's wishes go out."""

import math
import time
from typing import Any

from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus
from rcl_interfaces.srv import SetParameters
from rclpy.parameter import Parameter
from std_srvs.srv import SetBool

from ahirl_core.ros import convert, health, topics
from ahirl_core.ros.node import GraphNode
from ahirl_msgs import msg
from ahirl_operator.gestures import Click, Command, Control, Drag, Gestures, Wish
from ahirl_operator.ros.feed import feed, feed_overlays
from ahirl_operator.ros.outbox import Outbox
from ahirl_operator.scene import Scene

FRAME = 1 / 30  # s between drawings, at least
REST = 8  # times as long as a drawing took, so that watching slows a run little
CHECK = 0.5  # s between looks at the graph
PATIENCE = 30.0  # s for which a click is sent again; the policy node restarts well within it


class Viewer(GraphNode):
    """A subclass draws the scene, and hands what the operator does to `gestures`."""

    def __init__(self, name: str, operator_name: str, **options: Any) -> None:
        super().__init__(name, **options)
        self.scene = Scene()
        self.gestures = Gestures(self.scene, self.send)
        self._operator_name = operator_name
        self._outbox = Outbox(self, self.on_notice)
        self._wishes: dict[str, Click | Command] = {}  # those in the outbox, by id
        self._drags, self._player = (
            self.advertise(topics.DRAG),
            self.advertise(topics.PLAYBACK_COMMAND),
        )
        self._pause = self.create_client(SetBool, "simulator/pause")
        self._speed = self.create_client(SetParameters, "simulator/set_parameters")
        self._frame, self._frame_due, self._rested_at = self.every(FRAME, self._on_frame), True, 0.0
        self._was_watched = False
        self._absent: list[str] = []  # the nodes that the policy node says it lacks
        self.listen(topics.DIAGNOSTICS, self._on_diagnostics)
        feed(self, self.scene, self.changed)
        self.every(CHECK, self.check)

    @property
    def watched(self) -> bool:
        """Whether anyone is looking."""
        raise NotImplementedError

    def draw(self) -> None:
        """Bring the display up to date."""
        raise NotImplementedError

    def first_watched(self) -> None:
        """Subscribe to what costs the other nodes time."""
        feed_overlays(self, self.scene, self.changed)

    def changed(self) -> None:
        """Have the scene drawn soon, and what is being dragged at once."""
        hurry = self.scene.episode.held is not None
        if hurry or not self._frame_due:
            self._frame_due = True
            wait = 1e-3 if hurry else max(1e-3, self._rested_at - time.monotonic())
            self._frame.timer_period_ns = math.ceil(wait * 1e9)
            self._frame.reset()

    def check(self) -> None:
        """See which nodes are there, and drop what has waited too long."""
        scene = self.scene
        self._look_for_stack()
        scene.missing = (health.missing(self, ["policy"]) or self._absent) if scene.live else []
        if self._outbox.give_up(PATIENCE):
            self._wishes = {key: self._wishes[key] for key in self._outbox.waiting}
            scene.episode.let_go()
            scene.tell("ignored: the policy node did not answer", "bad")
        if scene.playback and scene.playback.state == msg.Playback.WAITING and self.watched:
            self.send(Control(msg.PlaybackCommand.PLAY))
        self.changed()

    def send(self, wish: Wish) -> None:
        """Pass a wish on to the node that can grant it."""
        if isinstance(wish, Control):
            self._control(wish)
            return
        tick = convert.to_tick(*wish.tick)
        if isinstance(wish, Drag):
            point = convert.floats(wish.point)
            self._drags.publish(msg.Preview(id=self.get_name(), tick=tick, point=point))
            return
        if isinstance(wish, Command):
            message = msg.Command(tick=tick, verb=wish.verb, pose=convert.floats(wish.pose))
            message.points = convert.sequence(wish.points)
        else:
            message = msg.Click(tick=tick, kind=wish.kind.value, point=convert.floats(wish.point))
        message.operator_name = self._operator_name
        self._outbox.send(message)
        self._wishes[message.id] = wish

    def on_notice(self, notice: msg.Notice, answered: Any) -> None:
        """Take the policy node's answer to a wish, ours or another's, or its news."""
        if answered:
            self.gestures.answered(self._wishes.pop(notice.id), refused=notice.refused)
        if notice.refused:
            self.scene.tell(f"refused: {notice.text}", "bad")
        elif notice.text:
            self.scene.tell(notice.text, notice.tone if notice.tone in ("good", "bad") else "plain")
        self.changed()

    def _control(self, wish: Control) -> None:
        if not self.scene.live:
            self._player.publish(msg.PlaybackCommand(verb=wish.verb, value=float(wish.value)))
        elif not (self._pause.service_is_ready() and self._speed.service_is_ready()):
            self.scene.tell("ignored: there is no simulator node", "bad")
        elif wish.verb == "speed":
            parameter = Parameter("speed", value=float(wish.value)).to_parameter_msg()
            self._speed.call_async(SetParameters.Request(parameters=[parameter]))
        else:
            self._pause.call_async(SetBool.Request(data=wish.verb == "pause"))

    def _look_for_stack(self) -> None:
        """A bag publishes the same topics as a stack does, but under another node's name."""
        if not self.scene.live:
            ours = {(name, self.get_namespace()) for name in health.DRIVING}
            self.scene.live = not ours.isdisjoint(self.get_node_names_and_namespaces())

    def _on_frame(self) -> None:
        self._frame.cancel()
        self._frame_due, began, work = False, time.monotonic(), time.thread_time()
        if self.watched:
            if not self._was_watched:
                self._was_watched = True
                self.first_watched()
            self._look_for_stack()
            self.draw()
        self._rested_at = began + min(max(FRAME, REST * (time.thread_time() - work)), CHECK)

    def _on_diagnostics(self, array: DiagnosticArray) -> None:
        if ours := [status for status in array.status if status.name.startswith("ahirl: ")]:
            failed = (status for status in ours if status.level == DiagnosticStatus.ERROR)
            self._absent = [status.name.removeprefix("ahirl: ") for status in failed]
