"""The `paper` preset's track: Roscher et al.'s segmentation alone, placed by its own previous mask."""

from dataclasses import replace

import numpy as np

from segtrack_ros.core.arrays import Array
from segtrack_ros.core.box import Box
from segtrack_ros.core.config import TrackerConfig
from segtrack_ros.core.frame import Frame
from segtrack_ros.core.result import State
from segtrack_ros.core.segmentation.observation import Expectation, Network
from segtrack_ros.core.segmentation.segmenter import Segmenter
from segtrack_ros.core.tracks.estimate import patch_of
from segtrack_ros.core.tracks.reporter import Reporter
from segtrack_ros.core.workers import Workers


class PlainTrack:
    def __init__(
        self, id: int, frame: Frame, mask: Array, config: TrackerConfig, workers: Workers, network: Network | None
    ) -> None:
        self.config, self._size, self._stamp = config, frame.size, frame.stamp
        box = Box.of_mask(mask)
        assert box is not None
        self._box = self._was_at = box
        rng = np.random.default_rng([config.seed, id])
        self._segmenter = Segmenter(frame, mask, Expectation(box, box), config, rng, workers, network)
        self._previous, self._reporter = self._segmenter.first, Reporter(id)
        self.estimate = self._reporter.visible(frame, self._previous, patch_of(mask), box, 1.0, 0.0)

    def step(self, frame: Frame, others: list[Box]) -> None:
        """Figure 1: track the superpixels, predict with the old models, update those, and classify again."""
        segmenter, reporter, previous = self._segmenter, self._reporter, self._previous
        self._box = self._box.mapped(Box(0, 0, *self._size), Box(0, 0, *frame.size))
        elapsed, self._size, self._stamp = frame.stamp - self._stamp, frame.size, frame.stamp
        is_lost = self.estimate.tracked.state is State.LOST
        segmenter.config = replace(self.config, prior=replace(self.config.prior, flow=0.0)) if is_lost else self.config

        observation = segmenter.observe(
            frame, Expectation(self._box, self._box, reporter.range), previous, self._was_at
        )
        predicted = segmenter.classify(observation, previous)
        segmenter.learn(predicted)
        seen = segmenter.classify(observation, previous)

        self._previous = seen
        self._box = self._was_at = seen.box or self._box
        if seen.box is None:
            self.lose()
        else:
            confidence = float(seen.posterior[seen.mask].mean())
            self.estimate = reporter.visible(frame, seen, seen.patch(), self._box, confidence, elapsed)

    def lose(self) -> None:
        self.estimate = self._reporter.hidden(State.LOST, self._box)
