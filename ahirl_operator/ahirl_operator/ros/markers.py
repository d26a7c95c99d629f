"""The node that RViz talks to. It alone reads `clicked_point`, so a point makes one label."""

import time
from typing import Any

from geometry_msgs.msg import Point as PointMessage
from geometry_msgs.msg import PointStamped
from std_msgs.msg import Header
from visualization_msgs.msg import InteractiveMarker
from visualization_msgs.msg import InteractiveMarkerFeedback as Feedback

from ahirl_core.arrays import Point
from ahirl_core.errors import InputError
from ahirl_core.ros import convert, topics
from ahirl_core.ros.node import run
from ahirl_operator import drawing, rviz
from ahirl_operator.captions import SPEEDS
from ahirl_operator.ros import controls
from ahirl_operator.ros.marker_server import MarkerServer
from ahirl_operator.ros.scenery import Scenery
from ahirl_operator.ros.viewer import Viewer

MAP_WAIT = 8.0  # s for which RViz's start waits for a map to aim its camera at
_VERBS = {"Accept": "accept", "Undo": "undo", "Skip episode": "skip", "Finish": "finish"}


class MarkersNode(Viewer):
    """Serves any number of RViz windows, and with the `rviz` parameter opens one."""

    def __init__(self, **options: Any) -> None:
        super().__init__("markers", "rviz", **options)
        self._opens_rviz = bool(self.setting("rviz", False, "Open RViz with the shipped config"))
        self._window: rviz.Window | None = None
        self._began = time.monotonic()
        self._proposal: InteractiveMarker | None = None
        self._watchers = 0
        self._scenery = Scenery(self)
        self._server = MarkerServer(self, self._controls, self._on_feedback)
        self.listen(topics.CLICKED_POINT, self._on_point)

    def draw(self) -> None:
        """Update the markers that someone subscribes to."""
        before, self._watchers = self._watchers, self._server.clients
        if self._watchers:
            # A newcomer may have missed an update between its snapshot and its subscription.
            self._server.update(whole=self._watchers > before)
        self._scenery.draw(self.scene)

    def check(self) -> None:
        """Open RViz when its time has come, and notice when it is gone."""
        super().check()
        task, trouble = self.scene.episode.task, ""
        if self._opens_rviz and (task or time.monotonic() - self._began > MAP_WAIT):
            self._opens_rviz = False
            try:
                self._window = rviz.Window(self.get_namespace(), task.world if task else None)
            except InputError as error:
                trouble = str(error)
        elif self._window and (trouble := self._window.ending()):
            self.close()
        if trouble:
            self.get_logger().warning(f"{trouble}; {rviz.advice(self.get_namespace())}")

    def close(self) -> None:
        """End the RViz that this node opened."""
        if self._window:
            self._window.close()
            self._window = None

    def _controls(self) -> list[InteractiveMarker]:
        scene, episode = self.scene, self.scene.episode
        if episode.task is None:
            return []
        world = episode.task.world
        if episode.request:
            self._proposal = controls.subgoal(world, episode.request.proposal, scene.paused)
        elif not self.gestures.dragging:  # erased in mid-drag, it would never be let go
            self._proposal = None
        modes = scene.progress.teaching, scene.paused
        markers = [controls.floor(world, *modes), self._proposal]
        still = episode.request or scene.paused or scene.progress.turn == "idle"
        if still and episode.qpos is not None:
            markers.append(controls.cover(tuple(episode.qpos.tolist()), *modes))
        return [marker for marker in markers if marker]

    def _on_point(self, message: PointStamped) -> None:
        self.changed()
        self.gestures.point(self._spot(message.header, message.point))

    def _on_feedback(self, feedback: Feedback) -> None:
        event, name = feedback.event_type, feedback.marker_name
        if event in (Feedback.KEEP_ALIVE, Feedback.POSE_UPDATE):
            return
        self.changed()
        if name not in (controls.FLOOR, controls.SUBGOAL, controls.COVER):
            raise InputError(f"there is no marker {name!r:.40}")
        hand = feedback.client_id, name
        if event == Feedback.MENU_SELECT:
            self.gestures.forget(hand)
            self._on_menu(feedback.menu_entry_id)
        elif event == Feedback.MOUSE_DOWN:
            on_proposal, cursor = name == controls.SUBGOAL, self._cursor(feedback)
            if cursor or on_proposal:
                self.gestures.press(hand, cursor, on_proposal=on_proposal)
        elif event == Feedback.BUTTON_CLICK and name != controls.SUBGOAL:
            self.gestures.release(hand, self._cursor(feedback))
        elif event == Feedback.MOUSE_UP and name == controls.SUBGOAL and self.gestures.holds(hand):
            self.gestures.drop(hand, self._spot(feedback.header, feedback.pose.position))
            controls.subgoal.cache_clear()  # sent anew, it goes back if the drop is refused

    def _on_menu(self, entry: int) -> None:
        title = controls.MENU[entry - 1] if 1 <= entry <= len(controls.MENU) else ""
        if title in _VERBS:
            self.gestures.choose(_VERBS[title])
        elif title in SPEEDS:
            self.set_speed(SPEEDS[title])
        elif title == "Pause":
            self.set_paused(not self.scene.paused)
        else:
            raise InputError(f"{entry} is not a menu entry that can be chosen")

    def _cursor(self, feedback: Feedback) -> Point | None:
        valid = feedback.mouse_point_valid
        return self._spot(feedback.header, feedback.mouse_point) if valid else None

    def _spot(self, header: Header, point: PointMessage) -> Point:
        try:
            x, y = convert.point_of(header, point)
        except InputError as error:
            self.scene.tell(f"ignored: {error}", refused=True)
            raise
        task = self.scene.episode.task
        return drawing.on_surface(task.world, x, y, point.z) if task else (x, y)


def main() -> None:
    """Run the node."""
    run(MarkersNode)


if __name__ == "__main__":
    main()
