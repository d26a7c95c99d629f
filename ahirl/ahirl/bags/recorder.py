"""The recorder node, for where `ros2 bag record` is not installed."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from ahirl.bags import catalog
from ahirl.bags.writing import BagWriter, new_folder
from ahirl_core.errors import StorageError, describe
from ahirl_core.ros import health
from ahirl_core.ros.node import GraphNode, run

FLUSH = 0.1  # s
BACKLOG = 1000  # messages of a topic that may wait to be written


class Recorder(GraphNode):
    """Each start makes a new bag, which gets all of the run's labels from the latched topic."""

    def __init__(self, **options: Any) -> None:
        super().__init__(health.RECORDER, **options)
        self._folder = Path(self.setting("bags", "bags", "The folder in which the bag is made"))
        names = self.setting("topics", list(catalog.RECORDED), "The topics to record")
        self._topics = {self.resolve_topic_name(name): catalog.RECORDED[name] for name in names}
        self._store(self._open)
        for name, topic in self._topics.items():
            write = self.guarded(partial(self._store, self._bag.write, name))
            self.create_subscription(topic.type, name, write, topic.queued(BACKLOG), raw=True)
        self.every(FLUSH, lambda: self._store(self._bag.flush))
        self.every(1.0, lambda: self._store(self._bag.describe))

    def close(self) -> None:
        """Write what has come and is not handled yet, and end the bag."""
        if self.failure:
            return
        for subscription in self.subscriptions:
            if subscription.topic_name in self._topics:
                with subscription.handle:
                    while taken := subscription.handle.take_message(subscription.msg_type, True):
                        subscription.callback(taken[0])
        self._store(self._bag.close)
        self.get_logger().info(f"recorded {self._folder}")

    def _open(self) -> None:
        self._folder = new_folder(self._folder)
        self._bag = BagWriter(self._folder, self._topics)

    def _store(self, write: Callable[..., None], *arguments: Any) -> None:
        try:
            write(*arguments)
        except OSError as error:
            raise StorageError(f"{self._folder}: {describe(error)}") from None


def main() -> None:
    """Run the node."""
    run(Recorder)


if __name__ == "__main__":
    main()
