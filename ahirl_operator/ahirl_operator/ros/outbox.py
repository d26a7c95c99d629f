"""Sending clicks and commands so that none is lost."""

import time
import uuid
from collections.abc import Callable
from typing import Any

from ahirl_core.ros import topics
from ahirl_core.ros.node import GraphNode
from ahirl_msgs import msg

RESEND = 0.25  # s


class Outbox:
    """Sends each message again until the policy node answers it. That node acts on it once."""

    def __init__(
        self, node: GraphNode, on_notice: Callable[[msg.Notice, Any], None] | None = None
    ) -> None:
        """`on_notice` gets each notice, with the message of ours that it answers or else None."""
        self.waiting: dict[str, Any] = {}
        self._sent_at: dict[str, float] = {}
        self._pass_on = on_notice
        self._publishers = {
            msg.Click: node.advertise(topics.CLICK),
            msg.Command: node.advertise(topics.COMMAND),
        }
        node.listen(topics.NOTICE, self._on_notice)
        node.every(RESEND, self._resend)

    def send(self, message: msg.Click | msg.Command) -> None:
        """Give a message its id, and send it."""
        message.id = uuid.uuid4().hex
        self.waiting[message.id], self._sent_at[message.id] = message, time.monotonic()
        self._publishers[type(message)].publish(message)

    def give_up(self, seconds: float) -> bool:
        """Drop the messages that had no answer for so long, and tell whether there were any."""
        overdue = [key for key, sent in self._sent_at.items() if time.monotonic() - sent > seconds]
        for key in overdue:
            del self.waiting[key], self._sent_at[key]
        return bool(overdue)

    def _on_notice(self, notice: msg.Notice) -> None:
        self._sent_at.pop(notice.id, None)
        answered = self.waiting.pop(notice.id, None)
        if self._pass_on:
            self._pass_on(notice, answered)

    def _resend(self) -> None:
        for message in self.waiting.values():
            self._publishers[type(message)].publish(message)
