"""The topics that a bag of a run holds, and their message definitions."""

import re
import sys
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import Any

from rclpy.impl.implementation_singleton import rclpy_implementation
from rclpy.serialization import deserialize_message

from ahirl_core.errors import InputError
from ahirl_core.ros import topics
from ahirl_core.ros.topics import Topic

# What an operator does. It is recorded and never replayed.
INPUTS = (topics.CLICK, topics.COMMAND, topics.CLICKED_POINT, topics.GOAL_POSE, topics.INITIAL_POSE)
# The policy node makes these only while someone listens, at some cost.
OVERLAYS = (topics.ROUTE, topics.COST, topics.UNCERTAINTY, topics.LEARNED)
# These are large, and follow from the rest.
_DERIVED = (topics.SNAPSHOT, topics.LOOK, topics.PICTURE, topics.IMAGE, topics.CAMERA_INFO)
# These steer a replay, or follow a pointer, and are no part of a run.
_PASSING = (topics.PLAYBACK, topics.PLAYBACK_COMMAND, topics.DRAG, topics.PREVIEW)
# A replayed twist could drive a real robot. Its two numbers are on `torques` too.
_UNSAFE = (topics.CMD_VEL,)
RECORDED = {
    topic.name: topic
    for topic in vars(topics).values()
    if isinstance(topic, Topic) and topic not in (*_DERIVED, *_PASSING, *_UNSAFE)
}


def type_name(kind: Any) -> str:
    """Return a message class's name as bags have it."""
    return f"{kind.__module__.partition('.')[0]}/msg/{kind.__name__}"


def message_type(name: str) -> Any:
    """Return the class of a name such as `std_msgs/String` or `std_msgs/msg/String`."""
    package, *_, kind = name.split("/")
    return getattr(import_module(f"{package}.msg"), kind)


def identify(name: str, kind: str) -> Topic | None:
    """Return our topic that a bag's topic is, in whatever namespace."""
    topic = RECORDED.get(name.rpartition("/")[2])
    return topic if topic and type_name(topic.type) == kind else None


def decode(topic: Topic, content: bytes) -> Any:
    """Return the message."""
    try:
        return deserialize_message(content, topic.type)
    except (rclpy_implementation.RMWError, MemoryError):
        raise InputError(f"a message on {topic.name} is damaged") from None


@cache
def definition(kind: Any) -> str:
    """Return the text of a type and of those that it uses, joined as rosbag2 does."""
    kinds, texts = [kind], []
    for each in kinds:  # which grows
        package, _, name = type_name(each).split("/")
        title = "" if each is kind else f"{'=' * 80}\nMSG: {package}/{name}\n"
        texts.append(title + _source(package, name))
        for used in re.findall(
            r"(\w+)/(\w+)", " ".join(each.get_fields_and_field_types().values())
        ):
            if (inner := message_type("/".join(used))) not in kinds:
                kinds.append(inner)
    return "\n".join(texts)


def _source(package: str, name: str) -> str:
    # The wheels have no ament index path, but every install has `share` above its modules.
    for prefix in Path(str(sys.modules[package].__file__)).parents:
        if (path := prefix / "share" / package / "msg" / f"{name}.msg").is_file():
            return path.read_text()
    raise InputError(f"{package}/msg/{name}.msg is not installed")
