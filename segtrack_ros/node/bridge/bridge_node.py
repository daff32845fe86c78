"""The bridge's parameters, topics and wiring."""

from typing import Any

from rcl_interfaces.msg import FloatingPointRange, ParameterDescriptor
from rclpy.node import Node
from rclpy.validate_topic_name import validate_topic_name
from tf2_ros import TransformBroadcaster
from vision_msgs.msg import Detection2D, Detection2DArray, Detection3DArray

from segtrack_ros.camera.image_message import nanoseconds
from segtrack_ros.core.settings import Rule
from segtrack_ros.msg import TrackedObjectArray
from segtrack_ros.node.bridge.messages import BridgeMessages
from segtrack_ros.node.bridge.motion import FixedFrame
from segtrack_ros.node.bridge.target_requests import TargetRequests
from segtrack_ros.node.bridge.transforms import CameraPoses
from segtrack_ros.node.health.notices import Notices
from segtrack_ros.node.input.subscription import FollowingSubscription
from segtrack_ros.node.outputs import make_message
from segtrack_ros.node.paused_player import PausedPlayer
from segtrack_ros.node.rclpy_support import steady_timer

_MESSAGES = BridgeMessages(make_message)
_DEPTH = 50


class BridgeNode(Node):
    def __init__(self) -> None:
        super().__init__("segtrack_bridge")
        tracker = self._parameter("tracker", "segtrack", "The tracker's node.")
        validate_topic_name(tracker)
        self._tracker = self.resolve_topic_name(tracker, only_expand=True)
        frame = self._parameter("fixed_frame", "", "The frame of the 3D outputs. Empty is the left optical frame.")
        timeout = self._parameter("transform_timeout", 0.5, "Seconds to wait for the camera's pose there.", 10.0)
        self._report = Notices(lambda text: self.get_logger().warning(text)).report
        self._fixed = FixedFrame(frame.lstrip("/"))
        self._poses = CameraPoses(self, self._fixed.name, timeout, self._report) if frame else None
        self._requests = TargetRequests(self, self._tracker, self._report)
        self._broadcast: dict[int, int] = {}  # the stamp of each object's last transform

        self._detections_2d = self.create_publisher(Detection2DArray, "~/detections_2d", _DEPTH)
        self._detections_3d = self.create_publisher(Detection3DArray, "~/detections_3d", _DEPTH)
        self._objects = self.create_publisher(TrackedObjectArray, "~/objects", _DEPTH)
        self._broadcaster = TransformBroadcaster(self)
        self.create_subscription(TrackedObjectArray, f"{self._tracker}/objects", self._on_objects, _DEPTH)
        target = FollowingSubscription(self, Detection2D, "~/target", self._requests.on_detection, _DEPTH)
        target.follow("auto")

        steady_timer(self, 0.25, lambda: target.follow("auto"))
        if self._poses is not None:
            steady_timer(self, 0.02, self._publish_in_fixed_frame)
        about = "A paused `ros2 bag play`, which the tracker is told to resume once no transform can be missed."
        if player := self._parameter("paused_player", "", about):
            PausedPlayer(self, player, next_node=self._tracker)

    def _parameter(self, name: str, default: Any, description: str, longest: float | None = None) -> Any:
        # The rule checks the type. Unlike rclpy, it takes `1` for `1.0`.
        descriptor = ParameterDescriptor(description=description, read_only=True, dynamic_typing=True)
        if longest:
            descriptor.floating_point_range = [FloatingPointRange(from_value=0.0, to_value=longest)]
        value = self.declare_parameter(name, default, descriptor).value
        return Rule(description, 0.0, longest).checked(name, value, default)

    def _on_objects(self, objects: Any) -> None:
        self._requests.on_objects(objects)
        if self._detections_2d.get_subscription_count():
            self._detections_2d.publish(_MESSAGES.detections_2d(objects))
        if self._poses is None:
            self._publish_3d(objects, objects)
        else:
            self._poses.add(objects)
            self._publish_in_fixed_frame()

    def _publish_in_fixed_frame(self) -> None:
        assert self._poses is not None
        for objects, camera in self._poses.ready():
            self._publish_3d(objects, self._fixed.express(objects, camera), camera.rotation)

    def _publish_3d(self, objects: Any, placed: Any, camera_rotation: Any = None) -> None:
        self._objects.publish(placed)
        if self._detections_3d.get_subscription_count():
            self._detections_3d.publish(_MESSAGES.detections_3d(objects, placed, camera_rotation))
        stamp = nanoseconds(placed.header.stamp)
        # The tracker repeats a frame after a service call, and TF complains of a repeated stamp.
        new = [one for one in placed.objects if one.has_position and self._broadcast.get(one.id) != stamp]
        self._broadcast.update((one.id, stamp) for one in new)
        if new and not placed.header.frame_id:
            self._report("No TF frames: the left image's frame_id is empty")
        elif new:
            frames = [_MESSAGES.transform(placed.header, one, f"{self._tracker[1:]}/object_{one.id}") for one in new]
            self._broadcaster.sendTransform(frames)
