import array
import json
import shutil
import struct

import pytest
from hypothesis import given
from hypothesis import strategies as st
from rosbags.highlevel import AnyReader
from support.bags import told, write_bag
from support.lessons import stored_labels

from ahirl.bags import bag_labels, catalog, upgrading
from ahirl.bags.reading import Bag
from ahirl.cli import main
from ahirl_core.errors import InputError
from ahirl_core.ros import topics

REAL = {
    "plain": 200,
    "sqlite3": 189,
    "split": 188,
    "zstd_file": 201,
    "zstd_message": 82,
    "talker_mcap": 20,
    "talker_sqlite3": 20,
    "split_no_metadata_mcap": 3177,
    "sigkill_fastwrite": 241,
    "sigkill": 0,
}


@pytest.fixture(scope="module")
def file(taught, tmp_path_factory):
    messages = told(stored_labels(taught)[:5])
    return next(write_bag(tmp_path_factory.mktemp("bags"), messages).glob("*.mcap"))


@pytest.mark.parametrize("name", REAL)
def test_describes_real_bags(name, data, capsys):
    assert main(["bag", "info", str(data / "bags" / name), "--json"]) == 0
    facts = json.loads(capsys.readouterr().out)
    assert (facts["messages"], facts["cut"]) == (REAL[name], name.startswith("sigkill"))
    assert all(entry.content[:2] == b"\0\1" for entry in Bag(data / "bags" / name))


def test_says_that_an_empty_bag_is_empty(data, capsys):
    assert main(["bag", "info", str(data / "bags" / "sigkill")]) == 0
    assert "is empty" in capsys.readouterr().out


def filled(message):
    """With empty arrays, `serialize_message` leaves spare bytes that DDS would not send."""
    for value in (getattr(message, name) for name in message.get_fields_and_field_types()):
        if isinstance(value, array.array):
            value.append(0)
        elif hasattr(value, "get_fields_and_field_types"):
            filled(value)
    return message


def test_another_reader_decodes_every_type_from_the_embedded_definitions(tmp_path):
    messages = [(each, filled(each.type())) for each in catalog.RECORDED.values()]
    with AnyReader([write_bag(tmp_path, messages)]) as reader:
        for connection, _, content in reader.messages():
            assert reader.deserialize(content, connection.msgtype).__msgtype__ == connection.msgtype
            (offer,) = connection.ext.offered_qos_profiles
            latched = catalog.RECORDED[connection.topic[1:]].latched
            assert offer.durability.name == ("TRANSIENT_LOCAL" if latched else "VOLATILE")
        assert reader.message_count == len(messages)


@given(share=st.floats(0, 1, exclude_max=True))
def test_a_file_cut_anywhere_gives_the_whole_messages_before_the_cut(file, share):
    content, cut = file.read_bytes(), file.parent.with_name("cut.mcap")
    cut.write_bytes(kept := content[: int(share * len(content))])
    whole = [entry for entry in Bag(file) if entry.content in kept]
    assert list(bag := Bag(cut)) == whole
    assert bag.cut


@given(share=st.floats(0, 1, exclude_max=True), bit=st.integers(0, 7))
def test_a_flipped_bit_is_refused_or_changes_no_label(file, share, bit):
    content, flipped = bytearray(file.read_bytes()), file.parent.with_name("flipped.mcap")
    content[int(share * len(content))] ^= 1 << bit
    flipped.write_bytes(content)
    try:
        read = bag_labels.Taught(Bag(flipped)).history()
    except InputError as error:
        assert "\n" not in str(error)
    else:
        original = bag_labels.Taught(Bag(file)).history()
        assert [each.label.point for each in read] == [each.label.point for each in original]


def test_files_are_read_in_the_order_of_their_numbers(file, tmp_path):
    for number in (10, 9, 0):
        shutil.copy(file, tmp_path / f"a_{number}.mcap")
    assert [each.name for each in Bag(tmp_path).files] == ["a_0.mcap", "a_9.mcap", "a_10.mcap"]


def test_names_what_is_wrong_with_a_path(file, tmp_path):
    shutil.copy(file.with_name("metadata.yaml"), tmp_path)
    shutil.copy(file, tmp_path / "other.mcap")
    for name in ("text.mcap", "text.db3", "text.mcap.zstd"):
        (tmp_path / name).write_text("this is no bag")
        with pytest.raises(InputError, match="is damaged"):
            list(Bag(tmp_path / name))
    for path, cause in [
        (tmp_path / "nowhere", "no such bag"),
        (tmp_path / "metadata.yaml", "is not a bag"),
        (write_bag(tmp_path / "run" / "bags", []).parents[1], "did you mean"),
        (tmp_path, "which is missing"),
    ]:
        with pytest.raises(InputError, match=cause):
            Bag(path)


def test_a_type_with_a_field_that_is_not_ours_is_refused():
    kind = topics.LABEL.type
    ours = catalog.definition(kind)
    assert upgrading.upgrader(kind, f"# New\n{ours}") is None
    for theirs in (f"int32 extra\n{ours}", ours.replace("float64 time ", "string time ")):
        with pytest.raises(InputError, match="other fields"):
            upgrading.upgrader(kind, theirs)


def test_any_message_of_a_definition_with_fewer_fields_is_read_by_name():
    kind = topics.START.type
    tick = catalog.definition(kind).partition("\n=")[2]
    upgrade = upgrading.upgrader(kind, f"float64[2] scores\nTick tick\n={tick}")
    content = b"\0\1\0\0" + struct.pack("<2dI4s2i", 0.5, 2.0, 4, b"run\0", 7, 9)
    start = catalog.decode(topics.START, upgrade(content))
    assert (list(start.scores), start.tick.run, start.tick.step) == ([0.5, 2.0], "run", 9)
    with pytest.raises(InputError, match="damaged"):
        catalog.decode(topics.START, upgrade(content[:-9]))
