"""The `paper` preset's track: Roscher et al.'s segmentation alone, placed by its own previous mask."""

from dataclasses import replace

import numpy as np

from segtrack_ros.core.arrays import Array
from segtrack_ros.core.box import Box
from segtrack_ros.core.config import TrackerConfig
from segtrack_ros.core.depth.rangefinder import Rangefinder
from segtrack_ros.core.frame import Frame
from segtrack_ros.core.placement.pose import Pose
from segtrack_ros.core.result import State
from segtrack_ros.core.segmentation.observer import Observer
from segtrack_ros.core.segmentation.segmenter import Segmenter, marked_segmentation
from segtrack_ros.core.segmentation.sighting import Sighting
from segtrack_ros.core.tracks.estimate import Company, Estimate, patch_of


class PaperTrack:
    def __init__(self, id: int, frame: Frame, mask: Array, config: TrackerConfig, observer: Observer) -> None:
        box = Box.of_mask(mask)
        assert box is not None
        self._id, self._observer, self._size, self._stamp = id, observer, frame.size, frame.stamp
        pose, rng = Pose(box, box), np.random.default_rng([config.seed, id])
        observation = observer.observe_marked(frame.left, pose, config)
        self._marked = self._last = Sighting(marked_segmentation(observation, mask), pose)
        self._segmenter, self._rangefinder = Segmenter(self._marked, config.views, rng, observer.workers), Rangefinder()
        self._segmenter.learn(self._marked.seen, config.learner, np.ones(len(observation.superpixels)))
        fix = self._rangefinder.measure(frame, self._last.seen.window, self._last.seen.mask, None, 0.0)
        self.estimate = Estimate.visible(id, patch_of(mask), 1.0, box, fix)

    def step(self, frame: Frame, company: Company, config: TrackerConfig) -> None:
        """Figure 1: track the superpixels, predict with the old models, update those, and classify again."""
        segmenter, last = self._segmenter, self._last
        box = last.pose.anchor.mapped(Box(0, 0, *self._size), Box(0, 0, *frame.size))
        if self.estimate.tracked.state is State.LOST:  # search the whole image: without P_S and P_B
            config = replace(config, prior=replace(config.prior, flow=0.0, box=100.0))

        pose = Pose(box, box, self._rangefinder.range)
        observation = self._observer.observe(frame, frame.left, pose, last, self._marked, config)
        predicted = segmenter.segment(observation, last.seen, config)
        segmenter.learn(predicted, config.learner, np.ones(len(observation.superpixels)))
        seen = segmenter.segment(observation, last.seen, config)

        box, elapsed = seen.box or box, frame.stamp - self._stamp
        self._last, self._size, self._stamp = Sighting(seen, Pose(box, box)), frame.size, frame.stamp
        if seen.box is None:
            self.lose()
        else:
            fix = self._rangefinder.measure(frame, seen.window, seen.mask, observation.disparities, elapsed)
            self.estimate = Estimate.visible(self._id, seen.patch(), seen.posterior[seen.mask].mean(), box, fix)

    def lose(self) -> None:
        self._rangefinder.forget_velocity()
        self.estimate = Estimate.hidden(self._id, State.LOST, self._last.pose.anchor)
