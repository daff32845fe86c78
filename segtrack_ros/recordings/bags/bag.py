"""A ROS 1 or ROS 2 bag as topics and messages: a folder or one file, split, compressed or cut off."""

import tempfile
from collections import Counter
from collections.abc import Collection, Iterator
from contextlib import ExitStack, suppress
from functools import cache
from pathlib import Path
from typing import Any

from rosbags import rosbag1, rosbag2
from rosbags.typesys import Stores, get_typestore

from segtrack_ros.core.errors import InputError
from segtrack_ros.recordings.bags import zstd
from segtrack_ros.recordings.bags.paths import storage_files
from segtrack_ros.recordings.bags.salvage import RawMessage, scan

# Images and CameraInfo are the same in every distribution, so a bag's own definitions are not needed.
_typestore = cache(get_typestore)


class Bag:
    """`types` and `counts` are by topic. `damage` says what is unreadable, and may be set while reading."""

    def __init__(self, path: Path, resources: ExitStack) -> None:
        self.path = path
        self.types: dict[str, str] = {}
        self.counts: Counter[str] = Counter()
        files, missing = storage_files(path)
        self.damage = f"{path} is incomplete: {missing[0]} is missing" if missing else ""
        self._is_ros1 = files[0].suffix.lower() == ".bag"
        self._parts = [self._open(file, resources) for file in files]
        if self.damage and not self.counts:
            raise InputError(f"{self.damage}, and no message in it is readable")

    def messages(self, topics: Collection[str]) -> Iterator[RawMessage]:
        """The readable messages of these topics, in the order recorded."""
        for file, part in self._parts:
            try:
                for message in _salvaged(part, topics) if isinstance(part, Path) else _indexed(part, topics):
                    is_packed = not self._is_ros1 and message.data[:4] == zstd.MAGIC
                    yield message._replace(data=zstd.decompress(message.data)) if is_packed else message
            except Exception:  # damaged data fails in any of the parsers and decompressors, each in its own way
                self._note_damage(file)

    def decode(self, message: RawMessage) -> Any:
        try:
            if self._is_ros1:
                return _typestore(Stores.ROS1_NOETIC).deserialize_ros1(message.data, message.type)
            return _typestore(Stores.ROS2_HUMBLE).deserialize_cdr(message.data, message.type)
        except Exception:
            raise InputError(f"a message on {message.topic} is not a valid {message.type}") from None

    def readable(self, topic: str) -> Iterator[tuple[int, Any]]:
        """One topic's valid messages, each with the time of its recording."""
        for message in self.messages([topic]):
            with suppress(InputError):
                yield message.logged, self.decode(message)

    def first(self, topic: str) -> Any:
        return next((message for _, message in self.readable(topic)), None)

    def _open(self, file: Path, resources: ExitStack) -> tuple[Path, Any]:
        """The file, with its reader or, where it has no sound index, the path to scan."""
        with file.open("rb"):  # a file that may not be read is not a damaged one
            plain = self._unpacked(file, resources) if file.suffix.lower() == ".zstd" else file
        # rosbags would pass over the messages that a killed recorder left in SQLite's write-ahead log.
        if not plain.with_name(f"{plain.name}-wal").exists():
            with suppress(Exception):
                reader: Any = resources.enter_context(rosbag1.Reader(plain) if self._is_ros1 else rosbag2.Reader(plain))
                for connection in reader.connections:
                    self._count(connection.topic, connection.msgtype, connection.msgcount)
                return file, reader
        try:
            for message in scan(plain):
                self._count(message.topic, message.type, 1)
        except Exception:
            self._note_damage(file)
        return file, plain

    def _unpacked(self, file: Path, resources: ExitStack) -> Path:
        plain = Path(resources.enter_context(tempfile.TemporaryDirectory(prefix="segtrack-")), file.stem)
        with zstd.open_file(file) as source, plain.open("wb") as target:
            try:
                while block := source.read1(1 << 20):
                    target.write(block)
            except (EOFError, zstd.ZstdError):
                self._note_damage(file)
        return plain

    def _count(self, topic: str, kind: str, count: int) -> None:
        if count:
            self.types[topic] = kind
            self.counts[topic] += count

    def _note_damage(self, file: Path) -> None:
        self.damage = self.damage or f"{file} is truncated or damaged"


def _indexed(reader: Any, topics: Collection[str]) -> Iterator[RawMessage]:
    connections = [connection for connection in reader.connections if connection.topic in topics]
    if connections:  # rosbags reads none as all
        for connection, logged, data in reader.messages(connections):
            yield RawMessage(connection.topic, connection.msgtype, logged, data)


def _salvaged(path: Path, topics: Collection[str]) -> Iterator[RawMessage]:
    return (message for message in scan(path) if message.topic in topics)
