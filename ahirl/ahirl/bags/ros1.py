"""The records of a ROS 1 bag, in file order.

The reader in `rosbags` holds an index of every message in memory, and refuses a bag whose recorder
was killed. This uses its parsers and needs no index.
"""

from collections.abc import Iterator
from io import BytesIO
from typing import BinaryIO

from rosbags.rosbag1.reader import (
    Header,
    ReaderError,
    RecordType,
    decompressors,
    read_bytes,
    read_uint32,
)
from rosbags.typesys.msg import normalize_msgtype

_MAGIC = b"#ROSBAG V2.0\n"


class Ros1File:
    """Iterating yields each message's topic, type, time in ns and content."""

    def __init__(self, stream: BinaryIO, size: int) -> None:
        """`size` is the file's, in bytes."""
        if stream.read(len(_MAGIC)) != _MAGIC:
            raise ValueError("it does not begin as a ROS 1 bag does")
        self._stream, self._size = stream, size
        self._topics: dict[int, tuple[str, str]] = {}
        header = Header.read(stream, RecordType.BAGHEADER)
        read_bytes(stream, read_uint32(stream))
        if header.get("encryptor", b"") not in (b"", b"rosbag/NoEncryptor"):
            raise ValueError("it is encrypted; run `rosbag decrypt` on it")
        # The index comes last, and its place is filled in when the recorder closes the file.
        self.cut = not 0 < header.get_uint64("index_pos") <= size

    def __iter__(self) -> Iterator[tuple[str, str, int, bytes]]:
        try:
            yield from self._messages(self._stream, self._size)
        except ReaderError:
            if not self.cut:
                raise

    def _messages(self, stream: BinaryIO, size: int) -> Iterator[tuple[str, str, int, bytes]]:
        while stream.tell() < size:
            header = Header.read(stream)
            content, kind = read_bytes(stream, read_uint32(stream)), header.get_uint8("op")
            if kind == RecordType.MSGDATA:
                yield *self._topics[header.get_uint32("conn")], header.get_time("time"), content
            elif kind == RecordType.CONNECTION:
                about = Header.read(BytesIO(len(content).to_bytes(4, "little") + content))
                type_name = normalize_msgtype(about.get_string("type"))
                self._topics[header.get_uint32("conn")] = header.get_string("topic"), type_name
            elif kind == RecordType.CHUNK and content:  # the chunk under way has no length yet
                records = decompressors[header.get_string("compression")](content)
                yield from self._messages(BytesIO(records), len(records))
