"""Reading any ROS 2 or ROS 1 bag as a stream, whole or cut off, with its metadata or without."""

import os
import re
import shutil
import struct
from collections.abc import Container, Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import yaml
import zstandard
from mcap import records
from mcap.exceptions import EndOfFile
from mcap.stream_reader import StreamReader
from mcap.writer import MCAP0_MAGIC
from rosbags.interfaces import MessageDefinitionFormat
from rosbags.rosbag2 import Reader
from rosbags.typesys.msg import normalize_msgtype

from ahirl.bags.ros1 import Ros1File
from ahirl_core.errors import InputError, describe
from ahirl_core.progress import progress_bar

MAX_RECORD = 2**30  # bytes
STORAGE = re.compile(r".*\.((mcap|db3)(\.zstd)?|bag(\.active)?)")


class Channel(NamedTuple):
    """A topic as a bag has it."""

    name: str
    type: str
    definition: str  # empty if the bag has none in .msg form
    ros1: bool = False  # its messages are serialized as ROS 1 does, not as CDR


class Entry(NamedTuple):
    """One recorded message."""

    channel: Channel
    time: int  # ns since 1970
    content: bytes


class Bag:
    """A bag's folder, or one of its files. Iterating reads it from the start, in file order."""

    def __init__(
        self, path: Path, *, progress: bool = False, types: Container[str] | None = None
    ) -> None:
        """With `types`, messages of other types are passed over."""
        self.path, self._shown, self._types = path, progress, types
        self.cut = False  # known once it has been read to the end
        if not path.exists():
            raise InputError(f"{path}: no such bag")
        found = list(path.iterdir()) if path.is_dir() else [path]
        self.files = sorted(
            (file for file in found if STORAGE.fullmatch(file.name) and file.is_file()),
            key=lambda file: re.sub(r"\d+", lambda number: number[0].zfill(20), file.name),
        )
        # rosbag2 unpacks a compressed file beside itself.
        self.files = [file for file in self.files if Path(f"{file}.zstd") not in self.files]
        if not self.files and found:
            inner = sorted({*path.glob("*/*.mcap"), *path.glob("bags/*/*.mcap")})
            hint = f"; did you mean {inner[-1].parent}?" if inner else ""
            raise InputError(f"{path} is not a bag: it has no .mcap, .db3 or .bag file{hint}")
        if lost := sorted(_listed(path / "metadata.yaml") - {file.name for file in found}):
            raise InputError(f"{path}: metadata.yaml lists {lost[0]}, which is missing")

    def __iter__(self) -> Iterator[Entry]:
        for file in self.files:
            try:
                for entry in progress_bar(
                    self._read(file),
                    file.name,
                    shown=self._shown,
                    unit=" messages",
                    delay=2,
                    leave=False,
                ):
                    if self._types is not None and entry.channel.type not in self._types:
                        continue
                    # Serialized messages begin with a zero byte, so this is no accident.
                    packed = entry.content.startswith(zstandard.FRAME_HEADER)
                    yield entry._replace(content=_unpack(entry.content)) if packed else entry
            except OSError as error:
                raise InputError(f"{file}: {describe(error)}") from None
            except Exception as error:  # the readers raise many kinds, and pass on their libraries'
                cause = describe(error) or type(error).__name__
                raise InputError(f"{file} is damaged: {cause}") from None

    def _read(self, file: Path) -> Iterator[Entry]:
        if not file.stat().st_size:
            self.cut = True
        elif file.suffix == ".zstd":
            with TemporaryDirectory() as folder:
                plain = Path(folder, file.stem)
                with zstandard.open(file) as source, plain.open("wb") as target:
                    shutil.copyfileobj(source, target)
                yield from self._read(plain)
        elif file.suffix == ".db3":
            yield from _read_sqlite(file, self._types)
        elif file.suffix == ".mcap":
            yield from self._read_mcap(file)
        else:
            yield from self._read_ros1(file)

    def _read_ros1(self, file: Path) -> Iterator[Entry]:
        with file.open("rb") as stream:
            messages = Ros1File(stream, file.stat().st_size)
            self.cut |= messages.cut
            for topic, kind, time, content in messages:
                yield Entry(Channel(topic, kind, "", ros1=True), time, content)

    def _read_mcap(self, file: Path) -> Iterator[Entry]:
        schemas: dict[int, tuple[str, str]] = {0: ("", "")}
        channels: dict[int, Channel] = {}
        with file.open("rb") as stream:
            reader = StreamReader(stream, validate_crcs=True, record_size_limit=MAX_RECORD)
            try:
                for record in reader.records:
                    if isinstance(record, records.Message):
                        yield Entry(channels[record.channel_id], record.log_time, record.data)
                    elif isinstance(record, records.Channel):
                        kind, definition = schemas[record.schema_id]
                        if ros1 := record.message_encoding == "ros1":
                            kind = normalize_msgtype(kind)
                        channels[record.id] = Channel(record.topic, kind, definition, ros1)
                    elif isinstance(record, records.Schema):
                        text = record.data if record.encoding == "ros2msg" else b""
                        schemas[record.id] = record.name, text.decode(errors="replace")
            except (EndOfFile, struct.error, UnicodeDecodeError):
                if stream.read(1):
                    raise
                stream.seek(max(1, stream.seek(0, os.SEEK_END) - len(MCAP0_MAGIC)))
                if stream.read() == MCAP0_MAGIC:
                    raise ValueError("a record runs past the end of the file") from None
                self.cut = True


def _read_sqlite(file: Path, types: Container[str] | None) -> Iterator[Entry]:
    with Reader(file) as reader:
        wanted = [each for each in reader.connections if types is None or each.msgtype in types]
        # To the reader, no connections means all.
        for connection, time, content in reader.messages(wanted) if wanted else ():
            known = connection.msgdef.format is MessageDefinitionFormat.MSG
            text = connection.msgdef.data if known else ""
            yield Entry(Channel(connection.topic, connection.msgtype, text), time, bytes(content))


def _unpack(content: bytes) -> bytes:
    return zstandard.ZstdDecompressor().decompressobj().decompress(content)


def _listed(metadata: Path) -> set[str]:
    """Return the files that the metadata names. Without it the files still say all."""
    try:
        information = yaml.safe_load(metadata.read_bytes())["rosbag2_bagfile_information"]
        return {Path(name).name for name in information["relative_file_paths"]}
    except (OSError, yaml.YAMLError, LookupError, TypeError, ValueError, RecursionError):
        return set()
