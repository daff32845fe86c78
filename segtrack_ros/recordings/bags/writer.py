"""Writes ROS 2 bags, with no ROS installed."""

import errno
import os
import re
import shutil
from collections.abc import Iterable
from pathlib import Path
from typing import Any, Final, Literal

import numpy as np
from rosbags.interfaces import Nodetype
from rosbags.rosbag2 import CompressionFormat, CompressionMode, StoragePlugin, Writer
from rosbags.typesys import Stores, get_types_from_msg, get_typestore

from segtrack_ros.camera.calibration import Calibration
from segtrack_ros.camera.capture import DEFAULT_FRAME_ID, SECOND
from segtrack_ros.core.errors import InputError
from segtrack_ros.core.frame import Frame
from segtrack_ros.messages import OutputMessages
from segtrack_ros.recordings.whole_files import naming

_METADATA_VERSION: Final = 8  # the last whose QoS entries Humble reads
_CLOSING_BYTES, _INDEX_BYTES = 2 << 20, 200  # what closing may write: a pending chunk, and this much a message
_PACKAGE = Path(__file__).parents[2]


class BagWriter:
    """Stops with OSError just before the disk is full, so that the bag can still be closed and played."""

    def __init__(self, path: Path | str, storage: Literal["mcap", "sqlite3"] = "mcap") -> None:
        self._path = Path(path)
        if self._path.exists():
            raise InputError(f"{self._path} exists already")
        if storage == "sqlite3" and re.search(r"[?#]|%[0-9a-fA-F]{2}", str(self._path)):
            raise InputError(f"{self._path}: rosbags cannot write SQLite to a path with ?, # or % in it")
        self._types = message_types()
        self.messages = OutputMessages(self._make)
        self._connections: dict[str, Any] = {}
        self._reserve = _CLOSING_BYTES
        self._writer = Writer(self._path, version=_METADATA_VERSION, storage_plugin=StoragePlugin[storage.upper()])
        if storage == "mcap":
            self._writer.set_compression(CompressionMode.STORAGE, CompressionFormat.ZSTD)
        self._writer.open()

    def write(self, topic: str, message: Any, nanoseconds: int) -> None:
        kind = message.__msgtype__
        data = self._types.serialize_cdr(message, kind)
        self._reserve += _INDEX_BYTES
        with naming(self._path):
            if shutil.disk_usage(self._path).free < self._reserve + 2 * len(data):
                raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
            if topic not in self._connections:
                self._connections[topic] = self._writer.add_connection(topic, kind, typestore=self._types)
            self._writer.write(self._connections[topic], nanoseconds, data)

    def close(self) -> None:
        with naming(self._path):
            self._writer.close()

    def __enter__(self) -> "BagWriter":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _make(self, kind: str, /, **given: Any) -> Any:
        fields = self._types.fielddefs[kind][1]
        if unknown := given.keys() - {name for name, _ in fields}:
            raise TypeError(f"{kind} has no field {unknown.pop()}")
        return self._types.types[kind](**{name: self._value(field, given.get(name)) for name, field in fields})

    def _value(self, field: tuple[Nodetype, Any], given: Any) -> Any:
        """A field as rosbags wants it: always present, and an array of numbers as a NumPy array."""
        node, detail = field
        if node == Nodetype.NAME:
            return self._make(detail) if given is None else given
        if node == Nodetype.BASE:
            return given if given is not None else "" if detail[0] == "string" else 0
        (item_node, item), length = detail
        if item_node == Nodetype.NAME:
            return given or []
        return np.zeros(length * (node == Nodetype.ARRAY), item[0]) if given is None else np.asarray(given, item[0])


def write_camera_bag(path: Path | str, frames: Iterable[Frame]) -> None:
    """A bag of the node's input topics, in SQLite, which every distribution plays."""
    with BagWriter(path, "sqlite3") as bag:
        for frame in frames:
            stamp = round(frame.stamp * SECOND)
            header = bag.messages.header(stamp, DEFAULT_FRAME_ID)
            for side, image in (("left", frame.left), ("right", frame.right)):
                if image is None:
                    continue
                if camera := frame.camera:
                    offset, baseline = (camera.disparity_offset, camera.baseline or 0.0) if side == "right" else (0, 0)
                    lens = Calibration.pinhole(
                        *frame.size, camera.fx, camera.fy, camera.cx - offset, camera.cy, baseline
                    )
                    bag.write(f"/{side}/camera_info", bag.messages.camera_info(header, lens), stamp)
                bag.write(f"/{side}/image_rect", bag.messages.image(header, image), stamp)


def message_types() -> Any:
    """ROS's and the package's, whose .msg files are beside its code once installed, and at the top of a checkout."""
    types = get_typestore(Stores.ROS2_HUMBLE)
    for file in sorted(_PACKAGE.glob("definitions/*.msg")) or sorted(_PACKAGE.parent.glob("msg/*.msg")):
        # rosbags would take a comment after a string constant for part of its value.
        fields = re.sub(r"[ \t]*#.*", "", file.read_text("utf-8"))
        types.register(get_types_from_msg(fields, f"segtrack_ros/msg/{file.stem}"))
    return types
