"""The rectified camera model that turns pixels and disparities into metres."""

import math
from dataclasses import dataclass

from segtrack_ros.core.errors import InputError


@dataclass(frozen=True)
class Camera:
    """The rectified left camera, in pixels of the images given to the tracker.

    `baseline` is the distance to the right camera in metres, or None where it is unknown.
    `disparity_offset` is the disparity of a point at infinity: the left cx minus the right cx.
    """

    fx: float
    fy: float
    cx: float
    cy: float
    baseline: float | None = None
    disparity_offset: float = 0.0

    def __post_init__(self) -> None:
        if not (0 < self.fx < math.inf and 0 < self.fy < math.inf):
            raise InputError(f"the focal lengths must be positive, not {self.fx} and {self.fy}")
        if not math.isfinite(self.cx + self.cy + self.disparity_offset):
            raise InputError("the principal point must be finite")
        if self.baseline is not None and not 0 < self.baseline < math.inf:
            raise InputError(f"the baseline must be positive, not {self.baseline}")
