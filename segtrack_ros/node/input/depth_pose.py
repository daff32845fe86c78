"""Where a depth camera is from the left one."""

from contextlib import suppress
from typing import Any

from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy

from segtrack_ros.camera.transforms import Transforms
from segtrack_ros.core.arrays import Array

_QOS = {
    "/tf_static": QoSProfile(depth=100, durability=DurabilityPolicy.TRANSIENT_LOCAL),
    "/tf": QoSProfile(depth=100, reliability=ReliabilityPolicy.BEST_EFFORT),
}


class DepthPose:
    """Listens to /tf, which is busy, only once /tf_static has failed to join the two cameras."""

    def __init__(self, node: Node) -> None:
        self._node, self._transforms = node, Transforms()
        self._subscriptions: dict[str, Any] = {}
        self._listen("/tf_static")

    def of(self, depth: Any, left: Any) -> Array | None:
        pose = self._transforms.pose(depth.header.frame_id, left.header.frame_id)
        if pose is None and "/tf" not in self._subscriptions:
            self._listen("/tf")
        return pose

    def close(self) -> None:
        for subscription in filter(None, self._subscriptions.values()):
            self._node.destroy_subscription(subscription)

    def _listen(self, topic: str) -> None:
        self._subscriptions[topic] = None
        with suppress(ImportError):  # ROS from wheels has no TF, and needs none for registered depth
            from tf2_msgs.msg import TFMessage

            self._subscriptions[topic] = self._node.create_subscription(
                TFMessage, topic, lambda message: self._transforms.add(message.transforms), _QOS[topic]
            )
