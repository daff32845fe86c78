"""What the bridge publishes. `make("vision_msgs/msg/Detection2D", **fields)` builds a message."""

from collections.abc import Callable
from typing import Any

import numpy as np

from segtrack_ros.core.box import Box
from segtrack_ros.core.result import State

_CLASS = "object"  # the tracker knows no classes
_UNKNOWN_VARIANCE = 1e6


def box_of(message: Any) -> Box:
    return Box(message.x, message.y, message.w, message.h)


class BridgeMessages:
    def __init__(self, make: Callable[..., Any]) -> None:
        self._make = make

    def detections_2d(self, objects: Any) -> Any:
        """The visible box of each object that is seen."""
        detections = []
        for one in objects.objects:
            if one.state == State.TRACKING:
                x, y = box_of(one.bbox).centre
                centre = self._vision("Pose2D", position=self._vision("Point2D", x=x, y=y))
                box = self._vision("BoundingBox2D", center=centre, size_x=one.bbox.w, size_y=one.bbox.h)
                detections.append(self._detection("Detection2D", objects.header, one, box))
        return self._vision("Detection2DArray", header=objects.header, detections=detections)

    def detections_3d(self, objects: Any, placed: Any, camera_rotation: Any = None) -> Any:
        """`placed` is `objects` in the frame wanted. Boxes stay tight by keeping the camera's axes."""
        detections = []
        for seen, one in zip(objects.objects, placed.objects, strict=True):
            if one.has_position:
                box = self._vision("BoundingBox3D", center=self._pose(one, camera_rotation), size=seen.size)
                detections.append(self._detection("Detection3D", placed.header, one, box))
        return self._vision("Detection3DArray", header=placed.header, detections=detections)

    def transform(self, header: Any, one: Any, frame: str) -> Any:
        """An object's frame has the axes of its parent."""
        shift = self._make("geometry_msgs/msg/Vector3", x=one.position.x, y=one.position.y, z=one.position.z)
        transform = self._make("geometry_msgs/msg/Transform", translation=shift, rotation=self._unturned())
        return self._make(
            "geometry_msgs/msg/TransformStamped", header=header, child_frame_id=frame, transform=transform
        )

    def _detection(self, kind: str, header: Any, one: Any, box: Any) -> Any:
        covariance = np.eye(6) * _UNKNOWN_VARIANCE
        if one.has_position:
            covariance[:3, :3] = np.reshape(one.position_covariance, (3, 3))
        pose = self._make(
            "geometry_msgs/msg/PoseWithCovariance", pose=self._pose(one), covariance=covariance.ravel().tolist()
        )
        hypothesis = self._vision("ObjectHypothesis", class_id=_CLASS, score=float(one.confidence))
        result = self._vision("ObjectHypothesisWithPose", hypothesis=hypothesis, pose=pose)
        return self._vision(kind, header=header, id=str(one.id), results=[result], bbox=box)

    def _pose(self, one: Any, orientation: Any = None) -> Any:
        return self._make("geometry_msgs/msg/Pose", position=one.position, orientation=orientation or self._unturned())

    def _unturned(self) -> Any:
        return self._make("geometry_msgs/msg/Quaternion", w=1.0)

    def _vision(self, kind: str, /, **fields: Any) -> Any:
        return self._make(f"vision_msgs/msg/{kind}", **fields)
