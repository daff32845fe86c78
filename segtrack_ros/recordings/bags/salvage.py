"""Reads a bag file from front to back, for one that has lost its index: `rosbags` opens only whole files.

Each scan yields what is readable, and then raises if the file did not end as it should.
The `mcap` library would lose all of the chunk that was cut, which in a short bag is all of the bag.
"""

import bz2
import io
import sqlite3
import struct
from collections.abc import Callable, Iterator
from contextlib import closing
from pathlib import Path
from typing import BinaryIO, NamedTuple

import lz4.frame

from segtrack_ros.camera.capture import SECOND
from segtrack_ros.recordings.bags import zstd

_MCAP_FOOTER, _MCAP_SCHEMA, _MCAP_CHANNEL, _MCAP_MESSAGE, _MCAP_CHUNK = 2, 3, 4, 5, 6
_ROS1_MESSAGE, _ROS1_CHUNK, _ROS1_CONNECTION = b"\x02", b"\x05", b"\x07"

# Streaming decompressors, which give the readable start of a chunk that was cut off.
_UNPACK: dict[bytes, Callable[[bytes], bytes]] = {
    b"": bytes,
    b"none": bytes,
    b"bz2": lambda data: bz2.BZ2Decompressor().decompress(data),
    b"lz4": lambda data: lz4.frame.LZ4FrameDecompressor().decompress(data),
    b"zstd": lambda data: zstd.ZstdDecompressor().decompress(data),
}


class RawMessage(NamedTuple):
    topic: str
    type: str
    logged: int  # nanoseconds
    data: bytes


def scan(path: Path) -> Iterator[RawMessage]:
    return {".mcap": _scan_mcap, ".db3": _scan_sqlite, ".bag": _scan_ros1}[path.suffix.lower()](path)


def _scan_sqlite(path: Path) -> Iterator[RawMessage]:
    with closing(sqlite3.connect(f"{path.resolve().as_uri()}?mode=ro", uri=True, check_same_thread=False)) as database:
        database.execute("PRAGMA writable_schema = ON")  # lets SQLite open a file shorter than its header says
        database.execute("PRAGMA cell_size_check = ON")  # makes a half-missing page an error
        topics = {key: (name, kind) for key, name, kind in database.execute("SELECT id, name, type FROM topics")}
        cut_page_bytes = path.stat().st_size % database.execute("PRAGMA page_size").fetchone()[0]
        previous = None
        for key, logged, data in database.execute("SELECT topic_id, timestamp, data FROM messages ORDER BY id"):
            if previous:
                yield previous
            previous = RawMessage(*topics[key], logged, data)
        if cut_page_bytes:  # SQLite fills a cut page with zeros, so the last message cannot be trusted
            raise EOFError
        if previous:
            yield previous


def _scan_mcap(path: Path) -> Iterator[RawMessage]:
    types: dict[int, str] = {}
    topics: dict[int, tuple[str, str]] = {}
    with path.open("rb") as file:
        file.seek(8)
        for kind, record in _mcap_records(file):
            if kind == _MCAP_SCHEMA:
                key = _unpack(record, "<H")[0]
                types[key] = _sized(record).decode()
            elif kind == _MCAP_CHANNEL:
                key, schema = _unpack(record, "<HH")
                topics[key] = _sized(record).decode(), types.get(schema, "")
            elif kind == _MCAP_MESSAGE:
                key, _, logged, _ = _unpack(record, "<HIQQ")
                yield RawMessage(*topics[key], logged, record.read())
            elif kind == _MCAP_FOOTER:
                return
    raise EOFError


def _mcap_records(file: BinaryIO) -> Iterator[tuple[int, BinaryIO]]:
    while head := file.read(9):
        kind, size = struct.unpack("<BQ", head)
        if kind == _MCAP_CHUNK:
            _unpack(file, "<QQQI")
            unpack = _UNPACK[_sized(file)]
            yield from _mcap_records(io.BytesIO(unpack(file.read(_unpack(file, "<Q")[0]))))
        else:
            yield kind, io.BytesIO(_exactly(file, size))


def _scan_ros1(path: Path) -> Iterator[RawMessage]:
    topics: dict[bytes, tuple[str, str]] = {}
    with path.open("rb") as file:
        file.readline(32)
        for header, data in _ros1_records(file):
            if header[b"op"] == _ROS1_CONNECTION:
                kind = _ros1_fields(data)[b"type"].decode().replace("/", "/msg/")
                topics[header[b"conn"]] = header[b"topic"].decode(), kind
            elif header[b"op"] == _ROS1_MESSAGE:
                sec, nanosec = struct.unpack("<II", header[b"time"])
                yield RawMessage(*topics[header[b"conn"]], sec * SECOND + nanosec, data)
    raise EOFError  # a whole file has an index, and is not scanned


def _ros1_records(file: BinaryIO) -> Iterator[tuple[dict[bytes, bytes], bytes]]:
    while head := file.read(4):
        header = _ros1_fields(_exactly(file, struct.unpack("<I", head)[0]))
        if header[b"op"] == _ROS1_CHUNK:
            size = _unpack(file, "<I")[0] or -1  # the recorder fills in the size when it closes the chunk
            yield from _ros1_records(io.BytesIO(_UNPACK[header[b"compression"]](file.read(size))))
        else:
            yield header, _sized(file)


def _ros1_fields(data: bytes) -> dict[bytes, bytes]:
    fields, stream = {}, io.BytesIO(data)
    while stream.tell() < len(data):
        name, _, value = _sized(stream).partition(b"=")
        fields[name] = value
    return fields


def _unpack(file: BinaryIO, layout: str) -> tuple[int, ...]:
    return struct.unpack(layout, _exactly(file, struct.calcsize(layout)))


def _sized(file: BinaryIO) -> bytes:
    return _exactly(file, _unpack(file, "<I")[0])


def _exactly(file: BinaryIO, size: int) -> bytes:
    data = file.read(size)
    if len(data) < size:
        raise EOFError
    return data
