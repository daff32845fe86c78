"""A window's pixels, in the colour spaces that the stages need."""

from copy import copy

import cv2
import numpy as np

from segtrack_ros.core.arrays import Array
from segtrack_ros.core.jit import kernel
from segtrack_ros.core.window import Window

# Chroma differences count double: shading changes them less than it does lightness.
CHROMA_GAIN = 2.0
LAB_SCALE = 0.6
_CONTRAST_TO_CHROMA = (100 + 8 * np.log(np.arange(256) + 2)).astype(np.uint8)
_MEAN_TO_CHROMA = (100 + 0.15 * np.arange(256)).astype(np.uint8)


class Picture:
    """bgr, lab: H x W x 3 uint8. grey, contrast: H x W uint8. planes: 3 x H x W float32 Lab, for distances.

    A grey picture has texture in place of a and b. Pass `is_grey` to keep that choice from frame to frame.
    """

    def __init__(self, image: Array, window: Window, is_grey: bool | None = None) -> None:
        self.window = window
        self._convert(window.crop(image), is_grey)

    def recoloured(self, bgr: Array) -> "Picture":
        other = copy(self)
        other._convert(bgr, self.is_grey)
        return other

    def _convert(self, crop: Array, is_grey: bool | None) -> None:
        self.bgr = crop if crop.ndim == 3 else cv2.cvtColor(crop, cv2.COLOR_GRAY2BGR)
        self.grey = cv2.cvtColor(self.bgr, cv2.COLOR_BGR2GRAY)
        self.lab = cv2.cvtColor(self.bgr, cv2.COLOR_BGR2Lab)
        self.is_grey: bool = bool(np.ptp(self.lab[::4, ::4, 1:]) <= 2) if is_grey is None else is_grey
        self.contrast = cv2.blur(cv2.morphologyEx(self.grey, cv2.MORPH_GRADIENT, np.ones((3, 3), np.uint8)), (5, 5))
        if self.is_grey:  # local contrast and local mean, scaled to spread about as far as colours do
            self.lab[:, :, 1] = cv2.LUT(self.contrast, _CONTRAST_TO_CHROMA)
            self.lab[:, :, 2] = cv2.LUT(cv2.blur(self.grey, (7, 7)), _MEAN_TO_CHROMA)
        self.planes = _planes(self.lab)


@kernel
def _planes(lab: Array) -> Array:
    planes = np.empty((3, lab.shape[0], lab.shape[1]), np.float32)
    for y in range(lab.shape[0]):
        for x in range(lab.shape[1]):
            planes[0, y, x] = np.float32(lab[y, x, 0]) * np.float32(LAB_SCALE)
            planes[1, y, x] = np.float32(lab[y, x, 1]) * np.float32(LAB_SCALE * CHROMA_GAIN)
            planes[2, y, x] = np.float32(lab[y, x, 2]) * np.float32(LAB_SCALE * CHROMA_GAIN)
    return planes
