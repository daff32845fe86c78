"""The running node, as the marking window sees it."""

import time
from collections import defaultdict, deque
from contextlib import suppress
from functools import partial
from typing import Any

import numpy as np
from sensor_msgs.msg import CompressedImage, Image

from segtrack_ros.camera.image_message import nanoseconds
from segtrack_ros.core.arrays import Array
from segtrack_ros.core.box import Box
from segtrack_ros.core.errors import InputError
from segtrack_ros.core.frame import Frame
from segtrack_ros.core.mark import Mark
from segtrack_ros.core.result import Position, State, TrackedObject, TrackResult
from segtrack_ros.marking.subject import Snapshot
from segtrack_ros.msg import TrackedObjectArray
from segtrack_ros.node.input.decoding import image_decoder
from segtrack_ros.node.input.subscription import FollowingSubscription
from segtrack_ros.node.outputs import MESSAGES
from segtrack_ros.tools.client import Client

_KEPT = 60  # messages of each topic, among which an image and its results are matched
_RESULT_WAIT = 1.0  # seconds without a match, after which images are shown bare
_REPLY_WAIT = 30.0  # seconds for which a request may hold up the window
_SAME_INSTANT = 10_000_000  # nanoseconds


class LiveTracker:
    """A `Subject`. A snapshot's source is its left image's message."""

    live = True

    def __init__(self, client: Client) -> None:
        self._client, self._decoder = client, image_decoder()
        self._kept: dict[str, deque[Any]] = defaultdict(partial(deque, maxlen=_KEPT))
        self._arrivals = 0
        self._snapshot: Snapshot | None = None
        self._shown: tuple[Any, ...] = ()
        self._matched_at = 0.0

    def connect(self) -> None:
        client = self._client
        client.wait_until_ready()
        self._topic = client.parameter("left_topic").string_value
        if not self._topic:
            raise InputError(f"the node {client.tracker} is not active")
        kind = CompressedImage if client.parameter("image_transport").string_value == "compressed" else Image
        self._follow("left", kind, self._topic)
        if client.parameter("depth_source").string_value == "stereo" and not client.parameter("rectify").bool_value:
            client.wait_for(lambda: len(client.subscribed_topics(kind)) > 1, "the name of the right image's topic")
            self._follow("right", kind, next(topic for topic in client.subscribed_topics(kind) if topic != self._topic))
        client.timeout = min(client.timeout, _REPLY_WAIT)
        for name, kind in ("labels", Image), ("objects", TrackedObjectArray):
            client.node.create_subscription(kind, f"{client.tracker}/{name}", partial(self._keep, name), 5)

    def newest(self) -> Snapshot:
        self._receive()
        if not self._kept["left"]:
            raise InputError(f"Waiting for an image on {self._topic}")
        messages = self._newest_match()
        if messages and not _same(messages, self._shown):
            self._matched_at = time.monotonic()
        elif not messages and (self._snapshot is None or time.monotonic() - self._matched_at > _RESULT_WAIT):
            messages = (self._kept["left"][-1],)
        if self._snapshot is None or (messages and not _same(messages, self._shown)):
            self._snapshot, self._shown = self._decoded(*messages), messages
        return self._snapshot

    def submit(self, snapshot: Snapshot, mask: Array, object_id: int | None) -> int:
        source: Any = snapshot.source
        return self._client.init(Mark(mask=mask, id=object_id), MESSAGES.image(source.header, snapshot.frame.left))[0]

    def remove(self, object_id: int) -> None:
        self._client.remove(object_id)

    def _follow(self, side: str, kind: type, topic: str) -> None:
        camera = FollowingSubscription(self._client.node, kind, topic, partial(self._keep, side), depth=5)
        camera.follow("auto")
        self._client.node.create_timer(0.5, lambda: camera.follow("auto"))

    def _keep(self, name: str, message: Any) -> None:
        self._kept[name].append(message)
        self._arrivals += 1

    def _receive(self) -> None:
        """Take what has arrived, without waiting."""
        for _ in range(_KEPT):
            before = self._arrivals
            self._client.executor.spin_once(timeout_sec=0)
            if self._arrivals == before:
                return

    def _newest_match(self) -> tuple[Any, ...]:
        """The last left image for which labels and objects have come too, with those."""
        labels, objects = ({_stamp(one): one for one in self._kept[name]} for name in ("labels", "objects"))
        for left in reversed(self._kept["left"]):
            if _stamp(left) in labels.keys() & objects.keys():
                return left, labels[_stamp(left)], objects[_stamp(left)]
        return ()

    def _decoded(self, left: Any, labels: Any = None, objects: Any = None) -> Snapshot:
        frame = Frame(self._decoder.picture(left))
        right = min(self._kept["right"], key=lambda one: abs(_stamp(one) - _stamp(left)), default=None)
        if right is not None and abs(_stamp(right) - _stamp(left)) <= _SAME_INSTANT:
            with suppress(InputError):  # depth only sharpens the preview
                frame = Frame(frame.left, self._decoder.picture(right))
        # The labels of a side-by-side image are those of its left half.
        if labels is None or frame.size not in ((labels.width, labels.height), (2 * labels.width, labels.height)):
            return Snapshot(frame, TrackResult(0.0, np.zeros(frame.size[::-1], np.uint8), (), 0.0), left)
        tracked = tuple(map(_tracked_object, objects.objects))
        ids = np.pad(self._decoder.picture(labels), ((0, 0), (0, frame.size[0] - labels.width)))
        return Snapshot(frame, TrackResult(0.0, ids, tracked, 0.0), left)


def _stamp(message: Any) -> int:
    return nanoseconds(message.header.stamp)


def _same(first: tuple[Any, ...], second: tuple[Any, ...]) -> bool:
    return list(map(id, first)) == list(map(id, second))


def _tracked_object(message: Any) -> TrackedObject:
    bbox, extent = (Box(box.x, box.y, box.w, box.h) for box in (message.bbox, message.extent))
    point, size = (np.array([vector.x, vector.y, vector.z]) for vector in (message.position, message.size))
    position = Position(point, np.reshape(message.position_covariance, (3, 3)), size, None)
    return TrackedObject(
        message.id,
        State(message.state),
        message.confidence,
        bbox if bbox.area else None,
        extent,
        position if message.has_position else None,
    )
