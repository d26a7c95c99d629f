"""Writing a rosbag2 folder that is readable at every moment."""

import time
from collections import Counter
from collections.abc import Mapping
from contextlib import ExitStack
from itertools import count
from pathlib import Path

import yaml
from mcap.writer import Writer

from ahirl.bags import catalog
from ahirl_core.outputs import write_atomically
from ahirl_core.ros.topics import Topic

VERSION = 5  # of rosbag2's metadata: the newest that Humble reads too
_FOREVER = {"sec": 9223372036, "nsec": 854775807}
_Dumper = getattr(yaml, "CSafeDumper", yaml.SafeDumper)


def new_folder(parent: Path) -> Path:
    """Make a folder that is named as `ros2 bag record` names its own, so that all sort by age."""
    stem = time.strftime("rosbag2_%Y_%m_%d-%H_%M_%S")
    parent.mkdir(parents=True, exist_ok=True)
    names = (parent / (f"{stem}-{number}" if number else stem) for number in count())
    folder = next(name for name in names if not name.exists())
    folder.mkdir()
    return folder


class BagWriter:
    """One MCAP file with no chunks, since a kill would lose the chunk under way."""

    def __init__(self, folder: Path, topics: Mapping[str, Topic]) -> None:
        """`topics` go by their full names."""
        self._path, self._topics = folder / f"{folder.name}_0.mcap", topics
        self._counts: Counter[str] = Counter()
        self._first = self._last = 0
        self._offers = {name: _offer(topic) for name, topic in topics.items()}
        with ExitStack() as on_failure:
            self._file = on_failure.enter_context(self._path.open("xb"))
            self._writer = Writer(self._file, use_chunking=False, enable_data_crcs=True)
            self._writer.start(profile="ros2")
            self._channels = self._register_channels()
            self.describe()
            on_failure.pop_all()

    def write(self, name: str, content: bytes) -> None:
        """Add a serialized message, stamped with the time now."""
        self._last = max(self._last, time.time_ns())  # the wall clock may be set back
        self._first = self._first or self._last
        self._counts[name] += 1
        self._writer.add_message(self._channels[name], self._last, content, self._last)

    def flush(self) -> None:
        """Make what was written outlast a kill."""
        self._writer.flush()

    def describe(self) -> None:
        """Bring `metadata.yaml` up to date. rosbag2 opens no folder without it."""
        self.flush()
        extent = {
            "starting_time": {"nanoseconds_since_epoch": self._first},
            "duration": {"nanoseconds": self._last - self._first},
            "message_count": self._counts.total(),
        }
        topics = [
            {
                "topic_metadata": {
                    "name": name,
                    "type": catalog.type_name(topic.type),
                    "serialization_format": "cdr",
                    "offered_qos_profiles": self._offers[name],
                },
                "message_count": self._counts[name],
            }
            for name, topic in self._topics.items()
        ]
        information = {
            "version": VERSION,
            "storage_identifier": "mcap",
            **extent,
            "topics_with_message_count": topics,
            "compression_format": "",
            "compression_mode": "",
            "relative_file_paths": [self._path.name],
            "files": [{"path": self._path.name, **extent}],
        }
        text = yaml.dump({"rosbag2_bagfile_information": information}, Dumper=_Dumper)
        write_atomically(self._path.with_name("metadata.yaml"), text.encode())

    def close(self) -> None:
        """End the file."""
        with self._file:
            self._writer.finish()
            self.describe()

    def _register_channels(self) -> dict[str, int]:
        schemas = {
            kind: self._writer.register_schema(
                catalog.type_name(kind), "ros2msg", catalog.definition(kind).encode()
            )
            for kind in dict.fromkeys(topic.type for topic in self._topics.values())
        }
        return {
            name: self._writer.register_channel(
                name, "cdr", schemas[topic.type], {"offered_qos_profiles": self._offers[name]}
            )
            for name, topic in self._topics.items()
        }


def _offer(topic: Topic) -> str:
    qos = topic.qos
    kinds = ("history", "depth", "reliability", "durability", "liveliness")
    profile = (
        {name: int(getattr(qos, name)) for name in kinds}
        | {name: dict(_FOREVER) for name in ("deadline", "lifespan", "liveliness_lease_duration")}
        | {"avoid_ros_namespace_conventions": False}
    )
    return str(yaml.dump([profile], Dumper=_Dumper))
