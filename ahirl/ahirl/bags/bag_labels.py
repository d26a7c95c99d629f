"""What a bag says about a run."""

from collections.abc import Callable, Iterator
from functools import cache
from typing import Any

from ahirl.bags import catalog, upgrading
from ahirl.bags.reading import Bag, Channel, Entry
from ahirl_core.errors import InputError
from ahirl_core.ros import topics
from ahirl_core.ros.topics import Topic
from ahirl_high_level.labels import Label
from ahirl_high_level.ros.history import labels_in
from ahirl_high_level.ros.messages import label_of, revision_of
from ahirl_high_level.store import LabelRecord


@cache
def _upgrader(channel: Channel, kind: Any) -> Callable[[bytes], bytes] | None:
    is_ours = channel.definition and channel.type.startswith("ahirl_msgs/")
    return upgrading.upgrader(kind, channel.definition) if is_ours else None


def entries(bag: Bag, *wanted: Topic) -> Iterator[tuple[Topic, Entry]]:
    """Yield a bag's messages on some of our topics, in any namespace, as today's types."""
    names = {topic.name for topic in wanted}
    for entry in bag:
        topic = catalog.identify(entry.channel.name, entry.channel.type)
        if topic and topic.name in names:
            upgrade = _upgrader(entry.channel, topic.type)
            yield topic, entry._replace(content=upgrade(entry.content)) if upgrade else entry


class Taught:
    """The labels of a bag, each once, in the order in which they were given."""

    def __init__(self, bag: Bag) -> None:
        self.settings: dict[str, str] = {}  # as JSON, by run
        self._labels: dict[str, tuple[int, int, Label]] = {}  # with its run's place, and its own
        self._revisions: dict[str, int] = {}
        self._numbers: dict[str, set[int]] = {}  # by run
        for topic, entry in entries(bag, topics.RUN, topics.LABEL, topics.HISTORY):
            try:
                message = catalog.decode(topic, entry.content)
                if topic is topics.RUN:
                    self.settings[message.run] = message.settings
                else:
                    for each in labels_in(message) if topic is topics.HISTORY else [message]:
                        self._take(each)
            except InputError as error:
                raise InputError(
                    f"{bag.path}: a message on {topic.name} is wrong: {error}"
                ) from None

    @property
    def runs(self) -> list[str]:
        """The ids of the runs that have labels."""
        return list(self._numbers)

    @property
    def gaps(self) -> int:
        """How many labels the recorder missed, going by their numbers."""
        return sum(max(numbers) + 1 - len(numbers) for numbers in self._numbers.values())

    def history(self) -> list[LabelRecord]:
        """Return every label, as it stood at its highest revision."""
        ordered = sorted(self._labels.values(), key=lambda each: each[:2])
        return [
            LabelRecord(each, n, self._revisions[each.id]) for n, (*_, each) in enumerate(ordered)
        ]

    def _take(self, message: Any) -> None:
        self._numbers.setdefault(message.tick.run, set()).add(message.number)
        self._revisions[message.id] = max(revision_of(message), self._revisions.get(message.id, 0))
        if message.id not in self._labels:
            label = label_of(message)
            self._labels[label.id] = self.runs.index(message.tick.run), message.number, label
