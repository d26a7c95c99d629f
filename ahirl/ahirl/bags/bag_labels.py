"""What a bag says about a run."""

from collections.abc import Iterator
from functools import cache
from typing import Any

from rosbags.typesys import TypesysError, get_types_from_msg

from ahirl.bags import catalog
from ahirl.bags.reading import Bag, Channel, Entry
from ahirl_core.errors import InputError
from ahirl_core.ros import topics
from ahirl_core.ros.topics import Topic
from ahirl_high_level.labels import Label
from ahirl_high_level.ros.messages import label_of


@cache
def topic_of(channel: Channel) -> Topic | None:
    """Return our topic that a channel holds. Refuse one whose type has other fields than ours."""
    topic = catalog.identify(channel.name, channel.type)
    if topic and channel.definition and channel.type.startswith("ahirl_msgs/"):
        try:
            theirs, ours = (
                {
                    name: fields
                    for name, (_, fields) in get_types_from_msg(text, channel.type).items()
                }
                for text in (channel.definition, catalog.definition(topic.type))
            )
        except (TypesysError, AssertionError):
            raise InputError(f"the bag's definition of {channel.type} is damaged") from None
        if theirs != ours:
            raise InputError(f"{channel.type} has other fields in the bag than in this AHIRL")
    return topic


def entries(bag: Bag, *wanted: Topic) -> Iterator[tuple[Topic, Entry]]:
    """Yield a bag's messages on some of our topics, in any namespace."""
    names = {topic.name for topic in wanted}
    for entry in bag:
        if entry.channel.name.rpartition("/")[2] in names and (topic := topic_of(entry.channel)):
            yield topic, entry


class Taught:
    """The labels of a bag, each once, in the order in which they were given."""

    def __init__(self, bag: Bag) -> None:
        self.settings: dict[str, str] = {}  # as JSON, by run
        self._labels: dict[str, tuple[int, int, Label]] = {}  # with its run's place, and its own
        self._undone: set[str] = set()
        self._numbers: dict[str, set[int]] = {}  # by run
        for topic, entry in entries(bag, topics.RUN, topics.LABEL):
            try:
                message = catalog.decode(topic, entry.content)
                if topic is topics.RUN:
                    self.settings[message.run] = message.settings
                else:
                    self._take(message)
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

    def history(self) -> list[tuple[Label, bool]]:
        """Return every label, each with whether it was undone."""
        ordered = sorted(self._labels.values(), key=lambda each: each[:2])
        return [(label, label.id in self._undone) for *_, label in ordered]

    def _take(self, message: Any) -> None:
        self._numbers.setdefault(message.tick.run, set()).add(message.number)
        if message.undone:
            self._undone.add(message.id)
        if message.id not in self._labels:
            label = label_of(message)
            self._labels[label.id] = self.runs.index(message.tick.run), message.number, label
