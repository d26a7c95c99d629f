"""Noticing a real base that could obey `cmd_vel`. Its odometry shows it."""

import time

from ahirl_core.errors import InputError
from ahirl_core.ros import topics
from ahirl_core.ros.node import GraphNode

SIMULATOR = "simulator"
UNNAMED = "_NODE_NAME_UNKNOWN_"  # a node that was only just discovered, or was killed
HEARD_WITHIN = 2.0  # s after this node starts, by which those that were there first are discovered
ENDPOINTS_WITHIN = 1.0  # s after a node's first endpoint, by which DDS has told of the others
NAME_WITHIN = 3.5  # s more for its name, which may have to wait for a heartbeat


class RealBases:
    """Ask before each twist. DDS tells of a node piece by piece, so a new listener means a wait."""

    def __init__(self, node: GraphNode) -> None:
        self._node, self._listeners = node, 0
        self._all_heard_at = time.monotonic() + HEARD_WITHIN
        self._odom = node.resolve_topic_name(topics.ODOM.name)

    def refusal(self) -> InputError | None:
        """Return why no twist may be sent, if there is a reason."""
        self._await_discovery()
        if not (others := self._odometers() - {SIMULATOR, UNNAMED}):
            return None
        return InputError(
            f"the node {min(others)!r} publishes {self._odom}, and "
            "our cmd_vel could drive its robot; name another --namespace"
        )

    def _await_discovery(self) -> None:
        if (early := self._all_heard_at - time.monotonic()) > 0:
            time.sleep(early)
        before, self._listeners = self._listeners, self._node.count_subscribers(topics.CMD_VEL.name)
        if self._listeners <= before:
            return
        cmd_vel = self._node.resolve_topic_name(topics.CMD_VEL.name)
        listeners = self._node.get_subscriptions_info_by_topic(cmd_vel)
        if any(each.node_name != SIMULATOR for each in listeners):
            time.sleep(ENDPOINTS_WITHIN)
            deadline = time.monotonic() + NAME_WITHIN
            while UNNAMED in self._odometers() and time.monotonic() < deadline:
                time.sleep(0.05)

    def _odometers(self) -> set[str]:
        return {each.node_name for each in self._node.get_publishers_info_by_topic(self._odom)}
