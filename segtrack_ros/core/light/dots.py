"""A depth camera's projected dots, which stay where they are in an infrared image while the scene moves."""

import cv2
import numpy as np

from segtrack_ros.core.arrays import Array

STRIPS, STRIP_ROWS = 3, 24  # that are tested
WIDTH_PER_RADIUS = 320  # dots are taken to be at most this many times narrower than the image, in radius
CONTRAST = 10  # grey levels
LEAST_SHARE, BRIGHT_OVER_DARK = 0.005, 4.0


def without_dots(image: Array) -> Array:
    """The image itself, unless it is grey and strewn with small bright spots but not with dark ones."""
    tops = [(2 * strip + 1) * len(image) // (2 * STRIPS) for strip in range(STRIPS)]
    sample = np.concatenate([image[top : top + STRIP_ROWS] for top in tops])
    if sample.ndim == 3:
        if (sample[::8, ::8, 0] != sample[::8, ::8, 2]).any():
            return image
        sample = np.ascontiguousarray(sample[..., 1])
    residuals = cv2.subtract(sample, cv2.medianBlur(sample, 5), dtype=cv2.CV_16S)
    contrast = max(CONTRAST, 2 * cv2.meanStdDev(residuals)[1].item())
    bright, dark = np.count_nonzero(residuals > contrast), np.count_nonzero(residuals < -contrast)
    if bright < max(LEAST_SHARE * sample.size, BRIGHT_OVER_DARK * dark):
        return image
    side = 2 * max(round(image.shape[1] / WIDTH_PER_RADIUS), 2) + 1
    return cv2.morphologyEx(image, cv2.MORPH_OPEN, np.ones((side, side), np.uint8))
