"""How someone points out an object."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from segtrack_ros.core.arrays import Array
from segtrack_ros.core.box import Box
from segtrack_ros.core.errors import InputError
from segtrack_ros.core.frame import size_text
from segtrack_ros.core.limits import MAX_OBJECT_ID

MIN_PIXELS = 9
_CLICK_RADIUS = 2

Points = Sequence[tuple[float, float]]


@dataclass(frozen=True, eq=False)
class Mark:
    """A full mask, or else any of a box, strokes and clicks. Images are H x W, non-zero where painted.

    box: x, y, w, h in 0-based pixels.
    id: 1 to 255. That of a tracked object corrects it; None takes the lowest free id.
    points, background_points: clicks, as x, y in 0-based pixels. They count as small strokes.
    name: what the object is. It is the caller's to keep, and does not affect tracking.
    """

    mask: Array | None = None
    box: tuple[float, float, float, float] | None = None
    object_strokes: Array | None = None
    background_strokes: Array | None = None
    id: int | None = None
    points: Points | None = None
    background_points: Points | None = None
    name: str | None = None

    def check(self, width: int, height: int) -> None:
        """Raise InputError unless this marks an object in an image of the given size."""
        if self.id is not None and not 1 <= self.id <= MAX_OBJECT_ID:
            raise InputError(f"an object's id must be 1 to {MAX_OBJECT_ID}, not {self.id}")
        if self.name is not None and not (isinstance(self.name, str) and self.name.strip()):
            raise InputError(f"an object's name must be text that is not empty, not {self.name!r}")
        clicks = [_clicked_pixels(points, width, height) for points in (self.points, self.background_points)]
        if both := clicks[0] & clicks[1]:
            raise InputError(f"the point {min(both)} is on both the object and the background")
        images = {
            "mask": self.mask,
            "object strokes": self.object_strokes,
            "background strokes": self.background_strokes,
        }
        painted = {name: image for name, image in images.items() if image is not None}
        for name, image in painted.items():
            if not isinstance(image, np.ndarray) or image.ndim != 2:
                raise InputError(f"the {name} must be an H x W array")
            if image.shape != (height, width):
                raise InputError(f"the size of the {name} is {size_text(image)} but the image is {width}x{height}")
        if self.mask is not None:
            if self.box is not None or len(painted) > 1 or any(clicks):
                raise InputError("give a mask, or a box, strokes and points, not both")
            _check_mask(self.mask)
            return
        on, off = self.strokes(width, height)
        if self.box is not None:
            _check_box(self.box, width, height)
            if off[Box(*self.box).slices()].all() and not on.any():
                raise InputError("the background strokes cover the whole box")
        elif not on.any():
            raise InputError("nothing is marked: give a mask, a box, or points or strokes on the object")

    def strokes(self, width: int, height: int) -> tuple[Array, Array]:
        """H x W bools: what is painted or clicked on the object, and on the background. No pixel is in both."""
        on, off = (
            np.zeros((height, width), bool) if strokes is None else np.ascontiguousarray(strokes != 0)
            for strokes in (self.object_strokes, self.background_strokes)
        )
        clicks = [_clicked_pixels(points, width, height) for points in (self.points, self.background_points)]
        for image, pixels in zip((on, off), clicks, strict=True):
            for pixel in pixels:
                cv2.circle(image.view(np.uint8), pixel, _CLICK_RADIUS, [1], cv2.FILLED)
        for x, y in clicks[1]:
            on[y, x] = False
        return on, off & ~on


def _clicked_pixels(points: Points | None, width: int, height: int) -> set[tuple[int, int]]:
    try:
        values = np.array(() if points is None else points, float)
        pairs = [(float(x), float(y)) for x, y in values.reshape(len(values), 2)]
    except (TypeError, ValueError):
        raise InputError(f"points are a list of x, y pairs, not {points!r:.60}") from None
    for x, y in pairs:
        if not (0 <= x < width and 0 <= y < height):
            raise InputError(f"the point ({x:g}, {y:g}) lies outside the {width}x{height} image")
    return {(int(x), int(y)) for x, y in pairs}


def _check_mask(mask: Array) -> None:
    pixels = np.count_nonzero(mask)
    if pixels == 0:
        raise InputError("the mask is empty")
    if pixels < MIN_PIXELS:
        raise InputError(f"the mask is too small: {pixels} of the {MIN_PIXELS} pixels needed")
    if mask.size - pixels < max(MIN_PIXELS, 0.01 * mask.size):
        raise InputError("the mask covers the whole image, which leaves no background to learn from")


def _check_box(box: tuple[float, float, float, float], width: int, height: int) -> None:
    if len(box) != 4 or not all(map(math.isfinite, box)) or min(box[2:]) <= 0:
        raise InputError(f"a box is x, y, w, h with positive w and h, not {tuple(box)}")
    visible = Box(*box).intersection(Box(0, 0, width, height))
    if visible.area == 0:
        raise InputError(f"the box {tuple(box)} lies outside the {width}x{height} image")
    if min(visible.w, visible.h) < 3:
        raise InputError(f"the box {tuple(box)} is too small: at least 3x3 pixels must lie in the image")
    if visible.area > 0.99 * width * height:
        raise InputError("the box covers the whole image, which leaves no background to learn from")
