"""For grey images: lightness, and how fast it changes in four directions at two scales."""

import cv2
import numpy as np

from segtrack_ros.core.arrays import Array
from segtrack_ros.core.jit import kernel, unsigned
from segtrack_ros.core.segmentation.observation import Observation

MEMORY = 5
PERMANENT = True
_LIGHTNESS_SCALES = np.array([1 / 45, 1 / 22], np.float32)
_CHANGE_SCALE = 0.4
_COARSE = 3  # window pixels


def features(observation: Observation) -> Array | None:
    if not observation.picture.is_grey:
        return None
    grey, superpixels = observation.picture.grey, observation.superpixels
    scales = (grey, 1), (cv2.blur(grey, (_COARSE, _COARSE)), _COARSE)
    changes = np.hstack([_mean_changes(image, step, superpixels.labels, len(superpixels)) for image, step in scales])
    return np.hstack([observation.lab_moments[:, ::3] * _LIGHTNESS_SCALES, _CHANGE_SCALE * np.log1p(changes)])


@kernel
def _mean_changes(grey: Array, step: int, labels: Array, count: int) -> Array:
    """K x 4: the mean absolute difference to the pixel `step` to the right, below, and along both diagonals."""
    sums, pixels = np.zeros((count, 4), np.float32), np.full((count, 1), 1e-3, np.float32)
    for y in range(grey.shape[0] - step):
        for x in range(step + y % 2, grey.shape[1] - step, 2):
            k, own = unsigned(labels[y, x]), np.float32(grey[y, x])
            pixels[k, 0] += 1
            for direction, (dy, dx) in enumerate(((0, step), (step, 0), (step, step), (step, -step))):
                sums[k, direction] += abs(np.float32(grey[y + dy, x + dx]) - own)
    return sums / pixels
