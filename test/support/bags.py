"""Bags of chosen messages, and labels to put in them."""

from dataclasses import replace
from pathlib import Path

from rclpy.serialization import serialize_message

from ahirl.bags import bag_labels
from ahirl.bags.reading import Bag
from ahirl.bags.writing import BagWriter, new_folder
from ahirl_core.ros import topics
from ahirl_high_level.ros.messages import to_label
from ahirl_high_level.run import Run
from ahirl_high_level.store import LabelRecord
from support.lessons import stored_labels

RELEASED = Path(__file__).parents[1] / "fixtures" / "released"


def write_bag(parent, messages, namespace=""):
    """`messages` are pairs of a topic and a message, or its bytes."""
    folder = new_folder(parent)
    bag = BagWriter(folder, {f"{namespace}/{topic.name}": topic for topic, _ in messages})
    for topic, message in messages:
        content = message if isinstance(message, bytes) else serialize_message(message)
        bag.write(f"{namespace}/{topic.name}", content)
    bag.close()
    return folder


def told(labels, run="a"):
    """Return the messages that tell of labels."""
    return [(topics.LABEL, to_label(LabelRecord(each, n), run)) for n, each in enumerate(labels)]


def ids(run):
    return [label.id for label in stored_labels(run)]


def recorded_ids(bag):
    return [each.label.id for each in bag_labels.Taught(Bag(bag)).history() if not each.undone]


def crowded_run(folder, label, count):
    """Make a run of many labels. They are undone, so that no fit takes time."""
    with Run.write(folder) as run:
        run.store.merge([LabelRecord(replace(label, id=str(n)), n, 1) for n in range(count)], [])
    return folder


def released_bag(run):
    """Return the bag of a run that version 0.1.0 made: `hall` or `camera`."""
    return next((RELEASED / run / "bags").iterdir())
