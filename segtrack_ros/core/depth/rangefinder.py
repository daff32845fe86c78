"""One object's distance, position and velocity, from frame to frame."""

from dataclasses import replace
from typing import NamedTuple

from segtrack_ros.core.arrays import Array
from segtrack_ros.core.depth.position import position_of
from segtrack_ros.core.depth.row_alignment import rows_disagree
from segtrack_ros.core.depth.surface import Range, measure_surface
from segtrack_ros.core.depth.velocity import VelocityFilter
from segtrack_ros.core.frame import Frame
from segtrack_ros.core.result import Position
from segtrack_ros.core.window import Window

FORGET_RANGE_AFTER = 4  # frames without a match, until all disparities are searched again
RECHECK_ROWS_AFTER = 100


class Fix(NamedTuple):
    """A position and a sample of the surface, or why there are none."""

    position: Position | None = None
    problem: str = ""
    points: Array | None = None


class Rangefinder:
    """`range` is the object's disparity as last measured, or None."""

    def __init__(self) -> None:
        self.range: Range | None = None
        self._velocity = VelocityFilter()
        self._misses = 0
        self._frames_unrectified: int | None = 0  # None once the rig has passed

    def measure(self, frame: Frame, window: Window, mask: Array, disparities: Array | None, elapsed: float) -> Fix:
        """`mask` and `disparities` are the window's."""
        surface = measure_surface(frame, window, mask, disparities, self.range)
        if not isinstance(surface, str) and frame.right is not None:
            self._check_rows(frame.left, frame.right)
            if self._frames_unrectified is not None:
                surface = "the two images do not match row by row: the pair is not rectified"
        if isinstance(surface, str):
            self._misses += 1
            self.range = self.range if self._misses < FORGET_RANGE_AFTER else None
            return Fix(problem=surface)
        self._misses = 0
        self.range = self.range.updated(surface, elapsed) if self.range else Range(surface.disparity, surface.relief)
        if isinstance(found := position_of(frame, surface), str):
            return Fix(problem=found)
        position, points = found
        velocity = self._velocity.update(frame.stamp, position.point, position.covariance)
        return Fix(replace(position, velocity=velocity), points=points)

    def forget_velocity(self) -> None:
        self._velocity = VelocityFilter()

    def _check_rows(self, left: Array, right: Array) -> None:
        """A rig is checked once; one that fails, again from time to time."""
        if self._frames_unrectified is not None:
            passes = self._frames_unrectified % RECHECK_ROWS_AFTER == 0 and not rows_disagree(left, right)
            self._frames_unrectified = None if passes else self._frames_unrectified + 1
