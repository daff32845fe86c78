"""The executable `select`: marks objects with the mouse, on the live left image."""

import argparse
import sys
import time
from collections import deque
from functools import partial
from typing import Any

import numpy as np
from sensor_msgs.msg import CompressedImage, Image

from segtrack_ros.core.arrays import Array
from segtrack_ros.core.box import Box
from segtrack_ros.core.config import TrackerConfig
from segtrack_ros.core.errors import InputError
from segtrack_ros.core.frame import Frame
from segtrack_ros.core.mark import Mark
from segtrack_ros.core.result import Position, State, TrackedObject, TrackResult
from segtrack_ros.core.tracker import preview
from segtrack_ros.marking.display import open_window
from segtrack_ros.marking.editor import Editor
from segtrack_ros.marking.subject import View
from segtrack_ros.msg import TrackedObjectArray
from segtrack_ros.node.client import Client, run_tool
from segtrack_ros.node.decoding import image_decoder
from segtrack_ros.node.outputs import MESSAGES
from segtrack_ros.node.subscription import FollowingSubscription
from segtrack_ros.recordings.image_message import nanoseconds

_KEPT = 60  # messages of each topic, among which an image and its results are matched
_RESULT_WAIT = 1.0  # seconds without a match, after which images are shown bare


def main() -> int:
    parser = argparse.ArgumentParser(
        prog="ros2 run segtrack_ros select", description="Mark, correct and remove objects in a window."
    )
    return run_tool("select", parser, _select)


def _select(client: Client, _args: argparse.Namespace) -> None:
    tracker = LiveTracker(client)
    editor = Editor(tracker, partial(preview, config=TrackerConfig()))
    window = open_window(editor, instead="`ros2 run segtrack_ros init` with --box X,Y,W,H or --mask FILE")
    tracker.connect()
    window.run()


class LiveTracker:
    """The running node, as the marking window's subject. A view's source is its left image's message."""

    live = True

    def __init__(self, client: Client) -> None:
        self._client, self._decoder = client, image_decoder()
        self._kept: dict[str, deque[Any]] = {name: deque(maxlen=_KEPT) for name in ("left", "labels", "objects")}
        self._arrivals = 0
        self._view: View | None = None
        self._shown: tuple[Any, ...] = ()
        self._matched_at = 0.0

    def connect(self) -> None:
        client = self._client
        client.wait_until_ready()
        self._topic = client.text_parameter("left_topic")
        if not self._topic:
            raise InputError(f"the node {client.tracker} is not active")
        kind = CompressedImage if client.text_parameter("image_transport") == "compressed" else Image
        camera = FollowingSubscription(client.node, kind, self._topic, partial(self._keep, "left"), depth=5)
        camera.follow("auto")
        client.node.create_timer(0.5, lambda: camera.follow("auto"))
        for name, kind in ("labels", Image), ("objects", TrackedObjectArray):
            client.node.create_subscription(kind, f"{client.tracker}/{name}", partial(self._keep, name), 5)

    def newest(self) -> View:
        self._receive()
        if not self._kept["left"]:
            raise InputError(f"Waiting for an image on {self._topic}")
        messages = self._newest_match()
        if messages and not _same(messages, self._shown):
            self._matched_at = time.monotonic()
        elif not messages and (self._view is None or time.monotonic() - self._matched_at > _RESULT_WAIT):
            messages = (self._kept["left"][-1],)
        if self._view is None or (messages and not _same(messages, self._shown)):
            self._view, self._shown = self._decoded(*messages), messages
        return self._view

    def submit(self, view: View, mask: Array, object_id: int | None) -> int:
        source: Any = view.source
        return self._client.init(Mark(mask=mask, id=object_id), MESSAGES.image(source.header, view.frame.left))[0]

    def remove(self, object_id: int) -> None:
        self._client.remove(object_id)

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

    def _decoded(self, left: Any, labels: Any = None, objects: Any = None) -> View:
        frame = Frame(self._decoder.picture(left))
        if labels is None or (labels.width, labels.height) != frame.size:
            return View(frame, TrackResult(0.0, np.zeros(frame.size[::-1], np.uint8), (), 0.0), left)
        tracked = tuple(map(_tracked_object, objects.objects))
        return View(frame, TrackResult(0.0, self._decoder.picture(labels), tracked, 0.0), left)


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


if __name__ == "__main__":
    sys.exit(main())
