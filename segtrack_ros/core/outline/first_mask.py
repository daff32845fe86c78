"""The full mask that a mark stands for."""

import cv2
import numpy as np

from segtrack_ros.core.arrays import Array
from segtrack_ros.core.box import Box
from segtrack_ros.core.config import WindowSettings
from segtrack_ros.core.depth import stereo
from segtrack_ros.core.depth.surface import measure_surface
from segtrack_ros.core.frame import Frame
from segtrack_ros.core.light.dots import without_dots
from segtrack_ros.core.mark import Mark
from segtrack_ros.core.outline import Outliner
from segtrack_ros.core.window import Window


class Given:
    """A marked mask, which needs no outlining."""

    expected_overlap = 1.0

    def __init__(self, mask: Array) -> None:
        self._mask = np.ascontiguousarray(mask != 0)

    def mask(self, later: Array | None = None) -> Array:
        return self._mask


def outliner_for(frame: Frame, mark: Mark, seed: int) -> Outliner | Given:
    return (
        Outliner(without_dots(frame.left), mark, _disparities(frame, mark), seed)
        if mark.mask is None
        else Given(mark.mask)
    )


def _disparities(frame: Frame, mark: Mark) -> Array | None:
    """H x W around the mark, NaN elsewhere; None where the middle of the mark has no reliable depth."""
    if not stereo.has_depth(frame):
        return None
    middle, off = mark.strokes(*frame.size)
    if mark.box is not None:
        box = Box(*mark.box).intersection(Box(0, 0, *frame.size))
        middle[box.grown(0.5).slices()] |= not middle.any()
    else:
        marked = Box.of_mask(middle | off) or Box(0, 0, *frame.size)
        box = Box.around(*marked.centre, *[max(marked[2:])] * 2)
    window = Window.around(box, frame.size, WindowSettings(margin=0.5))
    surface = measure_surface(frame, window, window.crop_nearest(middle.view(np.uint8)))
    if isinstance(surface, str):
        return None
    disparities = stereo.disparity_map(frame, window, surface.disparity)
    return cv2.warpAffine(disparities, window.to_image[:2], frame.size, flags=cv2.INTER_NEAREST, borderValue=[np.nan])
