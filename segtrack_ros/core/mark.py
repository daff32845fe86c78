"""How someone points out an object."""

import math
from dataclasses import dataclass

import numpy as np

from segtrack_ros.core.arrays import Array
from segtrack_ros.core.box import Box
from segtrack_ros.core.errors import InputError
from segtrack_ros.core.frame import size_text
from segtrack_ros.core.limits import MAX_OBJECT_ID

MIN_PIXELS = 9


@dataclass(frozen=True, eq=False)
class Mark:
    """A full mask, or else a box, strokes, or both. Images are H x W, non-zero where painted.

    box: x, y, w, h in 0-based pixels.
    id: 1 to 255. That of a tracked object corrects it; None takes the lowest free id.
    """

    mask: Array | None = None
    box: tuple[float, float, float, float] | None = None
    object_strokes: Array | None = None
    background_strokes: Array | None = None
    id: int | None = None

    def check(self, width: int, height: int) -> None:
        """Raise InputError unless this marks an object in an image of the given size."""
        if self.id is not None and not 1 <= self.id <= MAX_OBJECT_ID:
            raise InputError(f"an object's id must be 1 to {MAX_OBJECT_ID}, not {self.id}")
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
            if self.box is not None or len(painted) > 1:
                raise InputError("give a mask, or a box and strokes, not both")
            _check_mask(self.mask)
        elif self.box is not None:
            _check_box(self.box, width, height)
            is_covered = self.background_strokes is not None and self.background_strokes[Box(*self.box).slices()].all()
            if is_covered and (self.object_strokes is None or not self.object_strokes.any()):
                raise InputError("the background strokes cover the whole box")
        elif self.object_strokes is None or not self.object_strokes.any():
            raise InputError("nothing is marked: give a mask, a box or strokes on the object")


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
