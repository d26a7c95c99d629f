"""Which nodes the run is waiting for."""

from collections.abc import Iterable

from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus
from rclpy.node import Node

from ahirl_sim.ros import topics
from ahirl_sim.ros.node import GraphNode

# A node is there while something publishes its part.
_PARTS = {
    "simulator": topics.STATE,
    "controller": topics.TORQUES,
    "policy": topics.STATUS,
    "selector": topics.START,
    "operator": topics.CLICK,
}
DRIVING = ("simulator", "controller", "policy")
TEACHING = tuple(_PARTS)


def missing(node: Node, names: Iterable[str]) -> list[str]:
    """Return those of the named nodes that are not in the graph."""
    return [name for name in names if not node.count_publishers(_PARTS[name].name)]


def report(node: GraphNode, names: Iterable[str]) -> None:
    """Publish on `diagnostics` each second whether the named nodes are there."""
    publisher = node.advertise(topics.DIAGNOSTICS)

    def publish() -> None:
        absent = missing(node, names)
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
