"""The server's side of RViz's interactive marker protocol.

Upstream's Python server is not among the ROS wheels, and it loses clicks: its feedback queue
holds one message, and it drops a new client's feedback while simulation time stands still.
"""

import time
from collections.abc import Callable

from rclpy.qos import QoSProfile
from visualization_msgs.msg import (
    InteractiveMarker,
    InteractiveMarkerFeedback,
    InteractiveMarkerUpdate,
)
from visualization_msgs.srv import GetInteractiveMarkers

from ahirl_core.ros.node import GraphNode
from ahirl_core.ros.topics import Topic

NAMESPACE = "ahirl_markers"
SNAPSHOT = f"{NAMESPACE}/get_interactive_markers"
UPDATE = Topic(f"{NAMESPACE}/update", InteractiveMarkerUpdate, QoSProfile(depth=100))
FEEDBACK = Topic(f"{NAMESPACE}/feedback", InteractiveMarkerFeedback, QoSProfile(depth=1000))


class MarkerServer:
    """Sends whole markers only, since a pose for a marker that RViz lacks crashes it."""

    def __init__(
        self,
        node: GraphNode,
        markers: Callable[[], list[InteractiveMarker]],
        on_feedback: Callable[[InteractiveMarkerFeedback], None],
    ) -> None:
        """`markers` returns those to show now, and the same object for one that is unchanged."""
        self._markers = markers
        self._shown: dict[str, InteractiveMarker] = {}
        # A client that outlives this node then sees a gap, and asks for a new snapshot.
        self._sequence = time.time_ns() // 1000
        self._updates = node.advertise(UPDATE)
        node.listen(FEEDBACK, on_feedback)
        node.create_service(GetInteractiveMarkers, SNAPSHOT, self._on_snapshot)

    @property
    def clients(self) -> int:
        """How many are listening."""
        return int(self._updates.get_subscription_count())

    def update(self, *, whole: bool = False) -> bool:
        """Send what has changed, or with `whole` every marker. Tell whether anything was sent."""
        before, self._shown = self._shown, {marker.name: marker for marker in self._markers()}
        changed = [
            each for name, each in self._shown.items() if whole or before.get(name) is not each
        ]
        erased = sorted(before.keys() - self._shown.keys())
        if changed or erased:
            self._sequence += 1
            update = InteractiveMarkerUpdate(
                seq_num=self._sequence,
                type=InteractiveMarkerUpdate.UPDATE,
                markers=changed,
                erases=erased,
            )
            self._updates.publish(update)
        return bool(changed or erased)

    def _on_snapshot(self, *_: object) -> GetInteractiveMarkers.Response:
        self.update()
        return GetInteractiveMarkers.Response(
            sequence_number=self._sequence, markers=list(self._shown.values())
        )
