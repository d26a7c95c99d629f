"""A recorded run, indexed so that a replay can go to any moment."""

import sqlite3
from bisect import bisect_right
from collections.abc import Iterator
from contextlib import suppress
from typing import Any, NamedTuple

from ahirl.bags import bag_labels, catalog
from ahirl.bags.reading import Bag, Entry
from ahirl_core.errors import InputError, StorageError
from ahirl_core.ros import convert, topics
from ahirl_core.ros.topics import Topic
from ahirl_msgs import msg

_UNSENT = (*catalog.INPUTS, topics.HISTORY)
REPLAYED = [topic for topic in catalog.RECORDED.values() if topic not in _UNSENT]
_EVENTS = (topics.LABEL, topics.NOTICE, topics.DIAGNOSTICS)  # no message replaces an earlier one
_GRIDS = (topics.MAP, topics.COST, topics.UNCERTAINTY)  # these hold for as long as the world
_MOMENTS = (topics.SUBGOAL, topics.REQUEST, topics.TORQUES)  # never shown before their time


class Row(NamedTuple):
    """One message."""

    number: int  # its place in the bag, from 1
    time: float  # s since the first episode began; 0 for what came before
    name: str  # of its topic
    content: bytes

    @property
    def topic(self) -> Topic:
        """The topic."""
        return catalog.RECORDED[self.name]

    def message(self) -> Any:
        """Decode the message."""
        return catalog.decode(self.topic, self.content)


class Beginning(NamedTuple):
    """Where an episode begins."""

    row: int
    time: float
    run: str
    episode: int
    world_since: int  # the row from which the world has been this one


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


class Timeline:
    """The messages lie in a temporary database on disk, since a bag may be larger than memory."""

    def __init__(self) -> None:
        self.beginnings: list[Beginning] = []
        self.marks: list[tuple[float, str]] = []  # each label's time and kind, or undo or redo
        self.duration = 0.0
        self._world = msg.World()
        self._undone: dict[str, bool] = {}  # by label
        self._db = sqlite3.connect("")
        self._db.executescript(
            "CREATE TABLE rows (number INTEGER PRIMARY KEY, time REAL, name TEXT, content BLOB);"
            "CREATE INDEX by_name ON rows (name); CREATE INDEX by_time ON rows (time);"
        )

    def read(self, bag: Bag, namespace: str) -> Iterator[None]:
        """Take in one stack's messages, yielding after each."""
        origin = 0
        entries = (
            (topic, entry)
            for topic, entry in bag_labels.entries(bag, *REPLAYED)
            if entry.channel.name == f"{namespace}/{topic.name}"
        )
        for number, (topic, entry) in enumerate(entries, start=1):
            origin = origin if self.beginnings else entry.time
            self.duration = max(self.duration, (entry.time - origin) / 1e9)
            row = Row(number, self.duration, topic.name, entry.content)
            try:
                self._db.execute("INSERT INTO rows VALUES (?, ?, ?, ?)", row)
            except sqlite3.Error as error:
                raise StorageError(f"can't index {bag.path} in a temporary file: {error}") from None
            with suppress(InputError):  # the player says so when it gets there
                if topic is topics.EPISODE:
                    self._note_episode(row)
                elif topic is topics.LABEL:
                    self._note_label(row)
            yield

    def close(self) -> None:
        """Delete the database."""
        self._db.close()

    def after(self, number: int) -> Row | None:
        """Return the next row."""
        return self._first("number = ?", number + 1)

    def at(self, time: float) -> int:
        """Return the last row up to a time, or the first episode's beginning."""
        row = self._first("time <= ? ORDER BY time DESC, number DESC", time)
        return row.number if row and time > 0 else self.beginnings[0].row

    def labels(self, after: int, until: int) -> Iterator[Row]:
        """Return the rows of labels in a range."""
        query = "SELECT * FROM rows WHERE name = ? AND number > ? AND number <= ? ORDER BY number"
        return map(Row._make, self._db.execute(query, (topics.LABEL.name, after, until)))

    def messages_at(self, number: int) -> list[tuple[Topic, Any]]:
        """Return each topic's message as of a row, and none that belongs to another episode.

        Just after an episode begins, a topic's first message in that episode stands in.
        """
        index = bisect_right(self.beginnings, number, key=lambda each: each.row)
        begun, later = self.beginnings[index - 1], self.beginnings[index : index + 1]
        ends = later[0].row if later else float("inf")
        shown: dict[str, Any] = {}
        for topic in (topic for topic in REPLAYED if topic not in _EVENTS):
            last = self._first("name = ? AND number <= ? ORDER BY number DESC", topic.name, number)
            coming = self._first(
                "name = ? AND number > ? AND number < ? ORDER BY number", topic.name, number, ends
            )
            for row in filter(None, [last] if topic in _MOMENTS else [last, coming]):
                with suppress(InputError):
                    if _holds(row, message := row.message(), begun):
                        shown[topic.name] = message
                        break
        state = shown.setdefault(topics.STATE.name, shown[topics.EPISODE.name].state)
        blanks = {topic.name: topic.type() for topic in (*_GRIDS, topics.ROUTE)}
        for blank in blanks.values():
            blank.header.frame_id = convert.MAP_FRAME
        blanks[topics.LEARNED.name] = msg.Learned(tick=state.tick)
        blanks[topics.REQUEST.name] = msg.Request(tick=state.tick)
        here = convert.floats(state.qpos[:2])
        blanks[topics.SUBGOAL.name] = msg.Subgoal(tick=state.tick, point=here)
        shown = blanks | shown
        return [(topic, shown[topic.name]) for topic in REPLAYED if topic.name in shown]

    def _first(self, condition: str, *values: object) -> Row | None:
        row = self._db.execute(f"SELECT * FROM rows WHERE {condition} LIMIT 1", values).fetchone()
        return Row._make(row) if row else None

    def _note_episode(self, row: Row) -> None:
        episode, last = row.message(), self.beginnings[-1] if self.beginnings else None
        run, number, _ = convert.tick_of(episode.state)
        if not last or (last.run, last.episode) != (run, number):
            since = last.world_since if last else 0
            if last and episode.world != self._world:
                since = row.number
            self.beginnings.append(Beginning(row.number, row.time, run, number, since))
            self._world = episode.world

    def _note_label(self, row: Row) -> None:
        """Mark a label, unless it is one of an earlier sitting, which each bag begins with."""
        label = row.message()
        if label.id in self._undone:
            if label.undone != self._undone[label.id]:
                self.marks.append((row.time, "undo" if label.undone else "redo"))
        elif self.beginnings and label.tick.episode >= self.beginnings[0].episode:
            self.marks.append((row.time, label.kind))
        self._undone[label.id] = label.undone


def _holds(row: Row, message: Any, begun: Beginning) -> bool:
    """Tell whether a message is true of an episode."""
    if (topic := row.topic) in (*_GRIDS, topics.LEARNED):
        return row.number >= begun.world_since
    if hasattr(message, "tick"):
        return bool(convert.tick_of(message)[:2] == (begun.run, begun.episode))
    return row.number >= begun.row or (topic.latched and topic is not topics.ROUTE)
