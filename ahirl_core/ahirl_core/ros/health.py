"""Which nodes the run is waiting for."""

from collections import Counter
from collections.abc import Iterable

from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus
from rclpy.node import Node

from ahirl_core.ros import topics
from ahirl_core.ros.node import GraphNode

# A node is there while something publishes its part.
_PARTS = {
    "simulator": topics.STATE,
    "controller": topics.TORQUES,
    "policy": topics.STATUS,
    "selector": topics.START,
    "operator": topics.CLICK,
    "autoencoder": topics.EMBEDDING,
}
DRIVING = ("simulator", "controller", "policy")
TEACHING = (*DRIVING, "selector", "operator")
AUTOENCODER = "autoencoder"  # needed by policies that see
RECORDER = "recorder"  # publishes nothing, and is known by how its name begins
PATIENCE = 5  # s before the log names a missing node


def missing(node: Node, names: Iterable[str]) -> list[str]:
    """Return those of the named nodes that are not in the graph."""
    return [name for name in names if not _is_there(node, name)]


def _is_there(node: Node, name: str) -> bool:
    if name != RECORDER:
        return bool(node.count_publishers(_PARTS[name].name))
    listeners = node.get_subscriptions_info_by_topic(node.resolve_topic_name(topics.HISTORY.name))
    return any(each.node_name.startswith(RECORDER) for each in listeners)


def report(node: GraphNode, names: Iterable[str]) -> None:
    """Publish on `diagnostics` each second whether the named nodes are there."""
    publisher = node.advertise(topics.DIAGNOSTICS)
    seconds_gone: Counter[str] = Counter()

    def publish() -> None:
        absent = missing(node, names)
        for name in names:
            seconds_gone[name] = seconds_gone[name] + 1 if name in absent else 0
            if seconds_gone[name] == PATIENCE:
                node.get_logger().warning(f"waiting for the {name} node")
        array = DiagnosticArray()
        array.header.stamp = node.get_clock().now().to_msg()
        array.status = [
            DiagnosticStatus(
                name=f"ahirl: {name}",
                hardware_id=node.get_namespace(),
                level=DiagnosticStatus.ERROR if name in absent else DiagnosticStatus.OK,
                message=f"the {name} node is {'missing' if name in absent else 'running'}",
            )
            for name in names
        ]
        publisher.publish(array)

    node.every(1.0, publish)
