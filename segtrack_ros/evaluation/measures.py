"""The benchmarks' measures. Masks are H x W bool."""

import math
from collections.abc import Sequence

import cv2
import numpy as np

from segtrack_ros.core.arrays import Array
from segtrack_ros.core.box import Box

BINS = 10
_BOUNDARY_TOLERANCE = 0.008  # of the image's diagonal


def jaccard(mask: Array, truth: Array) -> float:
    """J: intersection over union, and 1 where both are empty."""
    union = np.count_nonzero(mask | truth)
    return np.count_nonzero(mask & truth) / union if union else 1.0


def boundary_f(mask: Array, truth: Array) -> float:
    """F: the harmonic mean of the shares of each boundary that lie near the other, as DAVIS defines it."""
    box = Box.of_mask(mask | truth)
    if box is None:
        return 1.0
    region = Box(box.x - 1, box.y - 1, box.w + 2, box.h + 2).slices()
    found, wanted = _boundary(mask[region]), _boundary(truth[region])
    if not (found.any() and wanted.any()):
        return float(found.any() == wanted.any())
    radius = math.ceil(_BOUNDARY_TOLERANCE * math.hypot(*truth.shape))
    squares = np.arange(-radius, radius + 1) ** 2
    disk = (squares[:, None] + squares <= radius**2).astype(np.uint8)
    precision = np.count_nonzero(found & cv2.dilate(wanted, disk)) / np.count_nonzero(found)
    recall = np.count_nonzero(wanted & cv2.dilate(found, disk)) / np.count_nonzero(wanted)
    return 2 * precision * recall / (precision + recall) if precision else 0.0


def _boundary(mask: Array) -> Array:
    """1 where a pixel differs from the one to its right, below it, or between those."""
    return cv2.morphologyEx(mask.astype(np.uint8), cv2.MORPH_GRADIENT, np.ones((2, 2), np.uint8), anchor=(0, 0))


def pascal(overlaps: Sequence[float]) -> float:
    """The share of frames whose box overlap exceeds a half."""
    return float(np.mean(np.greater(overlaps, 0.5)))


def auc(overlaps: Sequence[float]) -> float:
    """The mean, over the thresholds 0, 0.05 ... 1, of the share of frames whose overlap exceeds the threshold."""
    return float(np.mean(np.greater.outer(np.minimum(overlaps, 1), np.arange(21) / 20)))


def reliability(posterior: Array, truth: Array) -> Array:
    """3 x BINS: for each tenth of the posterior's range, the pixels, their summed posterior, and those on the object.

    Only pixels count that lie in the true box grown by a quarter on each side. Tables of several frames add up.
    """
    box = Box.of_mask(truth)
    if box is None:
        return np.zeros((3, BINS))
    region = box.grown(1.5).slices()
    values = posterior[region].ravel()
    bins = np.minimum(values * BINS, BINS - 1).astype(np.intp)
    return np.array([np.bincount(bins, weights, BINS) for weights in (None, values, truth[region].ravel())])


def calibration_error(table: Array) -> float:
    """The expected calibration error of a `reliability` table."""
    pixels, claimed, actual = table
    return float(np.abs(claimed - actual).sum() / pixels.sum())
