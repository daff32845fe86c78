"""What has been drawn for one object, in image pixels."""

from dataclasses import dataclass
from enum import Enum

import cv2
import numpy as np

from segtrack_ros.core.arrays import Array
from segtrack_ros.core.box import Box
from segtrack_ros.core.mark import Mark

Point = tuple[int, int]


class Tool(Enum):
    BOX = "box"
    OBJECT = "object"
    BACKGROUND = "background"


@dataclass
class Drag:
    """The mouse's path from press to release."""

    tool: Tool
    radius: int
    points: list[Point]


class Sketch:
    """The last box counts, and a later stroke covers an earlier one."""

    def __init__(self, width: int, height: int) -> None:
        self._width, self._height = width, height
        self.drags: list[Drag] = []

    @property
    def box(self) -> Box | None:
        """It includes both of the pixels between which it was dragged."""
        for drag in reversed(self.drags):
            if drag.tool is Tool.BOX:
                (x0, y0), (x1, y1) = drag.points[0], drag.points[-1]
                dragged = Box(min(x0, x1), min(y0, y1), abs(x1 - x0) + 1, abs(y1 - y0) + 1)
                return dragged.intersection(Box(0, 0, self._width, self._height))
        return None

    def strokes(self, scale: float = 1.0) -> tuple[Array, Array]:
        """The object's and the background's painted pixels, each H x W bool, in the image resized by `scale`."""
        paint = np.zeros(scaled_size(self._width, self._height, scale)[::-1], np.uint8)
        for drag in self.drags:
            if drag.tool is not Tool.BOX:
                path = ((np.array([drag.points[0], *drag.points]) + 0.5) * scale).astype(np.int32)
                width = max(round(2 * drag.radius * scale), 1)
                cv2.polylines(paint, [path], False, 1 if drag.tool is Tool.OBJECT else 2, width)
        return paint == 1, paint == 2

    def mark(self) -> Mark:
        on, off = self.strokes()
        return Mark(
            box=self.box, object_strokes=on if on.any() else None, background_strokes=off if off.any() else None
        )


def scaled_size(width: int, height: int, scale: float) -> tuple[int, int]:
    return max(round(width * scale), 1), max(round(height * scale), 1)
