"""A clock for RViz's events, which come with no time of their own."""

from ahirl_core.ros.node import GraphNode

TICK = 0.05  # s


class Stopwatch:
    """Counts the time in which a node was free to read, since a timer skips the ticks it misses.

    A click keeps a one-process stack busy, so by the wall clock the second half of a double click
    can be read too late to be one. rclpy's `EventsExecutor` can't pass on when a message was sent.
    """

    def __init__(self, node: GraphNode, longest: float) -> None:
        """It stops once more than `longest` seconds have been counted since the last reading."""
        self._longest, self._seconds, self._read_at = longest, 0.0, 0.0
        self._timer = node.every(TICK, self._tick)

    def read(self) -> float:
        """Return the seconds counted so far."""
        if self._timer.is_canceled():
            self._timer.reset()
        self._read_at = self._seconds
        return self._seconds

    def _tick(self) -> None:
        self._seconds += TICK
        if self._seconds > self._read_at + self._longest:
            self._timer.cancel()
