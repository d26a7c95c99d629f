"""The player node: a recorded run on the topics that viewers watch, with no simulator."""

import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from ahirl.bags import bag_labels, catalog
from ahirl.bags.reading import Bag, Entry
from ahirl_core.errors import InputError
from ahirl_core.ros import topics
from ahirl_core.ros.node import GraphNode, run
from ahirl_core.ros.topics import Topic
from ahirl_msgs import msg

PERIOD = 0.01  # s between turns, and the longest turn
FAREWELL = 0.5  # s for which the last messages may still be sent again
REPLAYED = [topic for topic in catalog.RECORDED.values() if topic not in catalog.INPUTS]


def find_episode(bag: Bag, wanted: int | None) -> Entry:
    """Return the message that begins an episode, or the first of them."""
    seen = []
    for topic, entry in bag_labels.entries(bag, topics.EPISODE):
        seen.append(catalog.decode(topic, entry.content).state.tick.episode)
        if wanted in (None, seen[-1]):
            return entry
    if not seen:
        raise InputError(f"{bag.path} holds no AHIRL episode, so there is nothing to show")
    raise InputError(f"{bag.path} has no episode {wanted}; it holds {min(seen)} to {max(seen)}")


class Player(GraphNode):
    """It ends with the bag. It publishes nothing that a policy node would take as an operator's."""

    def __init__(self, **options: Any) -> None:
        super().__init__("player", **options)
        bag = Bag(Path(self.setting("bag", "", "The bag's folder")))
        episode = self.setting("episode", None, "The episode to start at")
        self._rate = self.setting("rate", 1.0, "Times the recorded pace; 0 is flat out")
        delay = self.setting("delay", 1.0, "Seconds before playing, for viewers to start")
        self._outlets = {topic.name: self.advertise(topic) for topic in REPLAYED}
        self._entries = self._play(bag, find_episode(bag, episode), delay)
        self._due = 0.0
        self._turns = self.every(PERIOD, self._take_turn)
        self.listen(topics.CLICK, self._refuse)
        self.listen(topics.COMMAND, self._on_command)

    def _take_turn(self) -> None:
        ends = time.monotonic() + PERIOD
        while self._due <= time.monotonic() < ends:
            if (due := next(self._entries, None)) is None:
                self._end("the bag has ended")
                return
            self._due = due

    def _play(self, bag: Bag, start: Entry, delay: float) -> Iterator[float]:
        """Publish the messages, yielding before each the time at which it is due."""
        space = start.channel.name.rpartition("/")[0]  # a bag may hold two stacks
        entries = (
            (topic, entry)
            for topic, entry in bag_labels.entries(bag, *REPLAYED)
            if entry.channel.name == f"{space}/{topic.name}"
        )
        latched: dict[object, tuple[Topic, Entry]] = {}
        for number, (topic, entry) in enumerate(entries):
            if topic.latched:
                latched[number if topic is topics.LABEL else topic.name] = topic, entry
            if entry == start:
                break
            yield 0.0
        for each in latched.values():  # viewers show the first maze during the delay
            self._publish(*each)
        began = time.monotonic() + delay
        for topic, entry in entries:
            yield began + ((entry.time - start.time) / 1e9 / self._rate if self._rate else 0.0)
            self._publish(topic, entry)

    def _publish(self, topic: Topic, entry: Entry) -> None:
        try:
            message = catalog.decode(topic, entry.content)
        except InputError as error:
            self.get_logger().error(f"left out: {error}", throttle_duration_sec=1.0)
            return
        if topic is topics.PACE:  # viewers show it
            message.speed *= self._rate
        self._outlets[topic.name].publish(message)

    def _end(self, why: str) -> None:
        if not self._turns.is_canceled():
            self._turns.cancel()
            self.get_logger().info(why)
            self.every(FAREWELL, lambda: setattr(self, "finished", True))

    def _on_command(self, command: msg.Command) -> None:
        if command.verb == msg.Command.FINISH:
            self._outlets[topics.NOTICE.name].publish(msg.Notice(tick=command.tick, id=command.id))
            self._end("stopped by the operator")
        else:
            self._refuse(command)

    def _refuse(self, message: msg.Click | msg.Command) -> None:
        text = "this is a replay, which can't be changed"
        notice = msg.Notice(tick=message.tick, id=message.id, refused=True, text=text)
        self._outlets[topics.NOTICE.name].publish(notice)


def main() -> None:
    """Run the node."""
    run(Player)


if __name__ == "__main__":
    main()
