import pytest
from rosbags.rosbag1 import Writer
from rosbags.typesys import Stores, get_typestore

from ahirl.bags.reading import Bag
from ahirl_core.errors import InputError

MESSAGES = [(f"/topic{n % 2}", 10**9 + n, bytes([n]) * 300) for n in range(40)]
TYPES = {"/topic0": "std_msgs/msg/String", "/topic1": "std_msgs/msg/Empty"}


def write(path, compression=None):
    writer, types = Writer(path), get_typestore(Stores.ROS1_NOETIC)
    writer.chunk_threshold = 2000
    if compression:
        writer.set_compression(Writer.CompressionFormat[compression])
    with writer:
        topics = {n: writer.add_connection(n, kind, typestore=types) for n, kind in TYPES.items()}
        for topic, time, content in MESSAGES:
            writer.write(topics[topic], time, content)
    return path


def read(bag):
    return [(entry.channel.name, entry.time, entry.content) for entry in bag]


@pytest.mark.parametrize("compression", [None, "BZ2", "LZ4"])
def test_reads_every_message_or_those_of_some_types(tmp_path, compression):
    path = write(tmp_path / "a.bag", compression)
    assert read(bag := Bag(path)) == MESSAGES
    assert not bag.cut
    assert read(Bag(path, types={TYPES["/topic1"]})) == MESSAGES[1::2]


def test_a_cut_bag_gives_what_came_before_the_cut(tmp_path):
    content = write(tmp_path / "a.bag").read_bytes()
    (cut := tmp_path / "b.bag.active").write_bytes(content[: content.index(MESSAGES[30][2])])
    found = read(bag := Bag(cut))
    assert bag.cut
    assert len(found) > 20
    assert found == MESSAGES[: len(found)]


def test_another_file_is_refused(tmp_path):
    (tmp_path / "a.bag").write_text("this is no bag")
    with pytest.raises(InputError, match="ROS 1 bag"):
        read(Bag(tmp_path / "a.bag"))
