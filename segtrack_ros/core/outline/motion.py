"""What moves against the background."""

import cv2
import numpy as np

from segtrack_ros.core.arrays import Array

_SAMPLE_STEP = 23
_FLOW_NOISE = 0.3  # pixels
_CLEAR_LEAD = 0.12  # by how much more of the bounds than of their surround must stir, for the cue to count fully


def own_motion(grey: Array, later_grey: Array, allowed: Array) -> Array:
    """h x w, 0 to 1: how clearly each pixel departs from the affine motion of the pixels that are not allowed.

    It fades to 0 where the allowed part stirs no more than the rest, as with a still object among moving things.
    """
    matcher = cv2.DISOpticalFlow.create(cv2.DISOPTICAL_FLOW_PRESET_MEDIUM)
    matcher.setFinestScale(0)
    places = np.dstack(list(np.indices(grey.shape, np.float32)[::-1]))
    moved = places + matcher.calc(grey, later_grey, None)  # type: ignore[call-overload]
    before, after = (np.ascontiguousarray(points[~allowed][::_SAMPLE_STEP]) for points in (places, moved))
    background = cv2.estimateAffine2D(before, after, method=cv2.LMEDS)[0] if len(before) > 3 else None
    if background is None:
        return np.zeros(grey.shape, np.float32)
    speed = np.linalg.norm(moved - cv2.transform(places, background), axis=2)
    telling = 0.5 * np.percentile(speed[allowed], 80) + 2 * np.percentile(speed[~allowed], 70) + _FLOW_NOISE
    stir = speed**2 / (speed**2 + telling**2)
    return stir * np.clip((stir[allowed].mean() - stir[~allowed].mean()) / _CLEAR_LEAD, 0, 1)
