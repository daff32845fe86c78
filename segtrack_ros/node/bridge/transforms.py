"""Joins each message with the camera's pose at its stamp, which may arrive after it."""

import time
from collections import deque
from collections.abc import Callable, Iterator
from typing import Any

from rclpy.duration import Duration
from rclpy.node import Node
from rclpy.time import Time
from tf2_ros import Buffer, TransformException, TransformListener

from segtrack_ros.camera.image_message import nanoseconds

_CACHE = Duration(seconds=60)  # with every_frame, the tracker may be far behind a bag


class CameraPoses:
    """A message whose transform has not come after `timeout` seconds is dropped, and `report` is told why."""

    def __init__(self, node: Node, fixed_frame: str, timeout: float, report: Callable[[str], None]) -> None:
        self._node, self._fixed_frame, self._timeout, self._report = node, fixed_frame, timeout, report
        self._waiting: deque[tuple[float, Any]] = deque()
        self._newest_stamp = 0
        self._listen()

    def add(self, message: Any) -> None:
        stamp = nanoseconds(message.header.stamp)
        if stamp < self._newest_stamp and not self._buffer.can_transform(*self._query(message)):
            # A bag has looped, and TF ignores what is older than its cache.
            self._listener.unregister()
            self._listen()
        self._newest_stamp = stamp
        self._waiting.append((time.monotonic() + self._timeout, message))

    def ready(self) -> Iterator[tuple[Any, Any]]:
        """Messages in order, each with the Transform from its frame to the fixed one."""
        while self._waiting:
            deadline, message = self._waiting[0]
            try:
                yield message, self._buffer.lookup_transform(*self._query(message)).transform
            except TransformException as error:
                if time.monotonic() < deadline:
                    return
                self._report(f"No transform from {message.header.frame_id!r} to {self._fixed_frame!r}: {error}")
            self._waiting.popleft()

    def _query(self, message: Any) -> tuple[str, str, Time]:
        return self._fixed_frame, message.header.frame_id.lstrip("/"), Time.from_msg(message.header.stamp)

    def _listen(self) -> None:
        self._buffer = Buffer(cache_time=_CACHE)
        self._listener = TransformListener(self._buffer, self._node)
