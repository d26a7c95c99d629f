"""A client that follows RViz's side of the interactive marker protocol."""

from functools import partial

import numpy as np
from std_msgs.msg import Header
from visualization_msgs.msg import InteractiveMarkerFeedback as Feedback
from visualization_msgs.msg import InteractiveMarkerUpdate, Marker, MarkerArray
from visualization_msgs.srv import GetInteractiveMarkers

from ahirl_core.ros import convert
from ahirl_operator.ros.marker_server import FEEDBACK, SNAPSHOT, UPDATE
from ahirl_operator.ros.scenery import RULES, SCENE


class RvizClient:
    """Fails on whatever would crash or reset RViz."""

    def __init__(self, probe, name="/rviz"):
        self._probe, self._name = probe, name
        self.markers, self.scenery, self.rules = {}, {}, {}
        self._sequence, self._early = None, []
        self._subscriptions = [
            probe.node.create_subscription(UPDATE.type, UPDATE.name, self._on_update, 100),
            *(
                probe.node.create_subscription(
                    MarkerArray, topic.name, partial(_show, shown), topic.qos
                )
                for topic, shown in ((SCENE, self.scenery), (RULES, self.rules))
            ),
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
        return self.markers.get("floor")

    @property
    def handle(self):
        return self.markers.get("subgoal")

    @property
    def status(self):
        return " ".join(each.text for key, each in sorted(self.scenery.items()) if "status" in key)

    def reads(self, text):
        self._probe.wait(lambda: text in self.status, f"{text!r} in the status")

    def proposal(self):
        return _place(self._probe.wait(lambda: self.handle, "a proposal"))

    def line(self, name):
        """Return the points of a line that is drawn."""
        marker = self._probe.wait(lambda: self.scenery.get((name, 0)), f"the {name}")
        return _place(marker) + [(each.x, each.y) for each in marker.points]

    def press(self, point):
        self.send(self.floor, Feedback.POSE_UPDATE, Feedback.MOUSE_DOWN, cursor=point)

    def release(self, point):
        events = Feedback.BUTTON_CLICK, Feedback.POSE_UPDATE, Feedback.MOUSE_UP
        self.send(self.floor, *events, cursor=point)

    def click(self, point):
        self.press(point)
        self.release(point)

    def hold(self, name, start, end):
        """Drag a marker from one point toward another, and return what lets it go."""
        marker = self._probe.wait(lambda: self.markers.get(name), f"the marker {name}")
        home = _place(marker)
        self.send(marker, Feedback.POSE_UPDATE, Feedback.MOUSE_DOWN, cursor=start, pose=home)
        for pose in np.linspace(home, home + end - start, 5):
            self.send(marker, Feedback.POSE_UPDATE, pose=pose)
        return partial(
            self.send, marker, Feedback.POSE_UPDATE, Feedback.MOUSE_UP, cursor=end, pose=pose
        )

    def drag(self, point):
        self.hold("subgoal", self.proposal(), point)()

    def push(self, name, control):
        """Click one control of a marker."""
        marker, events = self.markers[name], (Feedback.MOUSE_DOWN, Feedback.BUTTON_CLICK)
        assert control in [each.name for each in marker.controls]
        self.send(marker, *events, Feedback.MOUSE_UP, cursor=_place(marker), control=control)

    def choose(self, title):
        def find():
            return next((each for each in self.floor.menu_entries if each.title == title), None)

        entry = self._probe.wait(find, f"{title} in the menu")
        self.send(self.floor, Feedback.MENU_SELECT, menu_entry_id=entry.id)

    def send(self, marker, *events, cursor=None, pose=(0, 0), frame="map", control="", **fields):
        for event in events:
            feedback = Feedback(
                header=Header(frame_id=frame),
                client_id=self._name,
                marker_name=marker.name,
                control_name=control or marker.controls[0].name,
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


def _show(shown, array):
    assert len({(each.ns, each.id) for each in array.markers}) == len(array.markers)
    assert array.markers[0].action == Marker.DELETEALL  # so that any message may be skipped
    assert all(marker.text.isascii() for marker in array.markers)
    shown.clear()
    shown.update({(marker.ns, marker.id): marker for marker in array.markers[1:]})


def _place(marker):
    return np.array([marker.pose.position.x, marker.pose.position.y])
