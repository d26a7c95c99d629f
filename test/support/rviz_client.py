"""A client that follows RViz's side of the interactive marker protocol."""

import numpy as np
from std_msgs.msg import Header
from visualization_msgs.msg import InteractiveMarkerControl as Control
from visualization_msgs.msg import InteractiveMarkerFeedback as Feedback
from visualization_msgs.msg import InteractiveMarkerUpdate, Marker
from visualization_msgs.srv import GetInteractiveMarkers

from ahirl_core.ros import convert
from ahirl_operator.ros.marker_server import FEEDBACK, SNAPSHOT, UPDATE
from ahirl_operator.ros.scenery import SCENE


class RvizClient:
    """Fails on whatever would crash or reset RViz."""

    def __init__(self, probe, name="/rviz"):
        self._probe, self._name = probe, name
        self.markers, self.scenery = {}, {}
        self._sequence, self._early = None, []
        self._subscriptions = [
            probe.node.create_subscription(UPDATE.type, UPDATE.name, self._on_update, 100),
            probe.node.create_subscription(SCENE.type, SCENE.name, self._on_scenery, 100),
        ]
        probe.wait(self._subscriptions[0].get_publisher_count, "the marker server")
        probe.publish(FEEDBACK, Feedback(client_id=name))
        snapshot = probe.call(GetInteractiveMarkers, SNAPSHOT)
        self._take(snapshot.markers)
        for update in self._early:
            if update.seq_num > snapshot.sequence_number:
                self._apply(update)
        self._snapshot, self._early = snapshot.sequence_number, None
        probe.wait(lambda: self.floor, "the floor")

    @property
    def floor(self):
        return self._find(Control.BUTTON)

    @property
    def handle(self):
        return self._find(Control.MOVE_PLANE)

    @property
    def status(self):
        return " ".join(each.text for key, each in sorted(self.scenery.items()) if "status" in key)

    def reads(self, text):
        self._probe.wait(lambda: text in self.status, f"{text!r} in the status")

    def proposal(self):
        position = self._probe.wait(lambda: self.handle, "a proposal").pose.position
        return np.array([position.x, position.y])

    def press(self, point):
        self.send(self.floor, Feedback.POSE_UPDATE, Feedback.MOUSE_DOWN, cursor=point)

    def release(self, point):
        events = Feedback.BUTTON_CLICK, Feedback.POSE_UPDATE, Feedback.MOUSE_UP
        self.send(self.floor, *events, cursor=point)

    def click(self, point):
        self.press(point)
        self.release(point)

    def drag(self, point):
        start, handle = self.proposal(), self.handle
        self.send(handle, Feedback.POSE_UPDATE, Feedback.MOUSE_DOWN, cursor=start, pose=start)
        for place in np.linspace(start, point, 20):
            self.send(handle, Feedback.POSE_UPDATE, pose=place)
        self.send(handle, Feedback.POSE_UPDATE, Feedback.MOUSE_UP, cursor=point, pose=point)

    def choose(self, title):
        (entry,) = (each for each in self.floor.menu_entries if each.title == title)
        self.send(self.floor, Feedback.MENU_SELECT, menu_entry_id=entry.id)

    def send(self, marker, *events, cursor=None, pose=(0, 0), frame="map", **fields):
        for event in events:
            feedback = Feedback(
                header=Header(frame_id=frame),
                client_id=self._name,
                marker_name=marker.name,
                control_name=marker.controls[0].name,
                event_type=event,
                pose=convert.to_pose(*pose),
                mouse_point=convert.to_point(*((0, 0) if cursor is None else cursor), 0.05),
                mouse_point_valid=cursor is not None,
                **fields,
            )
            self._probe.publish(FEEDBACK, feedback)

    def close(self):
        for subscription in self._subscriptions:
            self._probe.node.destroy_subscription(subscription)

    def _find(self, mode):
        found = (
            each for each in self.markers.values() if each.controls[0].interaction_mode == mode
        )
        return next(found, None)

    def _on_update(self, update):
        if self._early is not None:
            self._early.append(update)
        elif update.seq_num > self._snapshot:
            self._apply(update)

    def _apply(self, update):
        assert update.type == InteractiveMarkerUpdate.UPDATE
        assert self._sequence in (None, update.seq_num - 1)
        assert all(pose.name in self.markers for pose in update.poses)
        self._sequence = update.seq_num
        self._take(update.markers)
        for name in update.erases:
            self.markers.pop(name, None)

    def _take(self, markers):
        for marker in markers:
            assert marker.controls
            assert marker.header == Header(frame_id="map")
            self.markers[marker.name] = marker

    def _on_scenery(self, array):
        assert len({(each.ns, each.id) for each in array.markers}) == len(array.markers)
        for marker in array.markers:
            assert marker.text.isascii()
            self.scenery[marker.ns, marker.id] = marker
            if marker.action == Marker.DELETE:
                del self.scenery[marker.ns, marker.id]
