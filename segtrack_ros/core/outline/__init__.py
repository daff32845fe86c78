"""From a box or strokes to a full mask.

A window around the mark is cut into regions. Cues from the mark give each a first guess, which rounds of
self-training refine. Several such partitions are averaged, and a minimum cut places the boundary between pixels.
"""

import cv2
import numpy as np

from segtrack_ros.core.arrays import Array
from segtrack_ros.core.mark import MIN_PIXELS, Mark
from segtrack_ros.core.outline.canvas import Canvas, working_picture
from segtrack_ros.core.outline.cut import cut
from segtrack_ros.core.outline.layout import Bounds, Layout
from segtrack_ros.core.outline.motion import own_motion
from segtrack_ros.core.outline.regions import SIDE, Regions
from segtrack_ros.core.outline.self_training import SelfTraining
from segtrack_ros.core.outline.weights import WEIGHTS

_PARTITIONS = 3
_LEAST_OF_BOX = 0.05  # less than this share of a box is no finding


class Outliner:
    """Finds the object that a checked mark's box, strokes or both point out.

    image: H x W x 3 (BGR) or H x W, uint8. disparity: H x W floats, NaN where unknown.
    """

    def __init__(self, image: Array, mark: Mark, disparity: Array | None = None, seed: int = 0) -> None:
        self._shape = image.shape[:2]
        self._layout = Layout.of(mark, image.shape[1], image.shape[0])
        self._canvas = Canvas.of(image, disparity, self._layout)
        self._partitions = _partitions(self._canvas, self._layout.kind, seed) if self._canvas.allowed.any() else []

    def mask(self, later: Array | None = None) -> Array:
        """H x W bool, never empty: every object stroke, no background stroke, and otherwise within the box.

        later: the next image of the video, if there is one yet. It shows what moves against the background.
        """
        layout, allowed = self._layout, self._layout.allowed
        soft = cv2.GaussianBlur(self._found(later).view(np.uint8) * np.uint8(255), (0, 0), 0.7)
        patch = (cv2.resize(soft, allowed.shape[::-1]) > 127) & allowed | layout.on
        least = _LEAST_OF_BOX * np.count_nonzero(allowed) if layout.kind is Bounds.BOX else 0
        mask = np.zeros(self._shape, bool)
        mask[layout.window] = patch if np.count_nonzero(patch) >= max(least, MIN_PIXELS) else allowed
        return mask

    def _found(self, later: Array | None) -> Array:
        canvas = self._canvas
        if not self._partitions:
            return canvas.allowed
        motion, total = np.zeros((2, *canvas.allowed.shape), np.float32)
        if later is not None and later.shape[:2] == self._shape:
            pictures = canvas.picture, working_picture(later, self._layout)
            now, then = (cv2.cvtColor(picture, cv2.COLOR_BGR2GRAY) for picture in pictures)
            motion = own_motion(now, then, canvas.allowed)
        for partition in self._partitions:
            total += partition.log_odds(motion)
        return cut(canvas, total / _PARTITIONS)


def _partitions(canvas: Canvas, kind: Bounds, seed: int) -> list[SelfTraining]:
    smooth = cv2.GaussianBlur(canvas.lab, (0, 0), 0.8)
    first_offset = np.random.default_rng(seed).integers(SIDE, size=2)
    offsets = [(first_offset + turn * SIDE // _PARTITIONS) % SIDE for turn in range(_PARTITIONS)]
    return [
        SelfTraining(canvas, Regions.cut(canvas.picture, smooth, canvas.allowed, at), WEIGHTS[kind]) for at in offsets
    ]
