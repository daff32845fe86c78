"""The part of an image in which particles are weighed."""

import math

import cv2
import numpy as np

from segtrack_ros.core.arrays import Array
from segtrack_ros.core.dictionary.affine import SIZE, box_of, scaled_states
from segtrack_ros.core.dictionary.patches import SIDE, describe


class Neighbourhood:
    """The image within `reach` object sizes of a state, shrunk so that the object is about one patch large."""

    def __init__(self, image: Array, state: Array, reach: float) -> None:
        box, (height, width) = box_of(state), image.shape[:2]
        margin = reach * math.exp(state[SIZE])
        left, top = int(np.clip(box.x - margin, 0, width - 2)), int(np.clip(box.y - margin, 0, height - 2))
        right, bottom = int(max(box.x + box.w + margin, left + 2)), int(max(box.y + box.h + margin, top + 2))
        crop = image[top:bottom, left:right]
        size = tuple(
            max(round(n * min(1.3 * SIDE / side, 1)), 2) for n, side in zip(crop.shape[1::-1], box[2:], strict=True)
        )
        self.image = cv2.resize(crop, size, interpolation=cv2.INTER_AREA)
        self._origin = np.array([left, top, 0, 0, 0, 0])
        self._factors = size[0] / crop.shape[1], size[1] / crop.shape[0]

    def inside(self, states: Array) -> Array:
        return scaled_states(states - self._origin, *self._factors)

    def describe(self, states: Array) -> Array:
        return describe(self.image, self.inside(states))
