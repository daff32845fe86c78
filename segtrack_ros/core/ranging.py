"""One object's distance: which pixels lie at its depth, and where that puts it in space."""

from dataclasses import dataclass

import numpy as np

from segtrack_ros.core import stereo
from segtrack_ros.core.arrays import Array
from segtrack_ros.core.box import Box
from segtrack_ros.core.frame import Frame
from segtrack_ros.core.window import Window
from segtrack_ros.core.xp import X

MIN_CORRELATION = 0.4
MIN_AGREEING = 0.3  # share of the mask that must lie at one depth
MAX_POINTS = 1500
FORGET_AFTER = 5  # frames without a good match, until the whole range is searched again
GATE = X("gate", 2.0)  # tolerances


@dataclass(frozen=True, eq=False)
class Surface:
    """The visible surface, as measured in one frame."""

    centre: Array  # x, y in the image
    disparity: float
    deviation: float  # of `disparity`
    points: Array  # N x 3: x, y, disparity


class Ranger:
    def __init__(self) -> None:
        self.disparity: float | None = None
        self._rate = 0.0  # relative change a second
        self._misses = 0

    def expected(self, elapsed: float) -> float | None:
        return None if self.disparity is None else self.disparity * np.exp(np.clip(self._rate * elapsed, -0.2, 0.2))

    def tolerance(self, frame: Frame, extent: Box, window: Window) -> float:
        """How far a disparity may be from the object's: it is taken to be about as deep as it is wide."""
        angle = np.sqrt(extent.area) / stereo.focal_length(frame)
        noise = X("dn", 0.4) * max(np.sqrt(window.pixel_area) / stereo.SHRINK, 1.0)
        return float(noise + min(X("da", 0.5) * angle, 0.25) * abs(self.disparity or 0.0))

    def measure(self, frame: Frame, window: Window, extent: Box, mask: Array, disparities: Array | None, elapsed: float) -> Surface | str:
        """The surface under `mask` (H x W bools in the window), or why it has no depth. Updates the estimate."""
        if not stereo.has_depth(frame):
            self.disparity = None
            return "there is no right image or depth image"
        surface = self._surface(frame, window, extent, mask, disparities)
        if isinstance(surface, str):
            self._misses += 1
            if self._misses >= FORGET_AFTER:
                self.disparity = None
            return surface
        if self.disparity is not None and elapsed > 0 and min(self.disparity, surface.disparity) > 1:
            self._rate += 0.5 * (np.log(surface.disparity / self.disparity) / elapsed - self._rate)
        self.disparity, self._misses = surface.disparity, 0
        return surface

    def _surface(self, frame: Frame, window: Window, extent: Box, mask: Array, disparities: Array | None) -> Surface | str:
        rows, columns = np.divmod(np.flatnonzero(mask), window.width)
        if len(rows) == 0:
            return "the mask is empty"
        every = len(rows) // MAX_POINTS + 1
        to_image = window.to_image
        centre = (to_image @ (columns.mean(), rows.mean(), 1))[:2]
        rows, columns = rows[::every], columns[::every]
        points = np.column_stack([columns, rows]) * to_image.diagonal()[:2] + to_image[:2, 2]
        if disparities is None:
            expected = None
            if frame.right is not None:
                expected, correlation = stereo.find_disparity(frame, points)
                if expected < -2 and correlation > MIN_CORRELATION:
                    return "the disparity is negative: the cameras may be swapped"
            disparities = stereo.disparity_map(frame, window, expected)
        values = disparities[rows, columns]
        known = values[~np.isnan(values)]
        if len(known) < MIN_AGREEING * len(values):
            return _NO_MATCH if frame.right is not None else "the depth image has too few values on the object"
        median = float(np.median(known))
        step = max(np.sqrt(window.pixel_area) / stereo.SHRINK, 1.0)
        angle = np.sqrt(extent.area) / stereo.focal_length(frame)
        agree = np.abs(values - median) < step + min(1.5 * angle, 0.4) * abs(median)
        if agree.mean() < MIN_AGREEING:
            return _NO_MATCH if frame.right is not None else "the depths on the object disagree"
        points, values = points[agree], values[agree]
        if frame.right is not None and stereo.match_quality(frame, points, values) < MIN_CORRELATION + 0.1:
            return _NO_MATCH
        noise = 0.15 * step if frame.depth is None else 0.005 * median
        deviation = float(np.hypot(noise, 0.25 * values.std()))
        return Surface(centre, float(np.median(values)), deviation, np.column_stack([points, values]))


_NO_MATCH = "the two images do not match on the object: it has no texture or is too near, or the pair is not rectified"


def depth_offsets(disparities: Array, likely: Array, expected: float, tolerance: float) -> Array:
    """H x W: each pixel's disparity less the object's, in tolerances. `likely` says where the object should be.

    The object's own is measured near `expected` only, so that an occluder cannot take its place.
    """
    values = disparities[::3, ::3][likely[::3, ::3]]
    near = values[np.abs(values - expected) < GATE * tolerance]
    own = np.median(near) if len(near) > 0.2 * len(values) else expected
    return (disparities - np.float32(own)) / np.float32(tolerance)
