"""Which detections of another node become targets. A detector repeats itself, and must not add an object a frame."""

import math
from collections import deque
from typing import Any

from segtrack_ros.camera.image_message import nanoseconds
from segtrack_ros.core.box import Box
from segtrack_ros.core.errors import InputError
from segtrack_ros.core.result import State
from segtrack_ros.node.bridge.messages import box_of

_SAME_OBJECT = 0.5  # intersection over union
_FRAMES_KEPT = 150


def upright_box(box: Any) -> Box:
    """The box around a vision_msgs/BoundingBox2D, which may be turned."""
    centre, angle = box.center.position, box.center.theta
    if not all(map(math.isfinite, (centre.x, centre.y, angle, box.size_x, box.size_y))):
        raise InputError("its box has a value that is not a finite number")
    if min(box.size_x, box.size_y) <= 0:
        raise InputError(f"its box is {box.size_x:g} by {box.size_y:g} pixels")
    cos, sin = abs(math.cos(angle)), abs(math.sin(angle))
    return Box.around(centre.x, centre.y, box.size_x * cos + box.size_y * sin, box.size_x * sin + box.size_y * cos)


class DetectedTargets:
    """A detection's id, even an empty one, stands for one object for as long as the tracker has that."""

    def __init__(self) -> None:
        self._frames: deque[tuple[int, list[Box]]] = deque(maxlen=_FRAMES_KEPT)
        self._ids: set[int] = set()
        self._object_of: dict[str, int] = {}

    def observe(self, objects: Any) -> None:
        """Take note of a TrackedObjectArray."""
        stamp = nanoseconds(objects.header.stamp)
        while self._frames and self._frames[-1][0] >= stamp:
            self._frames.pop()
        seen = [one for one in objects.objects if one.state == State.TRACKING]
        self._frames.append((stamp, [box_of(box) for one in seen for box in (one.bbox, one.extent)]))
        ids = {one.id for one in objects.objects}
        removed, self._ids = self._ids - ids, ids
        self._object_of = {name: known for name, known in self._object_of.items() if known not in removed}

    def is_tracked(self, box: Box, stamp: int) -> bool:
        """Whether an object was seen there in the frame nearest to `stamp`, or with 0 in the newest."""
        if not self._frames:
            return False
        _, boxes = min(self._frames, key=lambda frame: abs(frame[0] - stamp)) if stamp else self._frames[-1]
        return any(box.overlap(other) >= _SAME_OBJECT for other in boxes)

    def object_for(self, detection_id: str) -> int:
        """The object to correct, or 0 for a new one."""
        return self._object_of.get(detection_id, 0)

    def started(self, detection_id: str, object_id: int) -> None:
        self._object_of[detection_id] = object_id
