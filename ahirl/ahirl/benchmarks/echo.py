"""A bare rclpy round trip: a number goes out on one topic and comes back on another."""

import time
from functools import partial
from pathlib import Path
from typing import Any

from std_msgs.msg import Int64

from ahirl.benchmarks import stacks
from ahirl.member import Member
from ahirl_core.ros.node import GraphNode, run, spin


def round_trips(folder: Path, apart: bool, seconds: float) -> float:
    """Return their rate, on the executor and the transport that the graph uses."""
    namespace, times = stacks.namespace_for(folder), list[float]()
    makers: list[Any] = [partial(_Caller, times, seconds, namespace=namespace)]
    makers += [] if apart else [partial(Echo, namespace=namespace)]
    with stacks.running([Member(f"{__name__}:Echo").command(namespace)] * apart, folder):
        if not spin(makers):
            raise KeyboardInterrupt
    return (len(times) - 1) / (times[-1] - times[0])


class Echo(GraphNode):
    """Sends each number back."""

    def __init__(self, **options: Any) -> None:
        super().__init__("echo", **options)
        self.create_subscription(Int64, "out", self.create_publisher(Int64, "back", 1).publish, 1)


class _Caller(GraphNode):
    def __init__(self, times: list[float], seconds: float, **options: Any) -> None:
        super().__init__("caller", **options)
        self._times, self._seconds = times, seconds
        self._out = self.create_publisher(Int64, "out", 1)
        self.create_subscription(Int64, "back", self._on_back, 1)
        self.every(0.1, self._call)  # until the echo is there

    def _call(self) -> None:
        self._out.publish(Int64(data=len(self._times)))

    def _on_back(self, number: Int64) -> None:
        if number.data == len(self._times):
            self._times.append(time.perf_counter())
            self.finished = self._times[-1] - self._times[0] > self._seconds
            self._call()


if __name__ == "__main__":
    run(Echo)
