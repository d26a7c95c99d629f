"""The player node: a recorded run on the topics that viewers watch, with no simulator."""

import math
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from rclpy.time import Time

from ahirl.bags.reading import Bag
from ahirl.bags.timeline import REPLAYED, Row, Timeline, find_episode
from ahirl_core.errors import InputError
from ahirl_core.ros import topics
from ahirl_core.ros.node import GraphNode, run
from ahirl_core.ros.topics import Topic
from ahirl_msgs import msg

PERIOD = 0.01  # s between turns, and the longest turn
REPORT = 0.2  # s between reports of the position
FAREWELL = 0.5  # s for which the last messages may still be sent again
_SEEK_GAP = 100_000_000  # ns that /clock goes on by where the recorded one goes back


class Player(GraphNode):
    """Replays a bag. It publishes nothing that a policy node would take as an operator's."""

    def __init__(self, **options: Any) -> None:
        super().__init__("player", **options)
        bag = Bag(Path(self.setting("bag", "", "The bag's folder")), progress=True)
        self._episode = self.setting("episode", None, "The episode to start at")
        self._rate = self.setting("rate", 1.0, "Times the recorded pace; 0 is flat out")
        self._watched = self.setting("watched", False, "Wait for a viewer, and stay at the end")
        delay = self.setting("delay", None, "Seconds before playing, with or without a viewer")
        self._delay = 1.0 if delay is None and not self._watched else delay
        self._outlets = {topic.name: self.advertise(topic) for topic in REPLAYED}
        self._reports = self.advertise(topics.PLAYBACK)
        self._timeline = Timeline()
        namespace = find_episode(bag, self._episode).channel.name.rpartition("/")[0]
        self._reading: Iterator[None] | None = self._timeline.read(bag, namespace)
        self._stamps = _Stamps()
        self._state = msg.Playback.WAITING if self._delay is None else msg.Playback.PAUSED
        self._starts = math.inf  # when the delay is over
        self._row = self._furthest = self._jumps = 0  # rows that were passed last, and ever
        self._position, self._moved, self._reported = 0.0, 0.0, 0.0
        self._sought: tuple[int, float] | None = None
        self._turns = self.every(PERIOD, self._take_turn)
        self.listen(topics.CLICK, self._refuse)
        self.listen(topics.COMMAND, self._on_command)
        self.listen(topics.PLAYBACK_COMMAND, self._on_playback_command)

    def close(self) -> None:
        """Delete the index."""
        self._timeline.close()

    def _take_turn(self) -> None:
        now = time.monotonic()
        if self._reading:
            self._read(self._reading, now + 5 * PERIOD)
        elif self._sought:  # here, so that of many seeks in a row only the last is made
            self._jump(*self._sought)
        elif now >= self._starts:
            self._set_state(msg.Playback.PLAYING)
        elif self._state == msg.Playback.PLAYING:
            self._play(now)
        self._moved = now

    def _read(self, reading: Iterator[None], until: float) -> None:
        for _ in reading:
            if time.monotonic() > until:
                return
        self._reading = None
        self._jump(*self._beginning_of(self._episode))
        if self._delay is not None:
            self._starts = time.monotonic() + self._delay

    def _play(self, now: float) -> None:
        due = self._position + (now - self._moved) * self._rate if self._rate else math.inf
        while (row := self._timeline.after(self._row)) and row.time <= due:
            self._send(row)
            self._row, self._position = row.number, row.time
            self._furthest = max(self._furthest, row.number)
            if time.monotonic() > now + PERIOD:
                break
        else:
            self._position = min(due, self._timeline.duration)
        if row is None:
            self._set_state(msg.Playback.ENDED)
            self.get_logger().info("the bag has ended")
            if not self._watched:
                self._leave()
        elif now > self._reported + REPORT:
            self._report()

    def _jump(self, row: int, position: float) -> None:
        self._row, self._position, self._sought = row, position, None
        self._jumps += 1
        if self._state == msg.Playback.ENDED:
            self._state = msg.Playback.PAUSED
        self._report()
        messages = self._timeline.messages_at(row)
        for topic, message in sorted(messages, key=lambda each: each[0] is not topics.CLOCK):
            self._publish(topic, message)
        for label in self._timeline.labels(self._furthest, row):
            self._send(label)
        self._furthest = max(self._furthest, row)

    def _beginning_of(self, episode: float | None) -> tuple[int, float]:
        for begun in self._timeline.beginnings:
            if episode in (None, begun.episode):
                return begun.row, begun.time
        raise InputError(f"the bag has no episode {episode:g}")

    def _send(self, row: Row) -> None:
        try:
            self._publish(row.topic, row.message())
        except InputError as error:
            self.get_logger().error(f"left out: {error}", throttle_duration_sec=1.0)

    def _publish(self, topic: Topic, message: Any) -> None:
        if topic is topics.STATUS:
            message.verbs, message.advice = [msg.Command.FINISH], ""
        self._stamps.shift(topic, message)
        self._outlets[topic.name].publish(message)

    def _set_state(self, state: str) -> None:
        self._state, self._starts = state, math.inf
        self._report()

    def _report(self) -> None:
        timeline, self._reported = self._timeline, time.monotonic()
        self._reports.publish(
            msg.Playback(
                state=self._state,
                position=float(self._position),
                duration=timeline.duration,
                rate=float(self._rate),
                jumps=self._jumps,
                episodes=[begun.episode for begun in timeline.beginnings],
                episode_times=[begun.time for begun in timeline.beginnings],
                label_kinds=[kind for _, kind in timeline.marks],
                label_times=[when for when, _ in timeline.marks],
            )
        )

    def _on_playback_command(self, command: msg.PlaybackCommand) -> None:
        if self._reading:  # no viewer has a timeline yet
            return
        if not 0 <= (value := command.value) < math.inf:
            raise InputError(f"its value must be finite and not negative, and is {value}")
        match command.verb:
            case msg.PlaybackCommand.PLAY:
                if self._state == msg.Playback.ENDED and not self._sought:
                    self._sought = self._beginning_of(None)
                self._set_state(msg.Playback.PLAYING)
            case msg.PlaybackCommand.PAUSE:
                ended = self._state == msg.Playback.ENDED
                self._set_state(self._state if ended else msg.Playback.PAUSED)
            case msg.PlaybackCommand.SEEK:
                self._sought = self._timeline.at(value), min(value, self._timeline.duration)
            case msg.PlaybackCommand.EPISODE:
                self._sought = self._beginning_of(value)
            case msg.PlaybackCommand.RATE:
                self._rate = value
                self._report()
            case _:
                raise InputError(f"{command.verb!r:.40} is not a command that a replay takes")

    def _on_command(self, command: msg.Command) -> None:
        if command.verb == msg.Command.FINISH:
            self._outlets[topics.NOTICE.name].publish(msg.Notice(tick=command.tick, id=command.id))
            self._leave()
        else:
            self._refuse(command)

    def _refuse(self, message: msg.Click | msg.Command) -> None:
        text = "this is a replay, which can't be changed"
        notice = msg.Notice(tick=message.tick, id=message.id, refused=True, text=text)
        self._outlets[topics.NOTICE.name].publish(notice)

    def _leave(self) -> None:
        if not self._turns.is_canceled():
            self._turns.cancel()
            self.every(FAREWELL, lambda: setattr(self, "finished", True))


class _Stamps:
    """Keeps /clock from going back, at which RViz would clear its displays and tf drop data."""

    def __init__(self) -> None:
        self._offset = self._latest = 0  # ns

    def shift(self, topic: Topic, message: Any) -> None:
        """Move a message's stamps on by all the time that was gone back. Zero means no stamp."""
        if topic is topics.CLOCK:
            recorded = Time.from_msg(message.clock).nanoseconds
            if recorded + self._offset < self._latest:
                self._offset = self._latest + _SEEK_GAP - recorded
            self._latest = recorded + self._offset
            message.clock = Time(nanoseconds=self._latest).to_msg()
        for part in getattr(message, "transforms", [message]) if self._offset else []:
            stamped = getattr(part, "header", getattr(part, "state", part))
            if hasattr(stamped, "stamp") and (recorded := Time.from_msg(stamped.stamp).nanoseconds):
                stamped.stamp = Time(nanoseconds=recorded + self._offset).to_msg()


def main() -> None:
    """Run the node."""
    run(Player)


if __name__ == "__main__":
    main()
