"""Everything that is known of how one object looks."""

from collections.abc import Callable
from copy import copy
from dataclasses import dataclass, replace

import numpy as np

from segtrack_ros.core import evidence
from segtrack_ros.core.arrays import Array
from segtrack_ros.core.box import Box
from segtrack_ros.core.config import TrackerConfig
from segtrack_ros.core.correlation.filter import CorrelationFilter, Match
from segtrack_ros.core.dictionary.model import TemplateModel
from segtrack_ros.core.frame import Frame
from segtrack_ros.core.observation import Expectation, Network
from segtrack_ros.core.ranging import Range
from segtrack_ros.core.segmentation import Segmentation
from segtrack_ros.core.segmenter import Segmenter
from segtrack_ros.core.workers import Workers
from segtrack_ros.core.xp import X


@dataclass(frozen=True, eq=False)
class Sighting:
    """The object as it was accepted in some frame; a later frame is segmented from one of these."""

    seen: Segmentation
    anchor: Box
    body: Box
    range: Range | None

    def rescaled(self, before: Box, image: Box) -> "Sighting":
        """The same, had the image been of another size."""
        observation, window = self.seen.observation, self.seen.window
        picture = copy(observation.picture)
        picture.window = replace(window, box=window.box.mapped(before, image))
        superpixels = replace(observation.superpixels, window=picture.window)
        seen = replace(self.seen, observation=replace(observation, picture=picture, superpixels=superpixels))
        range = self.range and replace(self.range, disparity=self.range.disparity * image.w / before.w)
        return Sighting(seen, self.anchor.mapped(before, image), self.body.mapped(before, image), range)


@dataclass(frozen=True, eq=False)
class Look:
    """A segmentation at some place, and the evidence that it is the object."""

    seen: Segmentation
    evidence: evidence.Evidence

    @property
    def expectation(self) -> Expectation:
        return self.seen.observation.expectation


class Appearance:
    def __init__(
        self,
        frame: Frame,
        mask: Array,
        first: Expectation,
        config: TrackerConfig,
        rng: np.random.Generator,
        workers: Workers,
        network: Network | None,
    ) -> None:
        self._workers = workers
        filter = workers.start("locate", CorrelationFilter, frame.left, first.anchor, config.correlation)
        self._templates = TemplateModel(frame.left, first.anchor, config.dictionary, np.random.default_rng(rng.integers(2**31)))
        self.segmenter = Segmenter(frame, mask, first, config, rng, workers, network)
        self.filter = filter()
        self._fill = np.count_nonzero(mask) / first.anchor.area  # the usual share of the anchor that the mask covers
        self._lesson: Sighting | None = None
        self._studying: Callable[[], None] | None = None

    def look(self, frame: Frame, match: Match, reference: Sighting, range: Range | None) -> Look:
        """Segment the object at the filter's `match`, carrying its mask over from `reference`."""
        expectation = Expectation(match.box, reference.body.mapped(reference.anchor, match.box), range)
        observation = self.segmenter.observe(frame, expectation, reference.seen, reference.anchor)
        self.finish_learning()
        seen = self.segmenter.classify(observation, reference.seen)
        with self._workers.stage("evidence"):
            usual_area = self._fill * match.box.area
            return Look(seen, evidence.gather(frame, seen, match.score, self._templates, self.segmenter.palette, usual_area))

    def learn_box(self, image: Array, anchor: Box) -> None:
        self.filter.learn(image, anchor)
        self._templates.learn(image, anchor)

    def note(self, sighting: Sighting, is_trusted: bool) -> None:
        """Keep a trusted sighting to learn from, which is done beside the next frame's measurements."""
        self._lesson = sighting if is_trusted else None
        change = sighting.seen.area / sighting.anchor.area - self._fill
        self._fill += change * (X("fu", 0.1) if change > 0 else X("fd", 0.02))

    def start_learning(self) -> None:
        if self._lesson is not None:
            self._studying, self._lesson = self._workers.start("learn", self._study, self._lesson), None

    def finish_learning(self) -> None:
        studying, self._studying = self._studying, None
        if studying:
            studying()

    def _study(self, lesson: Sighting) -> None:
        self.segmenter.learn(lesson.seen)
        self.segmenter.shape.learn(lesson.seen, lesson.anchor)
