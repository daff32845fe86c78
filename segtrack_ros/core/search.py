"""Where a hidden or lost object might be, at a bounded cost a frame."""

import cv2
import numpy as np

from segtrack_ros.core.box import Box
from segtrack_ros.core.frame import Frame
from segtrack_ros.core.palette import Palette
from segtrack_ros.core.window import Window

OVERVIEW_SIDE = 128


def by_colour(frame: Frame, palette: Palette, size: tuple[float, float]) -> Box:
    """The box of this size where the object's colours stand out most from their surround."""
    window = Window.covering(Box(0, 0, *frame.size), OVERVIEW_SIDE)
    crop = window.crop(frame.left)
    lab = cv2.cvtColor(crop if crop.ndim == 3 else cv2.cvtColor(crop, cv2.COLOR_GRAY2BGR), cv2.COLOR_BGR2Lab)
    odds = np.maximum(palette.rarity(lab) - 0.5, 0) ** 2
    sides = np.array(size) * window.from_image.diagonal()[:2]
    inner, outer = (tuple(int(side) | 1 for side in factor * sides) for factor in (0.8, 1.8))
    contrast = cv2.blur(odds, inner, borderType=cv2.BORDER_CONSTANT) - cv2.blur(odds, outer, borderType=cv2.BORDER_CONSTANT)
    x, y, _ = window.to_image @ (*cv2.minMaxLoc(contrast)[3], 1)
    return Box.around(x, y, *size)
