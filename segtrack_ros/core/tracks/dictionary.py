"""The `dictionary` preset: Xing et al.'s particle filter alone, whose mask is its filled box."""

import numpy as np

from segtrack_ros.core.box import Box
from segtrack_ros.core.config import TrackerConfig
from segtrack_ros.core.depth.rangefinder import Fix
from segtrack_ros.core.dictionary.tracker import DictionaryTracker
from segtrack_ros.core.frame import Frame
from segtrack_ros.core.result import Patch, State
from segtrack_ros.core.tracks.estimate import Company, Estimate


class DictionaryTrack:
    def __init__(self, id: int, frame: Frame, box: Box, config: TrackerConfig) -> None:
        self._id, self._size, self._stamp = id, frame.size, frame.stamp
        self._filter = DictionaryTracker(frame.left, box, config.dictionary, np.random.default_rng([config.seed, id]))
        self._report(box, 1.0)

    def step(self, frame: Frame, company: Company, config: TrackerConfig) -> None:
        if frame.size != self._size:
            self._filter.rescale(frame.size[0] / self._size[0], frame.size[1] / self._size[1])
        if frame.stamp < self._stamp:
            self._filter.lose()
        elapsed = max(frame.stamp - self._stamp, 0.0)
        self._size, self._stamp = frame.size, frame.stamp
        self._report(*self._filter.step(frame.left, elapsed))

    def lose(self) -> None:
        self._filter.lose()
        self._report(self.estimate.tracked.extent, 0.0)

    def _report(self, box: Box, confidence: float) -> None:
        if self._filter.is_lost:
            self.estimate = Estimate.hidden(self._id, State.LOST, box)
            return
        rows, columns = box.intersection(Box(0, 0, *self._size)).slices()
        filled = np.ones((rows.stop - rows.start, columns.stop - columns.start), np.float32)
        patch = Patch(columns.start, rows.start, filled) if filled.size else None
        self.estimate = Estimate.visible(self._id, patch, confidence, box, Fix(problem="this preset measures no depth"))
