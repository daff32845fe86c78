"""From subscriptions to captures."""

import time
from collections.abc import Callable
from functools import partial
from typing import Any

from rclpy.node import Node
from sensor_msgs.msg import CameraInfo, CompressedImage, Image
from stereo_msgs.msg import DisparityImage

from segtrack_ros.camera.calibration import calibrations_for
from segtrack_ros.camera.depth_images import ASSUMED_UNITS
from segtrack_ros.camera.image_message import check, image_shape, nanoseconds
from segtrack_ros.camera.pairing import LEFT, PARTNER
from segtrack_ros.camera.preparation import is_side_by_side
from segtrack_ros.core.errors import InputError
from segtrack_ros.node.health.notices import Notices
from segtrack_ros.node.input.capture import ReceivedCapture, picture_of
from segtrack_ros.node.input.decoding import calibration_source, calibrations_of
from segtrack_ros.node.input.depth_pose import DepthPose
from segtrack_ros.node.input.pairing import Pairing
from segtrack_ros.node.input.subscription import FollowingSubscription
from segtrack_ros.node.input.synchroniser import Synchroniser
from segtrack_ros.node.parameters import Parameters

TICK = 0.1  # seconds between calls of `tick`

_PARTNERS = ("right", "depth", "disparity")
_TICKS_BETWEEN_LOOKS = 10  # at the publishers of a topic that is delivering


class Inputs:
    """Subscribes to the cameras, and hands each left image to `deliver`, with its partner if one came in time."""

    def __init__(
        self, node: Node, parameters: Parameters, notices: Notices, deliver: Callable[[list[ReceivedCapture]], None]
    ) -> None:
        self._node, self._parameters, self._notices, self._deliver = node, parameters, notices, deliver
        self.pairing = Pairing()
        self.synchroniser = Synchroniser()
        self.unusable = 0
        # Waiting is timed in ticks, so that a stalled process does not give up on images that it has yet to read.
        self._ticks = 0
        self._last_left_stamp = 0
        self._infos: dict[str, CameraInfo] = {}
        self.subscriptions: dict[str, FollowingSubscription] = {}

        settings = parameters.settings
        # These come first, so that one which arrives along with an image is read before it.
        self._calibration = calibration_source(settings)
        self._depth_pose = DepthPose(node) if settings.depth_source == "depth" else None
        if not self._calibration and (settings.depth_source != "none" or settings.rectify == "yes"):
            self._subscribe_info("left", "left/camera_info")
        if not self._calibration and settings.depth_source in ("stereo", "side_by_side"):
            self._subscribe_info("right", "right/camera_info")
        if settings.depth_source == "depth":
            self._subscribe_info("depth", self._depth_info_topic())
            if not settings.depth_scale:
                node.get_logger().info(ASSUMED_UNITS)
        self._subscribe_images("left", "left/image_rect", Image, settings.image_transport)
        if settings.depth_source == "stereo":
            self._subscribe_images("right", "right/image_rect", Image, settings.image_transport)
        elif settings.depth_source == "depth":
            self._subscribe_images("depth", "depth/image_rect", Image, settings.depth_transport)
        elif settings.depth_source == "disparity":
            self._subscribe_images("disparity", "disparity", DisparityImage, "raw")
        self._partner = next((one.stream for name, one in self.subscriptions.items() if name in _PARTNERS), None)
        self.tick()

    def tick(self) -> None:
        self._ticks += 1
        silent_since = time.monotonic() - TICK
        for subscription in self.subscriptions.values():
            if subscription.stream.last_arrival < silent_since or self._ticks % _TICKS_BETWEEN_LOOKS == 0:
                subscription.follow(self._parameters.settings.reliability)
        self._pass_on(self.pairing.expire(self._ticks * TICK, self._parameters.settings.sync_timeout))

    def close(self) -> None:
        for subscription in self.subscriptions.values():
            subscription.close()
        if self._depth_pose:
            self._depth_pose.close()

    def _subscribe_images(self, name: str, topic: str, kind: type, transport: str) -> None:
        if transport != "raw":
            topic = self._node.resolve_topic_name(topic)
            kind, topic = CompressedImage, f"{topic.removesuffix(f'/{transport}')}/{transport}"
        depth = 200 if self._parameters.settings.every_frame else 5
        callback = partial(self._on_image, name)
        self.subscriptions[name] = FollowingSubscription(self._node, kind, topic, callback, depth)

    def _depth_info_topic(self) -> str:
        """Beside the depth image's topic, unless it is remapped."""
        resolve, own = self._node.resolve_topic_name, "depth/camera_info"
        if resolve(own) != resolve(own, only_expand=True):
            return own
        image = resolve("depth/image_rect").removesuffix(f"/{self._parameters.settings.depth_transport}")
        return f"{image.rpartition('/')[0]}/camera_info"

    def _subscribe_info(self, side: str, topic: str) -> None:
        name = f"{side} info"
        callback = partial(self._on_info, name)
        self.subscriptions[name] = FollowingSubscription(self._node, CameraInfo, topic, callback, 1, latching=True)

    def _on_info(self, name: str, message: CameraInfo) -> None:
        self.subscriptions[name].stream.note(0, time.monotonic())
        self._infos[name] = message

    def _on_image(self, name: str, message: Any) -> None:
        stream, arrived = self.subscriptions[name].stream, time.monotonic()
        stamp = stream.note(nanoseconds(message.header.stamp), arrived)
        try:
            if not isinstance(message, CompressedImage):
                check(picture_of(message))
        except InputError as error:
            self.unusable += 1
            self._notices.report(f"Dropped an image from {stream.topic}: {error}")
            return
        if self._partner and (self._partner.count or not self._is_side_by_side(message)):
            self._pass_on(self._paired(LEFT if name == "left" else PARTNER, stamp, message, arrived))
        else:
            self._pass_on([ReceivedCapture(stamp, message, arrived)])

    def _paired(self, side: int, stamp: int, message: Any, arrived: float) -> list[ReceivedCapture]:
        settings, now, ready = self._parameters.settings, self._ticks * TICK, []
        if side == LEFT:
            if stamp < self._last_left_stamp:
                ready += self.pairing.flush()
            self._last_left_stamp = stamp
            self.pairing.hold(ReceivedCapture(stamp, message, arrived), now)
        for left_stamp, partner in self.synchroniser.add(side, stamp, message, settings.sync_tolerance):
            ready += self.pairing.pair(left_stamp, partner, now, settings.sync_timeout)
        return ready + self.pairing.expire(now, settings.sync_timeout)

    def _is_side_by_side(self, left: Any) -> bool:
        try:
            shape = image_shape(left)
        except InputError:
            return False
        own = calibrations_of(self._infos.get("left info"), self._infos.get("right info"))
        calibrations, _ = calibrations_for(self._calibration, shape, own)
        return is_side_by_side(shape[::-1], calibrations, self._parameters.settings)

    def _pass_on(self, captures: list[ReceivedCapture]) -> None:
        for capture in captures:
            capture.left_info, capture.partner_info = self._infos.get("left info"), self._infos.get("right info")
            capture.topic = self.subscriptions["left"].stream.topic
            if self._depth_pose and self._partner and capture.partner:
                capture.partner_topic = self._partner.topic
                capture.partner_pose = self._depth_pose.of(capture.partner, capture.left)
                # The CameraInfo beside a depth image may be the colour camera's.
                info = self._infos.get("depth info")
                if info and info.header.frame_id in ("", capture.partner.header.frame_id):
                    capture.partner_info = info
        if captures:
            self._deliver(captures)
