"""From an object's segmentation to what is published of it."""

import numpy as np

from segtrack_ros.core.box import Box
from segtrack_ros.core.estimate import NOT_VISIBLE, Estimate
from segtrack_ros.core.frame import Frame
from segtrack_ros.core.locator import Locator
from segtrack_ros.core.ranging import Range, Surface, measure_surface
from segtrack_ros.core.result import Patch, State, TrackedObject
from segtrack_ros.core.segmentation import Segmentation

FORGET_RANGE_AFTER = 4  # frames without a match, until all disparities are searched again


class Reporter:
    """`range` is the object's disparity as last measured, or None."""

    def __init__(self, id: int) -> None:
        self._id, self._locator = id, Locator()
        self.range: Range | None = None
        self._misses = 0

    def visible(
        self, frame: Frame, seen: Segmentation, patch: Patch | None, extent: Box, confidence: float, elapsed: float
    ) -> Estimate:
        surface = measure_surface(frame, seen.window, seen.mask, seen.observation.disparities)
        self._follow(surface, elapsed)
        located = surface if isinstance(surface, str) else self._locator.locate(frame, surface)
        position, problem, points = (None, located, None) if isinstance(located, str) else (located[0], "", located[1])
        confidence = float(np.clip(confidence, 0, 1))
        return Estimate(TrackedObject(self._id, State.TRACKING, confidence, None, extent, position, problem, points), patch)

    def hidden(self, state: State, extent: Box) -> Estimate:
        if state is State.LOST:
            self._locator.restart()
        return Estimate(TrackedObject(self._id, state, 0.0, None, extent, position_problem=NOT_VISIBLE))

    def _follow(self, surface: Surface | str, elapsed: float) -> None:
        if isinstance(surface, str):
            self._misses += 1
            if self._misses >= FORGET_RANGE_AFTER:
                self.range = None
        else:
            self._misses = 0
            self.range = self.range.updated(surface, elapsed) if self.range else Range(surface.disparity, surface.relief)
