"""What every node shares: topics, timers, refusing bad input, and ending quietly."""

import signal
import sys
import time
import traceback
from collections.abc import Callable, Iterable
from contextlib import ExitStack
from typing import Any

import rclpy
from rcl_interfaces.msg import ParameterDescriptor
from rclpy.clock import Clock, ClockType
from rclpy.experimental import EventsExecutor
from rclpy.node import Node
from rclpy.publisher import Publisher
from rclpy.signals import SignalHandlerOptions
from rclpy.timer import Timer
from threadpoolctl import threadpool_limits

from ahirl_core.errors import EXIT_REFUSED, InputError, StorageError
from ahirl_core.ros import discovery, topics
from ahirl_core.ros.convert import Tick
from ahirl_core.ros.topics import Topic

BACKLOG = 20  # lockstep messages that may wait, so that a stray one displaces no real one
LATE_STEPS = 5  # into an episode, for which the last one's messages may still come


class GraphNode(Node):
    """Callbacks run on one thread, and a node is closed before it is destroyed."""

    def __init__(self, name: str, **options: Any) -> None:
        super().__init__(name, **options)
        discovery.check_sockets(self.context.get_domain_id())
        self.finished = False  # ends the process
        self.failure: InputError | None = None  # why, if the node can't go on
        self._wall_clock = Clock(clock_type=ClockType.STEADY_TIME)
        self._quiet_until: dict[str, float] = {}  # by topic

    def setting(self, name: str, default: Any, description: str) -> Any:
        """Declare a parameter that is read once. With None as its default it may stay unset."""
        descriptor = ParameterDescriptor(
            description=description, read_only=True, dynamic_typing=True
        )
        return self.declare_parameter(name, default, descriptor).value

    def advertise(self, topic: Topic) -> Publisher:
        """Return a publisher."""
        return self.create_publisher(topic.type, topic.name, topic.qos)

    def listen(self, topic: Topic, callback: Callable[[Any], None]) -> None:
        """Subscribe. A message for which the callback raises `InputError` is logged and dropped."""

        def receive(message: Any) -> None:
            try:
                callback(message)
            except StorageError:
                raise
            except InputError as error:
                self.get_logger().error(f"refused a message on {topic.name}: {error}")
            except Exception:  # a latched message would end this node again at each restart
                self.get_logger().error(f"failed on {topic.name}: {traceback.format_exc()}")

        qos = topic.queued(BACKLOG) if topic in topics.LOCKSTEP else topic.qos
        self.create_subscription(topic.type, topic.name, self.guarded(receive), qos)

    def note_stale(self, topic: Topic, tick: Tick, now: Tick) -> None:
        """Say why a message is dropped. One that is only a moment late is no cause for a word."""
        near = tick[0] == now[0] and -(now[2] <= LATE_STEPS) <= tick[1] - now[1] <= 1
        if now[0] and not near and time.monotonic() >= self._quiet_until.get(topic.name, 0):
            self._quiet_until[topic.name] = time.monotonic() + 1
            self.get_logger().warning(
                f"ignored a message on {topic.name}: it is for episode {tick[1]} of run "
                f"{tick[0]!r}, and this is episode {now[1]} of {now[0]!r}"
            )

    def every(self, seconds: float, callback: Callable[[], None]) -> Timer:
        """Return a timer on wall time, which runs on while the simulation waits."""
        call = self.guarded(callback)  # Kilted hands a `TimerInfo` to whatever can take one
        return self.create_timer(seconds, lambda: call(), clock=self._wall_clock)

    def soon(self, callback: Callable[..., None], *arguments: Any) -> None:
        """Have the node's own thread make a call. Any thread may ask."""
        if executor := self.executor:
            executor.create_task(self.guarded(callback), *arguments)

    def guarded(self, callback: Callable[..., None]) -> Callable[..., None]:
        """Have an `InputError` end the process in one line. The executor would print a stack."""

        def call(*arguments: Any) -> None:
            try:
                if not self.failure:
                    callback(*arguments)
            except InputError as error:
                self.failure, self.finished = error, True

        return call

    def close(self) -> None:
        """Finish the work under way, and release what the node holds."""


def spin(makers: Iterable[Callable[[], GraphNode]], arguments: list[str] | None = None) -> bool:
    """Run nodes on one executor. Return true if one finished, and false after a signal."""
    discovery.confine()
    threadpool_limits(1)  # the matrices are small, and idle BLAS threads spin
    signals: list[int] = []
    # All are closed before any is destroyed, so that a recorder still gets the last messages.
    with ExitStack() as stack, ExitStack() as closing:
        for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
            earlier = signal.signal(number, lambda received, _: signals.append(received))
            stack.callback(signal.signal, number, earlier)
        rclpy.init(args=arguments or [], signal_handler_options=SignalHandlerOptions.NO)
        stack.callback(rclpy.try_shutdown)
        executor, nodes = EventsExecutor(), []
        for make in makers:
            nodes.append(node := make())
            stack.callback(node.destroy_node)
            closing.callback(node.close)
            executor.add_node(node)
        closing.callback(executor.shutdown)
        while not signals and not any(node.finished for node in nodes):
            executor.spin_once(timeout_sec=0.2)
        for node in nodes:
            if node.failure:
                raise node.failure
        return not signals


def run(*makers: Callable[[], GraphNode]) -> None:
    """Be the `main` of a process that holds one node at a time, each once the last has finished."""
    try:
        for make in makers:
            if not spin([make], sys.argv):
                break
    except InputError as error:
        print(f"error: {error}", file=sys.stderr)
        sys.exit(EXIT_REFUSED)
    except KeyboardInterrupt:
        pass
    # Ctrl-C reaches a launched node twice, and the second may find it on its way out.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
