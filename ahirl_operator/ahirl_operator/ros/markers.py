"""The node that RViz talks to. It alone reads `clicked_point`, so a point makes one label."""

import math
import time
from functools import partial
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
from ahirl_core.world import World
from ahirl_msgs import msg
from ahirl_operator import drawing, gestures, layout, rviz
from ahirl_operator.actions import Action, offered
from ahirl_operator.ros import controls
from ahirl_operator.ros.marker_server import MarkerServer
from ahirl_operator.ros.scenery import RULES, SCENE, WALLS, Scenery
from ahirl_operator.ros.stopwatch import Stopwatch
from ahirl_operator.ros.viewer import Viewer
from ahirl_operator.shapes import Form, Shape, circle

MAP_WAIT = 8.0  # s for which RViz's start waits for a map to aim its camera at
UPDATE_GAP = 0.25  # s: RViz can skip no update, and reads one for each frame that it draws
SAME_MOMENT = 1.0  # s within which a refusal is taken to be that of one of RViz's tools
SLOP = 3  # pixels
WHOLE_FLOOR = "whole floor"
_HINTS = {
    "routes": "Or press U and click there. Drag its ends to try others, or right-click it.",
    "ring": "Click inside the ring, or press U and click anywhere. Right-click it for the menu.",
    "whole floor": "Right-click the map for the menu. M frees the camera, and I goes on.",
    "replay": "Right-click a button for the speed and the episodes.",
}


class MarkersNode(Viewer):
    """Serves any number of RViz windows, and with the `rviz` parameter opens one."""

    def __init__(self, **options: Any) -> None:
        super().__init__("markers", "rviz", **options)
        self._opens_rviz = bool(self.setting("rviz", False, "Open RViz with the shipped config"))
        self._window: rviz.Window | None = None
        self._began, self._has_pictures = time.monotonic(), False
        self._scenery, self._rules = Scenery(self, SCENE), Scenery(self, RULES)
        self._walls = self.advertise(WALLS)
        self._world: World | None = None  # whose walls were sent
        self._server = MarkerServer(self, self._controls, self._on_feedback)
        self._menu, self._stopwatch = controls.Menu(), Stopwatch(self, gestures.DOUBLE_CLICK)
        self._made: dict[str, tuple[object, InteractiveMarker]] = {}  # with what each is made of
        self._watchers, self._updated_at = 0, 0.0
        self._floor_chosen: bool | None = None
        self._offsets: dict[str, Point] = {}  # from what each client holds to its pointer
        self._buttons_down: dict[str, str] = {}  # by client
        self._tool_used, self._tool_used_at, self._refused_at = "", -math.inf, math.inf
        self._update_later = self.every(UPDATE_GAP, self._update_controls)
        self.listen(topics.CLICKED_POINT, self._on_point)
        self.listen(topics.GOAL_POSE, partial(self._on_tool, gestures.GOAL))
        self.listen(topics.INITIAL_POSE, partial(self._on_tool, gestures.START))
        if self._opens_rviz:
            self.listen(topics.ORIGINAL, lambda _: setattr(self, "_has_pictures", True))

    @property
    def watched(self) -> bool:
        """Whether an RViz subscribes."""
        return bool(self._server.clients) or self._scenery.watched

    def draw(self) -> None:
        """Update the markers."""
        scene, pixel = self.scene, layout.of(self.scene).pixel
        shapes, hint = drawing.shapes(scene), _HINTS["routes" if scene.live else "replay"]
        if self._whole_floor:
            hint = _HINTS["whole floor"]
        elif (centre := controls.reach_centre(scene)) is not None:
            ring, hint = circle(centre, controls.REACH, 48), _HINTS["ring"]
            shapes.append(Shape("reach", Form.LINE, ring, drawing.FADED, 2))
        if (task := scene.episode.task) and task.world is not self._world:
            self._world = task.world
            self._walls.publish(convert.to_walls(task.world))
        self._scenery.draw([*shapes, *layout.surroundings(scene, hint)], pixel)
        self._rules.draw([*drawing.rules(scene)], pixel)
        self._update_controls()

    def check(self) -> None:
        """Open RViz when its time has come, and notice when it is gone."""
        super().check()
        episode, trouble = self.scene.episode, ""
        known = episode.task and episode.progress
        if self._opens_rviz and (known or time.monotonic() - self._began > MAP_WAIT):
            self._opens_rviz = False
            config = rviz.fitted_config(
                episode.task.world if episode.task else None,
                heat=not self.scene.by_routes,
                pictures=self._has_pictures,
            )
            try:
                self._window = rviz.Window(self.get_namespace(), config)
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

    def on_notice(self, notice: msg.Notice, answered: Any) -> None:
        """Notice the refusal of 2D Goal Pose or 2D Pose Estimate, which has no id."""
        super().on_notice(notice, answered)
        if not notice.id and notice.refused:
            self._refused_at = time.monotonic()
            self._keep_refused_tool()

    @property
    def _whole_floor(self) -> bool:
        """Whether a click counts anywhere. While driving, every click is a far one."""
        chosen = (
            not self.scene.progress.teaching if self._floor_chosen is None else self._floor_chosen
        )
        return self.scene.live and (chosen or bool(self.scene.tool))

    def _update_controls(self) -> None:
        self._update_later.cancel()
        if time.monotonic() - self._updated_at < UPDATE_GAP:
            self._update_later.reset()
            return
        before, self._watchers = self._watchers, self._server.clients
        # A newcomer may have missed an update between its snapshot and its subscription.
        if self._watchers and self._server.update(whole=self._watchers > before):
            self._updated_at = time.monotonic()

    def _controls(self) -> list[InteractiveMarker]:
        if not self.gestures.dragging:  # a marker that is sent anew jumps from under the pointer
            scene, pixel, before = self.scene, layout.of(self.scene).pixel, self._made
            actions = [action._replace(enabled=True) for action in offered(scene)]
            if scene.live:
                actions.append(
                    Action(WHOLE_FLOOR, "Whole floor takes clicks", chosen=self._whole_floor)
                )
            self._made = {}
            for name, shapes in controls.targets(scene, whole_floor=self._whole_floor).items():
                if name in before and before[name][0] == (shapes, pixel, actions):
                    self._made[name] = before[name]
                else:
                    marker = controls.to_interactive(
                        name, shapes, pixel, self._menu.entries(actions)
                    )
                    self._made[name] = (shapes, pixel, actions), marker
        return [marker for _, marker in self._made.values()]

    def _on_tool(self, verb: str, _: object) -> None:
        self._tool_used, self._tool_used_at, self.scene.tool = verb, time.monotonic(), ""
        self._keep_refused_tool()

    def _keep_refused_tool(self) -> None:
        """After one use of a tool RViz goes back to Interact, where a retry would be a label."""
        if abs(self._tool_used_at - self._refused_at) < SAME_MOMENT:
            self.scene.tool, self._refused_at = self._tool_used, math.inf
        self.changed()

    def _on_point(self, message: PointStamped) -> None:
        self.changed()
        self.gestures.point(self._spot(message.header, message.point))

    def _on_feedback(self, feedback: Feedback) -> None:
        event, name, hand = feedback.event_type, feedback.marker_name, feedback.client_id
        held = name == self.gestures.holds(hand) and name in controls.DRAGGED
        if event == Feedback.KEEP_ALIVE or (event == Feedback.POSE_UPDATE and not held):
            return
        self.changed()
        now = self._stopwatch.read()
        if name not in controls.HEIGHTS:
            raise InputError(f"there is no marker {name!r:.40}")
        if event == Feedback.MENU_SELECT:
            self.gestures.cancel(hand)
            self._on_menu(feedback.menu_entry_id)
        elif name == controls.PANEL:
            self._on_button(feedback, now)
        elif event == Feedback.MOUSE_DOWN:
            self._on_press(feedback, now)
        elif event == Feedback.BUTTON_CLICK and name not in controls.DRAGGED:
            self.gestures.release(hand, self._cursor(feedback), time=now)
        elif held:
            (x, y), offset = (
                self._spot(feedback.header, feedback.pose.position),
                self._offsets[hand],
            )
            if event == Feedback.POSE_UPDATE:
                self.gestures.move(hand, (x + offset[0], y + offset[1]))
            elif event == Feedback.MOUSE_UP:
                self.gestures.release(hand, (x + offset[0], y + offset[1]), time=now)
                self._made.pop(name, None)  # sent anew, it goes back to its place

    def _on_press(self, feedback: Feedback, now: float) -> None:
        name, hand, cursor = feedback.marker_name, feedback.client_id, self._cursor(feedback)
        if name in controls.DRAGGED:
            x, y = self._spot(feedback.header, feedback.pose.position)
            if cursor is None and name != gestures.ROUTE:
                cursor = x, y
            if cursor:
                self._offsets[hand] = cursor[0] - x, cursor[1] - y
        handle = {controls.FLOOR: "", controls.TAGS: feedback.control_name}.get(name, name)
        if cursor:
            slop = SLOP * layout.of(self.scene).pixel
            self.gestures.press(hand, cursor, handle, slop=slop, time=now)

    def _on_button(self, feedback: Feedback, now: float) -> None:
        """Closing a menu sends a click with no press."""
        hand, name = feedback.client_id, feedback.control_name
        if feedback.event_type == Feedback.MOUSE_DOWN:
            self._buttons_down[hand] = name
        elif (
            feedback.event_type == Feedback.BUTTON_CLICK
            and self._buttons_down.pop(hand, "") == name
        ):
            self.gestures.choose(name, hand, time=now)

    def _on_menu(self, entry: int) -> None:
        if not (name := self._menu.name_of(entry)):
            raise InputError(f"{entry} is not a menu entry that can be chosen")
        if name == WHOLE_FLOOR:
            self._floor_chosen, self.scene.tool = not self._whole_floor, ""
        else:
            self.gestures.choose(name)

    def _cursor(self, feedback: Feedback) -> Point | None:
        valid = feedback.mouse_point_valid
        return self._spot(feedback.header, feedback.mouse_point) if valid else None

    def _spot(self, header: Header, point: PointMessage) -> Point:
        try:
            return convert.point_of(header, point)
        except InputError as error:
            self.scene.tell(f"ignored: {error}", "bad")
            raise


def main() -> None:
    """Run the node."""
    run(MarkersNode)


if __name__ == "__main__":
    main()
