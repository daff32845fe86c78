"""Passes detections on to the tracker's ~/init."""

import time
from collections.abc import Callable
from typing import Any

from rclpy.node import Node

from segtrack_ros.camera.image_message import nanoseconds
from segtrack_ros.core.errors import InputError
from segtrack_ros.msg import Box
from segtrack_ros.node.bridge.detections import Detections, upright_box
from segtrack_ros.srv import InitTarget


class TargetRequests:
    """`tracker` is that node's name."""

    def __init__(self, node: Node, tracker: str, report: Callable[[str], None]) -> None:
        self._node, self._report = node, report
        self._init = node.create_client(InitTarget, f"{tracker}/init")
        self._detections = Detections(report)
        self.on_objects = self._detections.observe

    def on_detection(self, detection: Any) -> None:
        """Takes a vision_msgs/Detection2D."""
        try:
            box, stamp = upright_box(detection.bbox), detection.header.stamp
            if not self._init.service_is_ready():
                raise InputError(f"the service {self._init.srv_name} is not there")
        except InputError as error:
            self._report(f"Ignored a detection: {error}")
            return
        object_id = self._detections.request_for(detection.id, box, nanoseconds(stamp), time.monotonic())
        if object_id is not None:
            answer = self._init.call_async(InitTarget.Request(box=Box(**box._asdict()), stamp=stamp, id=object_id))
            answer.add_done_callback(lambda future: self._on_answer(detection.id, future.result()))

    def _on_answer(self, name: str, answer: Any) -> None:
        self._detections.answered(name, answer.id if answer.success else None)
        if answer.success:
            self._node.get_logger().info(f"From a detection: {answer.message}")
        else:
            self._report(f"The tracker refused a detection: {answer.message}")
