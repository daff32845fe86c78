"""The `dictionary` preset: Xing et al.'s particle filter alone, whose mask is its filled box."""

import numpy as np

from segtrack_ros.core.box import Box
from segtrack_ros.core.config import TrackerConfig
from segtrack_ros.core.dictionary.tracker import DictionaryTracker
from segtrack_ros.core.frame import Frame
from segtrack_ros.core.result import Patch, State, TrackedObject
from segtrack_ros.core.tracks.estimate import NOT_VISIBLE, Estimate


class TemplateTrack:
    def __init__(self, id: int, frame: Frame, box: Box, config: TrackerConfig) -> None:
        self.config, self._id, self._size, self._stamp = config, id, frame.size, frame.stamp
        self._filter = DictionaryTracker(frame.left, box, config.dictionary, np.random.default_rng([config.seed, id]))
        self._report(box, 1.0)

    def step(self, frame: Frame, others: list[Box]) -> None:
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
            self.estimate = Estimate(TrackedObject(self._id, State.LOST, 0.0, None, box, position_problem=NOT_VISIBLE))
            return
        rows, columns = box.intersection(Box(0, 0, *self._size)).slices()
        filled = np.ones((rows.stop - rows.start, columns.stop - columns.start), np.float32)
        tracked = TrackedObject(self._id, State.TRACKING, confidence, None, box, None, "this preset measures no depth")
        self.estimate = Estimate(tracked, Patch(columns.start, rows.start, filled) if filled.size else None)
