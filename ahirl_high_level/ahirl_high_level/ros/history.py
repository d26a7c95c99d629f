"""Getting every label to a subscriber, however late it comes and however short its queue."""

import copy
from typing import Any

from rclpy.duration import Duration
from rclpy.serialization import serialize_message

from ahirl_core.errors import InputError
from ahirl_core.ros import topics
from ahirl_core.ros.node import GraphNode
from ahirl_msgs import msg

LOOK_PERIOD = 0.2  # s between looks for a new subscriber


class LabelPublisher:
    """Each label goes out on `label`, and all of them on `history` whenever a subscriber comes.

    Latching alone would not do: Fast DDS keeps 400 messages by default, and rosbag2 queues 10.
    """

    def __init__(self, node: GraphNode) -> None:
        self._node = node
        self._labels, self._history = node.advertise(topics.LABEL), node.advertise(topics.HISTORY)
        self._worlds: dict[bytes, tuple[int, msg.World]] = {}  # each with its place
        self._latest: dict[str, tuple[int, msg.Label]] = {}  # by id, with the place of its world
        self._subscribers: set[bytes] = set()
        self._sent = False  # whether the latched history is up to date
        node.every(LOOK_PERIOD, self._look)

    def publish(self, label: msg.Label) -> None:
        """Tell of a label that was stored, undone or redone."""
        self._labels.publish(label)
        world = len(self._worlds), label.world
        place, _ = self._worlds.setdefault(serialize_message(label.world), world)
        bare = copy.copy(label)
        bare.world = msg.World()
        self._latest[label.id], self._sent = (place, bare), False

    def hand_over(self) -> bool:
        """Send the whole history before the end, and tell whether each subscriber has it."""
        self._send()
        return bool(self._history.wait_for_all_acked(Duration()))

    def _look(self) -> None:
        # A recorder's two subscriptions come apart, and labels may be given in between.
        subscribers = {
            bytes(each.endpoint_gid)
            for publisher in (self._labels, self._history)
            for each in self._node.get_subscriptions_info_by_topic(publisher.topic_name)
        }
        if subscribers - self._subscribers:
            self._send()
        self._subscribers = subscribers

    def _send(self) -> None:
        if not self._sent and self._node.count_subscribers(self._history.topic_name):
            history = msg.History(
                worlds=[world for _, world in self._worlds.values()],
                labels=[label for _, label in self._latest.values()],
                places=[place for place, _ in self._latest.values()],
            )
            self._history.publish(history)
            self._sent = True


def labels_in(history: Any) -> list[Any]:
    """Return a history's label messages, each with its world put back."""
    places = list(history.places)
    if len(places) != len(history.labels) or max(places, default=-1) >= len(history.worlds):
        raise InputError("it lacks the world of a label")
    for label, place in zip(history.labels, places, strict=True):
        label.world = history.worlds[place]
    return list(history.labels)
