"""Tells whether a camera's images still need rectifying: its calibration looks the same either way."""

import re
from collections.abc import Callable

import numpy as np

from segtrack_ros.camera.calibration import Calibration, Calibrations
from segtrack_ros.camera.lens import Lens
from segtrack_ros.core.arrays import Array
from segtrack_ros.core.depth.row_alignment import MIN_MATCHES, corner_matches
from segtrack_ros.core.frame import Frame

_MAX_ERROR = 3.0  # pixels; a match that is further off its row counts no more than this
_CLEAR_LEAD = 0.9


class RawImages:
    """A stereo camera is judged by its first pair, and any other by its topic's name."""

    def __init__(self, tell: Callable[[str], None]) -> None:
        self._tell = tell
        self._judged: tuple[Calibrations, bool] | None = None

    def need_rectifying(self, frame: Frame, calibrations: Calibrations, topic: str, source: str, choice: str) -> bool:
        """`source` and `choice` are the settings `depth_source` and `rectify`."""
        left, right = calibrations
        if choice != "auto":
            return choice == "yes"
        if left is None or not (left.is_raw or (right and right.is_raw)) or (topic and not is_named_raw(topic)):
            return False
        is_likely = bool(topic) or left.is_for_raw_only
        if source != "stereo" or right is None:
            return is_likely and source in ("depth", "disparity")
        if self._judged and self._judged[0] == calibrations:
            return self._judged[1]
        if frame.right is None:
            return is_likely
        is_raw = pair_is_raw(frame.left, frame.right, (left, right))
        if is_raw is None:
            is_raw = is_likely
            self._tell(
                "the first pair does not show whether it is rectified, so the images were taken as "
                + ("raw; if they are not, set rectify to no" if is_raw else "rectified; if not, set rectify to yes")
            )
        self._judged = calibrations, is_raw
        return is_raw


def is_named_raw(topic: str) -> bool:
    return not re.search(r"(?<![a-z])rect", topic)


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
