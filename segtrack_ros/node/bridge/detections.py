"""Which detections of another node become targets. A detector repeats itself, and must not add an object a frame."""

import math
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from segtrack_ros.camera.image_message import nanoseconds
from segtrack_ros.core.box import Box
from segtrack_ros.core.errors import InputError
from segtrack_ros.core.result import State
from segtrack_ros.node.bridge.messages import box_of

_SAME_OBJECT = 0.5  # intersection over union
_FRAMES_KEPT = 150
_BETWEEN_CORRECTIONS = 1.0  # seconds; results do not tell when a correction has taken effect
_PATIENCE = 10.0  # seconds for a request to have its effect


def upright_box(box: Any) -> Box:
    """The box around a vision_msgs/BoundingBox2D, which may be turned."""
    centre, angle = box.center.position, box.center.theta
    if not all(map(math.isfinite, (centre.x, centre.y, angle, box.size_x, box.size_y))):
        raise InputError("its box has a value that is not a finite number")
    if min(box.size_x, box.size_y) <= 0:
        raise InputError(f"its box is {box.size_x:g} by {box.size_y:g} pixels")
    cos, sin = abs(math.cos(angle)), abs(math.sin(angle))
    return Box.around(centre.x, centre.y, box.size_x * cos + box.size_y * sin, box.size_x * sin + box.size_y * cos)


@dataclass
class _Asked:
    """The last request that a detection id caused."""

    box: Box
    time: float
    object_id: int  # 0 until the tracker has named a new object
    is_correction: bool
    is_answered: bool = False
    has_appeared: bool = False


class Detections:
    """A detection's id, even an empty one, stands for one object for as long as the tracker has that.

    The tracker answers before it has caught up, and detections come late. So after a request, results that do not
    show its effect yet are no reason for another. `now` is seconds on any one clock.
    """

    def __init__(self, report: Callable[[str], None]) -> None:
        self._report = report
        self._frames: deque[tuple[int, dict[int, list[Box]]]] = deque(maxlen=_FRAMES_KEPT)  # seen boxes, by object
        self._asked: dict[str, _Asked] = {}

    def observe(self, objects: Any) -> None:
        """Take note of a TrackedObjectArray."""
        stamp = nanoseconds(objects.header.stamp)
        while self._frames and self._frames[-1][0] >= stamp:
            self._frames.pop()
        boxes = {
            one.id: [box_of(one.bbox), box_of(one.extent)] if one.state == State.TRACKING else []
            for one in objects.objects
        }
        self._frames.append((stamp, boxes))
        for name, asked in list(self._asked.items()):
            if asked.object_id in boxes:
                asked.has_appeared = True
            elif asked.has_appeared and asked.is_answered:
                del self._asked[name]  # it was removed

    def request_for(self, name: str, box: Box, stamp: int, now: float) -> int | None:
        """The object that this detection is to correct, 0 for a new one, or None if it calls for nothing."""
        self._give_up(now)
        seen = self._seen_in(stamp)
        coming = {key: one.box for key, one in self._asked.items() if not one.is_answered or one.object_id not in seen}
        known = [*coming.values(), *(box for boxes in seen.values() for box in boxes)]
        if name in coming or any(box.overlap(other) >= _SAME_OBJECT for other in known):
            return None
        last = self._asked.get(name)
        if last and last.is_correction and now - last.time < _BETWEEN_CORRECTIONS:
            return None
        self._asked[name] = _Asked(box, now, last.object_id if last else 0, is_correction=last is not None)
        return self._asked[name].object_id

    def answered(self, name: str, object_id: int | None) -> None:
        """The id in the tracker's answer, or None if it refused."""
        if asked := self._asked.get(name):
            asked.object_id, asked.is_answered = object_id or asked.object_id, True
            asked.has_appeared = asked.object_id in self._seen_in(0)
            if not asked.object_id:
                del self._asked[name]

    def _seen_in(self, stamp: int) -> dict[int, list[Box]]:
        """In the frame nearest to `stamp`, or with 0 in the newest."""
        if not self._frames:
            return {}
        return (min(self._frames, key=lambda frame: abs(frame[0] - stamp)) if stamp else self._frames[-1])[1]

    def _give_up(self, now: float) -> None:
        for name, asked in list(self._asked.items()):
            if now - asked.time > _PATIENCE and not (asked.is_answered and asked.has_appeared):
                del self._asked[name]
                self._report(f"A detection has started no object after {_PATIENCE:g} s; see the tracker's diagnostics")
