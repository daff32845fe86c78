"""The publishers. An output that nobody listens to is not computed."""

import array
from collections.abc import Callable
from functools import cache
from importlib import import_module
from typing import Any

from geometry_msgs.msg import PoseWithCovarianceStamped
from rclpy.node import Node
from sensor_msgs.msg import Image, PointCloud2
from visualization_msgs.msg import MarkerArray

from segtrack_ros.core.result import TrackResult
from segtrack_ros.drawing import draw_overlay
from segtrack_ros.messages import OutputMessages
from segtrack_ros.msg import TrackedObjectArray
from segtrack_ros.node.input.decoding import DecodedCapture
from segtrack_ros.node.rclpy_support import PublisherEventCallbacks

# In order of publication: what steers a robot comes first.
_TYPES = {
    "objects": TrackedObjectArray,
    "mask": Image,
    "pose": PoseWithCovarianceStamped,
    "labels": Image,
    "posterior": Image,
    "points": PointCloud2,
    "markers": MarkerArray,
    "overlay": Image,
}


@cache
def _message_type(name: str) -> type:
    module, _, kind = name.replace("/", ".").rpartition(".")
    return getattr(import_module(module), kind)


def make_message(type_name: str, /, **fields: Any) -> Any:
    """An rclpy message of a type such as "sensor_msgs/msg/Image". A `data` field is a flat uint8 array."""
    data = fields.pop("data", None)
    message = _message_type(type_name)(**fields)
    if data is not None:
        # Assigning would check each byte in Python.
        buffer: array.array[int] = message.data
        buffer.frombytes(data)
    return message


MESSAGES = OutputMessages(make_message)


class Outputs:
    def __init__(self, node: Node, depth: int) -> None:
        self._node = node
        # Every event callback would be polled at each wake of the executor.
        silent = PublisherEventCallbacks(use_default_callbacks=False)
        self._publishers = {
            name: node.create_lifecycle_publisher(kind, f"~/{name}", depth, event_callbacks=silent)
            for name, kind in _TYPES.items()
        }

    def wanted(self) -> bool:
        return any(publisher.get_subscription_count() for publisher in self._publishers.values())

    def publish(self, decoded: DecodedCapture, result: TrackResult, pose_id: int) -> None:
        header = decoded.capture.left.header
        posed = next((one for one in result.objects if pose_id in (0, one.id)), None)
        contents: dict[str, Callable[[], Any]] = {
            "objects": lambda: MESSAGES.objects(header, result),
            "mask": lambda: MESSAGES.image(header, result.mask),
            "pose": lambda: MESSAGES.pose(header, posed) if posed and posed.position else None,
            "labels": lambda: MESSAGES.image(header, result.labels),
            "posterior": lambda: MESSAGES.image(header, result.posterior),
            "points": lambda: MESSAGES.points(header, result),
            "markers": lambda: MESSAGES.markers(header, result),
            "overlay": lambda: MESSAGES.image(header, draw_overlay(decoded.picture, result)),
        }
        for name, publisher in self._publishers.items():
            if publisher.get_subscription_count() and (message := contents[name]()) is not None:
                publisher.publish(message)

    def close(self) -> None:
        for publisher in self._publishers.values():
            self._node.destroy_lifecycle_publisher(publisher)
