"""Tells whether a recording still needs rectifying: its calibration looks the same either way."""

import cv2
import numpy as np

from segtrack_ros.core.arrays import Array
from segtrack_ros.recordings.calibration import Calibration
from segtrack_ros.recordings.lens import Lens

_MIN_MATCHES = 20
_MAX_ERROR = 3.0  # pixels; a match that is further off its row counts no more than this
_CLEAR_LEAD = 0.9


def pair_is_raw(left: Array, right: Array, calibrations: tuple[Calibration, Calibration]) -> bool | None:
    """Whether rectifying brings matching points nearer to the same row. None if the images do not tell."""
    points = _matches(left, right)
    if len(points[0]) < _MIN_MATCHES:
        return None
    size = left.shape[1], left.shape[0]
    sides = zip(calibrations, ("left", "right"), points, strict=True)
    moved = [Lens(calibration, size, side).to_rectified(seen) for calibration, side, seen in sides]
    as_is, rectified = _row_error(*points), _row_error(*moved)
    return rectified < as_is if min(as_is, rectified) < _CLEAR_LEAD * max(as_is, rectified) else None


def _row_error(left: Array, right: Array) -> float:
    return float(np.fmin(np.abs(left[:, 1] - right[:, 1]), _MAX_ERROR).mean())


def _matches(left: Array, right: Array) -> tuple[Array, Array]:
    """Two N x 2 arrays: corners paired by their descriptors, then aligned to a fraction of a pixel."""
    greys = [cv2.equalizeHist(cv2.cvtColor(i, cv2.COLOR_BGR2GRAY) if i.ndim == 3 else i) for i in (left, right)]
    detector = cv2.ORB.create(nfeatures=600, nlevels=2, edgeThreshold=16, patchSize=21)
    (left_corners, left_looks), (right_corners, right_looks) = (detector.detectAndCompute(i, None) for i in greys)
    if not (left_corners and right_corners):
        return np.empty((0, 2)), np.empty((0, 2))
    pairs = cv2.BFMatcher(cv2.NORM_HAMMING, crossCheck=True).match(left_looks, right_looks)
    pairs = sorted(pairs, key=lambda pair: pair.distance)[: len(pairs) // 2 + 1]
    start = np.array([left_corners[pair.queryIdx].pt for pair in pairs], np.float32)
    guess = np.array([right_corners[pair.trainIdx].pt for pair in pairs], np.float32)
    end, status, _ = cv2.calcOpticalFlowPyrLK(
        greys[0], greys[1], start, guess, winSize=(11, 11), maxLevel=0, flags=cv2.OPTFLOW_USE_INITIAL_FLOW
    )
    found = status.ravel() == 1
    return start[found].astype(float) + 0.5, end[found].astype(float) + 0.5
