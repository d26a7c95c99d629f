"""Sending clicks and commands so that none is lost."""

import uuid
from typing import Any

from ahirl_msgs import msg
from ahirl_sim.ros import topics
from ahirl_sim.ros.node import GraphNode

RESEND = 0.25  # s


class Outbox:
    """Sends each message again until the policy node answers it. That node acts on it once."""

    def __init__(self, node: GraphNode) -> None:
        self.waiting: dict[str, Any] = {}
        self._publishers = {
            msg.Click: node.advertise(topics.CLICK),
            msg.Command: node.advertise(topics.COMMAND),
        }
        node.listen(topics.NOTICE, self._on_notice)
        node.every(RESEND, self._resend)

    def send(self, message: msg.Click | msg.Command) -> None:
        """Give a message its id, and send it."""
        message.id = uuid.uuid4().hex
        self.waiting[message.id] = message
        self._publishers[type(message)].publish(message)

    def _on_notice(self, notice: msg.Notice) -> None:
        self.waiting.pop(notice.id, None)

    def _resend(self) -> None:
        for message in self.waiting.values():
            self._publishers[type(message)].publish(message)
