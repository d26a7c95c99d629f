"""A plain rclpy node with which a test watches and drives a graph."""

import rclpy
from rclpy.executors import SingleThreadedExecutor
from rclpy.signals import SignalHandlerOptions

from support.processes import wait_until


class Probe:
    def __init__(self, namespace=""):
        self._context = rclpy.Context()
        rclpy.init(args=[], context=self._context, signal_handler_options=SignalHandlerOptions.NO)
        self.node = rclpy.create_node("probe", context=self._context, namespace=namespace)
        self._executor = SingleThreadedExecutor(context=self._context)
        self._executor.add_node(self.node)
        self._publishers = {}

    def watch(self, topic):
        """Return a list that grows with the topic's messages while the probe waits."""
        received = []
        self.node.create_subscription(topic.type, topic.name, received.append, topic.qos)
        return received

    def wait(self, condition, what="the condition"):
        return wait_until(condition, what, lambda: self._executor.spin_once(timeout_sec=0.02))

    def linger(self, seconds):
        """Give something that must not happen the time to."""
        self._executor.spin_until_future_complete(rclpy.Future(), timeout_sec=seconds)

    def publish(self, topic, message):
        if topic.name not in self._publishers:
            publisher = self.node.create_publisher(topic.type, topic.name, topic.qos)
            self.wait(publisher.get_subscription_count, f"a subscriber to {topic.name}")
            self.linger(0.3)  # the subscriber matches a moment after the publisher
            self._publishers[topic.name] = publisher
        self._publishers[topic.name].publish(message)

    def call(self, kind, name, **fields):
        client = self.node.create_client(kind, name)
        self.wait(client.service_is_ready, name)
        future = client.call_async(kind.Request(**fields))
        self.wait(future.done, f"an answer from {name}")
        self.node.destroy_client(client)
        return future.result()

    def close(self):
        self._executor.shutdown()
        self.node.destroy_node()
        self._context.try_shutdown()
