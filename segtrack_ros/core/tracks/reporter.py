"""From an object's segmentation to what is published of it."""

import numpy as np

from segtrack_ros.core.box import Box
from segtrack_ros.core.depth.position import Locator
from segtrack_ros.core.depth.row_alignment import rows_disagree
from segtrack_ros.core.depth.surface import Range, Surface, measure_surface
from segtrack_ros.core.frame import Frame
from segtrack_ros.core.result import Patch, State, TrackedObject
from segtrack_ros.core.segmentation.segmentation import Segmentation
from segtrack_ros.core.tracks.estimate import NOT_VISIBLE, Estimate

FORGET_RANGE_AFTER = 4  # frames without a match, until all disparities are searched again
RECHECK_ROWS_AFTER = 100


class Reporter:
    """`range` is the object's disparity as last measured, or None."""

    def __init__(self, id: int) -> None:
        self._id, self._locator = id, Locator()
        self.range: Range | None = None
        self._misses = 0
        self._frames_unrectified: int | None = 0

    def visible(
        self, frame: Frame, seen: Segmentation, patch: Patch | None, extent: Box, confidence: float, elapsed: float
    ) -> Estimate:
        surface = measure_surface(frame, seen.window, seen.mask, seen.observation.disparities)
        if not isinstance(surface, str) and self._is_unrectified(frame):
            surface = "the two images do not match row by row: the pair is not rectified"
        self._follow(surface, elapsed)
        located = surface if isinstance(surface, str) else self._locator.locate(frame, surface)
        position, problem, points = (None, located, None) if isinstance(located, str) else (located[0], "", located[1])
        confidence = float(np.clip(confidence, 0, 1))
        return Estimate(
            TrackedObject(self._id, State.TRACKING, confidence, None, extent, position, problem, points), patch
        )

    def hidden(self, state: State, extent: Box) -> Estimate:
        if state is State.LOST:
            self._locator.restart()
        return Estimate(TrackedObject(self._id, state, 0.0, None, extent, position_problem=NOT_VISIBLE))

    def _is_unrectified(self, frame: Frame) -> bool:
        """A rig is checked once; one that fails, again from time to time."""
        if frame.right is None:
            return False
        if self._frames_unrectified is not None:
            is_due = self._frames_unrectified % RECHECK_ROWS_AFTER == 0
            passes = is_due and not rows_disagree(frame.left, frame.right)
            self._frames_unrectified = None if passes else self._frames_unrectified + 1
        return self._frames_unrectified is not None

    def _follow(self, surface: Surface | str, elapsed: float) -> None:
        if isinstance(surface, str):
            self._misses += 1
            if self._misses >= FORGET_RANGE_AFTER:
                self.range = None
        else:
            self._misses = 0
            self.range = (
                self.range.updated(surface, elapsed) if self.range else Range(surface.disparity, surface.relief)
            )
