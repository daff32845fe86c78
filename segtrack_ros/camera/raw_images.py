"""Tells whether a recording still needs rectifying: its calibration looks the same either way."""

import numpy as np

from segtrack_ros.camera.calibration import Calibration
from segtrack_ros.camera.lens import Lens
from segtrack_ros.core.arrays import Array
from segtrack_ros.core.depth.row_alignment import MIN_MATCHES, corner_matches

_MAX_ERROR = 3.0  # pixels; a match that is further off its row counts no more than this
_CLEAR_LEAD = 0.9


def pair_is_raw(left: Array, right: Array, calibrations: tuple[Calibration, Calibration]) -> bool | None:
    """Whether rectifying brings matching points nearer to the same row. None if the images do not tell."""
    points = corner_matches(left, right)
    if len(points[0]) < MIN_MATCHES:
        return None
    size = left.shape[1], left.shape[0]
    sides = zip(calibrations, ("left", "right"), points, strict=True)
    moved = [Lens(calibration, size, side).to_rectified(seen) for calibration, side, seen in sides]
    as_is, rectified = _row_error(*points), _row_error(*moved)
    return rectified < as_is if min(as_is, rectified) < _CLEAR_LEAD * max(as_is, rectified) else None


def _row_error(left: Array, right: Array) -> float:
    return float(np.fmin(np.abs(left[:, 1] - right[:, 1]), _MAX_ERROR).mean())
