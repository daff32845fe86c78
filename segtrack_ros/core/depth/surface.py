"""One object's distance: which pixels lie at its depth, and what that depth is."""

from dataclasses import dataclass, replace

import numpy as np

from segtrack_ros.core.arrays import Array
from segtrack_ros.core.depth import point_matching, stereo
from segtrack_ros.core.frame import Frame
from segtrack_ros.core.window import Window

SURE_CORRELATION = 0.45
MIN_AGREEING = 0.3  # share of the mask that must lie at one depth
MAX_POINTS = 1000
GATE = 2.5  # tolerances that the object's depth may be from the expected one
NO_MATCH = (
    "the two images do not match on the object: it has no texture, has a repeating one or is too near, "
    "or the pair is not rectified"
)
AMBIGUOUS = "the match is ambiguous: the object's pattern repeats, so the two images agree at several distances"


@dataclass(frozen=True, eq=False)
class Surface:
    """The visible surface, as measured in one frame."""

    centre: Array  # x, y in the image
    disparity: float
    deviation: float  # of `disparity`
    relief: float  # how far most of the surface is from `disparity`, as a share of it
    points: Array  # N x 3: x, y, disparity


@dataclass(frozen=True)
class Range:
    """What is expected of an object's disparity."""

    disparity: float
    relief: float
    rate: float = 0.0  # relative change a second

    def after(self, elapsed: float) -> "Range":
        return replace(self, disparity=self.disparity * float(np.exp(np.clip(self.rate * elapsed, -0.2, 0.2))))

    def updated(self, surface: Surface, elapsed: float) -> "Range":
        rate = self.rate
        if elapsed > 0 and min(self.disparity, surface.disparity) > 1:
            rate += 0.5 * (np.log(surface.disparity / self.disparity) / elapsed - rate)
        return Range(surface.disparity, self.relief + 0.1 * (surface.relief - self.relief), rate)

    def offsets(self, disparities: Array, likely: Array, window: Window, angle: float) -> Array:
        """H x W: each pixel's disparity less the object's, in tolerances. `likely` is where the object should be.

        The object's own is measured near the expected one only, so that an occluder cannot take its place.
        An object that spans `angle` radians is taken to be nearly as deep as it is wide, or as deep as it was seen.
        """
        relief = min(max(0.4 * angle, self.relief), 1.2 * angle, 0.3)
        tolerance = 0.4 * _matching_step(window) + relief * abs(self.disparity)
        values = disparities[::3, ::3][likely[::3, ::3]]
        near = values[np.abs(values - self.disparity) < GATE * tolerance]
        own = _median(near) if len(near) > 0.2 * len(values) else self.disparity
        return (disparities - np.float32(own)) * np.float32(1 / tolerance)


def measure_surface(
    frame: Frame, window: Window, mask: Array, disparities: Array | None = None, known: Range | None = None
) -> Surface | str:
    """The surface under `mask` (H x W bools in the window), or why it has no depth.

    Without `disparities`, the whole range is searched. A match must be the only one, unless it continues `known`.
    """
    if not stereo.has_depth(frame):
        return "there is no right image or depth image"
    pixels, points = _sample(window, mask)
    if len(pixels) == 0:
        return "the mask is empty"
    angle = np.sqrt(np.count_nonzero(mask) * window.pixel_area) / stereo.focal_length(frame)
    is_pair = frame.right is not None
    if disparities is None:
        expected, correlation = point_matching.find_disparity(frame, points) if is_pair else (0.0, 0.0)
        if correlation > SURE_CORRELATION and point_matching.is_ambiguous(
            frame, points, np.full(len(points), expected)
        ):
            return AMBIGUOUS
        if expected < -2 and correlation > SURE_CORRELATION:
            return "the disparity is negative: the cameras may be swapped"
        disparities = stereo.disparity_map(frame, window, expected)
    values, step = disparities.ravel()[pixels], _matching_step(window)
    measured = values[~np.isnan(values)]
    median = _median(measured) if len(measured) else np.nan
    agree = np.abs(values - median) < step + min(2 * angle, 0.4) * abs(median)
    in_both = np.count_nonzero(points[:, 0] > median + stereo.offset(frame)) if is_pair else len(values)
    if np.count_nonzero(agree) < MIN_AGREEING * max(in_both, len(values) / 5):
        return NO_MATCH if is_pair else "too few of the depths on the object are known and agree"
    centre, points, values = points.mean(axis=0), points[agree], values[agree]
    noise = 0.005 * median if frame.depth is not None else 0.1 * step
    if is_pair:
        correction, is_match = point_matching.check_disparities(frame, points, values)
        if not is_match:
            return NO_MATCH
        values = values + correction
        continues = known and abs(median + correction - known.disparity) < 1 + 0.05 * known.disparity
        if not continues and point_matching.is_ambiguous(frame, points, values):
            return AMBIGUOUS
    disparity = _median(values)
    spread = float(np.partition(np.abs(values - disparity), len(values) * 9 // 10)[len(values) * 9 // 10])
    relief = spread / max(disparity, 1.0)
    return Surface(centre, disparity, float(np.hypot(noise, 0.15 * spread)), relief, np.column_stack([points, values]))


def disparity_near(frame: Frame, window: Window, mask: Array, likely: float) -> float | None:
    """The disparity under a mask that may be partly hidden, with a preference for `likely`."""
    pixels, points = _sample(window, mask)
    if len(pixels) == 0 or not stereo.has_depth(frame):
        return None
    if frame.right is not None:
        disparity, correlation = point_matching.find_disparity(frame, points, likely)
        return disparity if correlation > 0.15 and disparity > 0 else None
    values = stereo.disparity_map(frame, window, likely).ravel()[pixels]
    near, known = values[np.abs(values - likely) < 0.1 * likely], values[values > 0]
    return next((_median(part) for part in (near, known) if len(part) > 0.25 * len(values)), None)


def _sample(window: Window, mask: Array) -> tuple[Array, Array]:
    """Some of the mask's pixels, as flat indices and as N x 2 points in the image."""
    pixels = np.flatnonzero(mask)
    pixels = pixels[:: len(pixels) // MAX_POINTS + 1]
    points = np.column_stack(np.divmod(pixels, window.width)[::-1])
    return pixels, points * window.to_image.diagonal()[:2] + window.to_image[:2, 2]


def _matching_step(window: Window) -> float:
    """Image pixels in one of the matcher's."""
    return max(float(np.sqrt(window.pixel_area)) / stereo.SHRINK, 1.0)


def _median(values: Array) -> float:
    return float(np.partition(values, len(values) // 2)[len(values) // 2])
